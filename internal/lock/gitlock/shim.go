package gitlock

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"leopold/internal/git"
	"leopold/internal/lock/guard"
	"leopold/internal/lock/shell"
)

// shim replaces this process with the real program, unless the arguments would publish something.
func (l *Lock) shim(program string, args []string) error {
	argv := append([]string{program}, args...)
	if err := l.record(strings.Join(argv, " "), guard.Publishing(l.Tokens, argv)); err != nil {
		return err
	}

	path, err := l.findReal(program)
	if err != nil {
		return err
	}
	return become(path, args)
}

// gitShimScript stands in for git. It settles what it can without starting Leopold, which costs more than git does.
const gitShimScript = `#!/bin/sh
leopold_shims=%s leopold_real=%s
case $PATH in
# The real git may be a wrapper that looks for the next one on PATH.
*"$leopold_shims:"*) PATH=${PATH%%%%"$leopold_shims:"*}${PATH#*"$leopold_shims:"} ;;
# A build has remembered where it found git, and the person runs it outside the run.
*) exec "$leopold_real" "$@" ;;
esac
leopold_find_verb() {
	while [ $# -gt 2 ] && { [ "$1" = -C ] || [ "$1" = -c ]; }; do shift 2; done
	leopold_verb=$1
}
leopold_find_verb "$@"
case $leopold_verb in %s) exec "$leopold_real" "$@" ;; esac
exec %s "$leopold_real" "$@"
`

func (l *Lock) gitShim(self, realGit string) []byte {
	return fmt.Appendf(nil, gitShimScript, shell.Quote(l.path(git.ShimDir)), shell.Quote(realGit),
		strings.Join(guard.UnlockedGit(), "|"), shell.Quote(self, "lock", l.dir, string(fromGit)))
}

// git replaces this process with the real git under the lock's settings, unless the guard refuses the arguments.
// That is before git has touched a file, which no hook can be for `reset --hard`, `clean` or `switch`.
func (l *Lock) git(realGit string, args []string) error {
	dir, _ := os.Getwd() // Git has its own words for a directory that is gone.
	site := guard.Site{Project: l.Project, Lanes: l.LanesDir, Tokens: l.Tokens}
	verdict := guard.New(site).ScriptGit(dir, args, l.Remotes)
	if err := l.record("git "+strings.Join(args, " "), verdict); err != nil {
		return err
	}

	if !l.inEnvironment() {
		for _, entry := range l.configEnv() {
			name, value, _ := strings.Cut(entry, "=")
			if err := os.Setenv(name, value); err != nil {
				return fmt.Errorf("put the git lock's settings back: %w", err)
			}
		}
	}
	return become(realGit, args)
}

// become replaces this process with a program.
func become(path string, args []string) error {
	argv := append([]string{path}, args...)
	err := syscall.Exec(path, argv, os.Environ())
	if errors.Is(err, syscall.ENOEXEC) {
		// A shell would run a script that has no #! line.
		err = syscall.Exec("/bin/sh", append([]string{"sh"}, argv...), os.Environ())
	}
	return fmt.Errorf("start %s: %w", path, err)
}

// findReal finds a program in the part of PATH after the shims, so that two locks, or a lock
// and a version manager, cannot hand a call back and forth.
func (l *Lock) findReal(program string) (string, error) {
	shims := l.path(binDir)
	dirs := filepath.SplitList(os.Getenv("PATH"))
	for _, dir := range dirs[slices.Index(dirs, shims)+1:] {
		path := filepath.Join(dir, program)
		if dir != shims && dir != l.path(git.ShimDir) && isExecutable(path) {
			return filepath.Abs(path)
		}
	}
	return "", fmt.Errorf("%s is not on PATH", program)
}

func isExecutable(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular() && info.Mode()&0o111 != 0
}

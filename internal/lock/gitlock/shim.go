package gitlock

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"leopold/internal/lock/guard"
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
	argv[0] = path
	err = syscall.Exec(path, argv, os.Environ())
	if err == syscall.ENOEXEC { //nolint:errorlint // Exec returns a bare Errno.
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
		if dir != shims && isExecutable(path) {
			return filepath.Abs(path)
		}
	}
	return "", fmt.Errorf("%s is not on PATH", program)
}

func isExecutable(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular() && info.Mode()&0o111 != 0
}

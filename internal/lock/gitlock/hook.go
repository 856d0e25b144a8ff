package gitlock

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"leopold/internal/git"
	"leopold/internal/lock/guard"
	"leopold/internal/lock/shell"
	"leopold/internal/proc"
)

// inHookVariable is set for the project's own hooks.
const inHookVariable = "LEOPOLD_IN_GIT_HOOK"

// earlyHooks run before git has changed anything, which is the best time to refuse. Each stands for a command.
const earlyHooks = "pre-commit pre-merge-commit pre-rebase applypatch-msg"

// hookNames returns the hooks to stand in for: those that refuse, those of a commit, which a worker's
// `npm install` may yet set up, and any other that the project has.
func (l *Lock) hookNames() []string {
	names := strings.Fields(earlyHooks + " reference-transaction pre-push prepare-commit-msg commit-msg post-commit")
	entries, _ := os.ReadDir(shell.Join(l.Project.Top, l.ProjectHooks)) // A project need have no hooks.
	for _, entry := range entries {
		if !entry.IsDir() && !strings.Contains(entry.Name(), ".") {
			names = append(names, entry.Name())
		}
	}
	return names
}

// hook is the git hook of that name: it applies the lock, and then runs the project's own hook.
func (l *Lock) hook(ctx context.Context, name string, args []string, stdin io.Reader, stdout, stderr io.Writer) error {
	// Both the lock and the project's hook need the input of these two.
	var input []byte
	if name == "reference-transaction" || name == "pre-push" {
		var err error
		if input, err = io.ReadAll(stdin); err != nil {
			return fmt.Errorf("read the input of the %s hook: %w", name, err)
		}
		stdin = bytes.NewReader(input)
	}

	env := os.Environ()
	if name == "pre-push" && len(args) > 1 {
		if strings.HasPrefix(args[1], transport+"::") && !l.Tokens.Has(guard.AllowPush) {
			return nil // Only the transport can tell a dry run. The project's hook might upload, so it does not run.
		}
		// The project's hook, which may be Git LFS, needs the real address.
		args = []string{strings.TrimPrefix(args[0], transport+"::"), strings.TrimPrefix(args[1], transport+"::")}
		env = l.envWithout(pushConfig)
	}

	if err := l.checkHook(ctx, name, args, string(input)); err != nil {
		return err
	}

	projectHook := filepath.Join(l.ProjectHooks, name)
	if !isExecutable(projectHook) {
		return nil
	}
	return proc.Run(ctx, proc.Command{
		// Through a shell, because git too runs a hook that has no #! line.
		Name:       "/bin/sh",
		Args:       append([]string{"-c", `exec "$0" "$@"`, shell.Join(".", projectHook)}, args...),
		Env:        append(env, inHookVariable+"=1"),
		Foreground: true,
		Stdin:      stdin,
		Stdout:     stdout,
		Stderr:     stderr,
	})
}

// checkHook judges what git is about to do when it calls a hook.
func (l *Lock) checkHook(ctx context.Context, name string, args []string, input string) error {
	switch {
	case name == "reference-transaction" && len(args) > 0 && args[0] == "prepared":
		return l.checkUpdates(ctx, readTransaction(input))
	case name == "pre-push" && len(args) > 1:
		return l.checkPush(ctx, args[0], readPushUpdates(input))
	case name == "applypatch-msg":
		return l.check(guard.History, "git am")
	case shell.Among(name, earlyHooks):
		return l.check(guard.History, "git "+strings.Split(name, "-")[1])
	default:
		return nil
	}
}

// rows returns the last n fields of each line that has so many.
func rows(text string, n int) [][]string {
	var all [][]string
	for line := range strings.Lines(text) {
		if fields := strings.Fields(line); len(fields) >= n {
			all = append(all, fields[len(fields)-n:])
		}
	}
	return all
}

func isZero(oid string) bool { return strings.Trim(oid, "0") == "" }

// askGit returns git's answer to a question, or "" if it has none.
func askGit(ctx context.Context, args ...string) string {
	out, err := git.Runner{Foreground: true}.Text(ctx, args...)
	if err != nil {
		return ""
	}
	return out
}

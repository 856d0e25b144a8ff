package gitlock

import (
	"context"
	"fmt"
	"io"

	"leopold/internal/proc"
)

// A caller is the kind of script that calls back.
type caller string

const (
	fromHook caller = "hook"
	fromShim caller = "shim"
	fromGit  caller = "git"
	fromPush caller = "push"
)

// Callback is `leopold lock DIR KIND NAME ARGUMENT...`, which the lock's own scripts run. It returns an exit status.
func Callback(ctx context.Context, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	err := callback(ctx, args, stdin, stdout, stderr)
	if err == nil {
		return 0
	}
	if code, ran := proc.ExitCode(err); ran { // The program has spoken for itself.
		return code
	}
	fmt.Fprintln(stderr, err)
	return 1
}

func callback(ctx context.Context, args []string, stdin io.Reader, stdout, stderr io.Writer) error {
	if len(args) < 3 {
		return fmt.Errorf("leopold lock is run by the git lock's own scripts, not with %q", args)
	}
	l, err := open(args[0])
	if err != nil {
		return err
	}

	kind := caller(args[1])
	name := args[2]
	rest := args[3:]
	switch {
	case kind == fromHook:
		return l.hook(ctx, name, rest, stdin, stdout, stderr)
	case kind == fromShim:
		return l.shim(name, rest)
	case kind == fromGit:
		return l.git(name, rest)
	case kind == fromPush && len(rest) == 1:
		return l.push(ctx, name, rest[0], stdin, stdout, stderr)
	}
	return fmt.Errorf("the git lock has no %q", args[1])
}

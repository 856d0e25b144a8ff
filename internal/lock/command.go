package lock

import (
	"context"
	"errors"
	"os"

	"leopold/internal/agent"
	"leopold/internal/lock/guard"
	"leopold/internal/lock/sandbox"
	"leopold/internal/proc"
	"leopold/internal/text"
)

const (
	// outputLimit is how much of a command's output is kept.
	outputLimit = 10 << 10
	// deniedStatus is what a shell gives for a command that it may not run.
	deniedStatus = 126
)

// An Exit is how a command ended.
type Exit struct {
	Code int
	// Output is the start and the end of what it printed, as plain text.
	Output string
	// Denial is set if the guard did not let it run. Output is then the reason.
	Denial *agent.Denial
}

// Shell runs one of the person's commands, such as a check, under the lock. A command that fails or is denied
// is no error. What it printed is returned even with an error, as when ctx ends first.
func (l *Lock) Shell(ctx context.Context, site Site, command string, mark proc.Mark) (Exit, error) {
	verdict := guard.New(l.guardSite(site)).Command(site.Dir, command)
	if denial, denied := errors.AsType[*agent.Denial](verdict); denied {
		return Exit{Code: deniedStatus, Output: denial.Reason, Denial: denial}, nil
	}

	output := &text.Ends{Limit: outputLimit}
	process := proc.Command{
		Name:   shellPath(),
		Args:   []string{"-c", command},
		Dir:    site.Dir,
		Env:    append(os.Environ(), l.git.Env()...),
		Mark:   mark,
		Stdout: output,
		Stderr: output,
	}
	if l.config.Sandbox {
		process = sandbox.Confine(process, l.sandboxPaths(site))
	}

	err := proc.Run(ctx, process)
	exit := Exit{Output: text.Plain(output.String())}
	if code, ran := proc.ExitCode(err); ran {
		exit.Code = code
		return exit, nil
	}
	return exit, err
}

// shellPath prefers bash: people write checks for it, the guard parses it, and workers run it.
func shellPath() string {
	if bash, err := proc.LookPath("bash"); err == nil {
		return bash
	}
	return "/bin/sh"
}

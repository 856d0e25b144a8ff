package lock

import (
	"context"
	"errors"
	"os"

	"leopold/internal/agent"
	"leopold/internal/evidence"
	"leopold/internal/lock/guard"
	"leopold/internal/proc"
)

const (
	// deniedStatus is what a shell gives for a command that it may not run.
	deniedStatus = 126
	// cutShort is a failure of every command that did not run to its end, whatever it had printed by then.
	cutShort = "the command was stopped before it ended"
)

// An Exit is how a command ended.
type Exit struct {
	Code int
	// Output is an excerpt of what it printed, as plain text.
	Output string
	// Failures identify what went wrong, if it did not succeed. See evidence.NewFailures.
	Failures []string
	// Denial is set if the guard did not let it run. Output is then the reason.
	Denial *agent.Denial
}

// Shell runs a command, such as a check, under the lock. A command that fails or is denied
// is no error. What it printed is returned even with an error, as when ctx ends first.
func (l *Lock) Shell(ctx context.Context, site Site, command string, mark proc.Mark) (Exit, error) {
	verdict := guard.New(l.guardSite(site)).OwnCommand(site.Dir, command, site.Author)
	if denial, denied := errors.AsType[*agent.Denial](verdict); denied {
		return Exit{Code: deniedStatus, Output: denial.Reason, Denial: denial}, nil
	}

	output := evidence.NewOutput(site.Top, l.config.Project.Top)
	output.Secrets = l.config.Secrets
	process := proc.Shell(command)
	process.Dir = site.Dir
	process.Env = append(os.Environ(), l.envAt(site, l.git.Env())...)
	process.Mark = mark
	process.Stdout = output
	process.Stderr = output
	if l.confines() && !site.Unconfined {
		process = l.sandboxAt(site).Confine(process)
		process.Env = append(process.Env, l.sandbox.Env()...)
	}

	err := proc.Run(ctx, process)
	code, ran := proc.ExitCode(err)
	switch {
	case !ran:
		return Exit{Output: output.Excerpt(), Failures: append(output.Failures(), cutShort)}, err
	case code != 0:
		return Exit{Code: code, Output: output.Excerpt(), Failures: output.Failures()}, nil
	default:
		return Exit{Output: output.Excerpt()}, nil
	}
}

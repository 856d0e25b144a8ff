package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/spf13/cobra"

	"leopold/internal/journal"
	"leopold/internal/notify"
	"leopold/internal/proc"
	"leopold/internal/project"
	"leopold/internal/text"
	"leopold/internal/view/live"
)

const (
	// detachedFlag tells `leopold run` that it is the process which --detach has started.
	detachedFlag = "detached"
	// detachedLog is in the project's private directory, and has what the latest detached run printed.
	detachedLog = "detached.log"

	// firstChecksWait is how long the terminal is held for a run's first checks, which can still refuse it.
	firstChecksWait = 8 * time.Second
	// settleTime lets a run that stops as soon as it has begun say so on the terminal.
	settleTime = 300 * time.Millisecond
)

// detach starts the same command in a session of its own, and returns once its run has begun.
// If it ends before that, its output and its exit status become this command's.
func detach(cmd *cobra.Command, p project.Project) error {
	if state, _ := journal.ReadState(p); state.Live() && state.Owner.Engine == journal.Driver {
		return refuse(journal.ErrLive) // The log is that run's.
	}

	log := p.Private(detachedLog)
	child, err := startDetached(p, log)
	if err != nil {
		return fmt.Errorf("start the run in the background: %w", err)
	}

	ctx, stop := proc.UntilSignal(cmd.Context())
	defer stop()
	spinner := live.Spin(os.Stderr, "Starting")
	working := awaitStart(ctx, p, child)
	spinner.Stop()

	// A closed terminal is what a detached run is for, but Ctrl-C calls it off.
	if ctx.Err() != nil && proc.SignalStatus(ctx) == proc.ExitInterrupted {
		child.Stop()
		return &exitError{code: proc.ExitInterrupted, cause: errors.New("interrupted, and no run is live")}
	}

	select {
	case <-child.Done():
		return relayEnd(cmd, child, log)
	default:
		printed, _ := os.ReadFile(log) // It only repeats the journal.
		_, err := fmt.Fprint(cmd.OutOrStdout(), text.Plain(string(printed)), detachedAdvice(child, log, working))
		return err
	}
}

func startDetached(p project.Project, log string) (*proc.Process, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	if err := os.MkdirAll(p.Private(), 0o700); err != nil {
		return nil, err
	}
	output, err := os.OpenFile(log, os.O_WRONLY|os.O_CREATE|os.O_TRUNC|os.O_APPEND, 0o600)
	if err != nil {
		return nil, err
	}
	defer output.Close()

	// The flag comes first, since after a "--" it would be a word of the sentence.
	args := append([]string{"--" + detachedFlag + "=true"}, os.Args[1:]...)
	return proc.Start(proc.Command{Name: self, Args: args, Stdout: output, Stderr: output})
}

// awaitStart waits until the child has begun an item, which it reports, or has ended, or is in long first checks.
func awaitStart(ctx context.Context, p project.Project, child *proc.Process) (working bool) {
	looks := time.NewTicker(50 * time.Millisecond)
	defer looks.Stop()

	var enough <-chan time.Time
	for {
		select {
		case <-ctx.Done():
			return working
		case <-child.Done():
			return working
		case <-enough:
			return working
		case <-looks.C:
		}

		switch state, _ := journal.ReadState(p); {
		case state == nil || state.Owner.PID != child.PID() || !state.Active:
		case len(state.Items) > 0:
			working = true
			enough = time.After(settleTime)
			looks.Stop()
		case enough == nil:
			enough = time.After(firstChecksWait)
		}
	}
}

func relayEnd(cmd *cobra.Command, child *proc.Process, log string) error {
	printed, err := os.ReadFile(log)
	if err != nil {
		return fmt.Errorf("read why the run ended: %w", err)
	}

	code, failed := proc.ExitCode(child.Wait())
	out := cmd.OutOrStdout()
	if failed {
		out = cmd.ErrOrStderr()
	}
	fmt.Fprint(out, text.Plain(string(printed)))
	return exitWith(code)
}

func detachedAdvice(child *proc.Process, log string, working bool) string {
	advice := fmt.Sprintf("\nThe run goes on in the background, as process %d. You can close this terminal.\n",
		child.PID())
	if !working {
		advice += "Its first checks are still running. If they show that it cannot start, you are notified.\n"
	}
	if set, _ := notify.New(os.Getenv).Webhook(); !set {
		advice += "LEOPOLD_WEBHOOK is not set, so its questions and its end will not reach your phone.\n"
	}
	const follow = "Follow it with `leopold status`, `leopold log -f` or `leopold watch`; end it with `leopold stop`."
	return advice + advise(follow) + "\nWhat it prints goes to " + text.Plain(log) + "\n"
}

package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"

	"github.com/spf13/cobra"

	"leopold/internal/agent"
	"leopold/internal/brief"
	"leopold/internal/demo"
	"leopold/internal/launch"
	"leopold/internal/lock/shell"
	"leopold/internal/proc"
	"leopold/internal/view/dashboard"
)

const demoOpening = `This is a whole run on a sample project. The model is scripted, so it needs no
login and what it spends is make-believe. Leopold, %s, git and the
tests are real.

Watch for:

  1. a false "done", caught by a check
  2. a question, decided from the charter
  3. a fault that the tests miss, caught in review
  4. a weakened test, sent back
  5. a commit, denied

`

const demoClosing = `
That model was scripted. The work is real, and stays until you delete it. Try
it, read what happened and why, and see one item's change:

  cd %s
  sh tally month
  %s report
  %[2]s diff 1

For a project of your own, start with ` + "`leopold run \"what you want done\"`.\n"

// demoCutShort corrects the run's own advice to continue, which would use the person's real login.
const demoCutShort = "\nThe scripted model ends with this demo, so do not continue that run. To see it\n" +
	"all, start again with `leopold demo`. You can delete what it left:\n\n  %s\n"

func newDemoCmd() *cobra.Command {
	var watch bool
	var overrides *brief.Overrides
	cmd := &cobra.Command{
		Use:   "demo",
		Short: "See a whole run on a sample project, with no login",
		Long: `Run a four-item plan on a sample project in a temporary directory. The agent is
real and the model is scripted, so it needs no login and costs nothing. Your
home directory and your projects are left alone.`,
		GroupID: groupRun,
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			settings, err := overrides.Settings(os.Getenv)
			if err != nil {
				return refuse(err)
			}

			ctx := proc.UntilSignalOrExit(cmd.Context(), nil)
			err = playDemo(ctx, launch.Adapters(settings)[0], cmd.OutOrStdout(), cmd.ErrOrStderr(), watch)
			if err != nil && ctx.Err() != nil {
				return exitWith(proc.SignalStatus(ctx))
			}
			return err
		},
	}
	cmd.Flags().BoolVar(&watch, "watch", false, "play slowly, two items at a time, and serve the dashboard")
	overrides = brief.BindFlags(cmd.Flags(), "agent")
	return cmd
}

func playDemo(ctx context.Context, adapter agent.Adapter, stdout, stderr io.Writer, watch bool) error {
	pace := 200 * time.Millisecond
	if watch {
		pace = 2500 * time.Millisecond
	}
	sample, err := demo.New(ctx, adapter, pace)
	if err != nil {
		return refuse(err)
	}
	defer sample.Close()

	fmt.Fprintf(stdout, demoOpening, adapter.Profile().Title)
	if watch {
		return watchDemo(ctx, sample, stdout, stderr)
	}
	return runDemo(ctx, sample, stdout, stderr)
}

func runDemo(ctx context.Context, sample *demo.Demo, stdout, stderr io.Writer, flags ...string) error {
	err := sample.Run(ctx, stdout, stderr, flags...)
	if err == nil {
		fmt.Fprintf(stdout, demoClosing, shell.Quote(sample.Project.Root), ownCommand())
		return nil
	}

	fmt.Fprintf(stdout, demoCutShort, filepath.Dir(sample.Project.Root))
	if code, ran := proc.ExitCode(err); ran {
		return exitWith(code) // The run has said what went wrong.
	}
	return err
}

// ownCommand is how to call this program from another directory. One that was started by its path may not be on PATH.
func ownCommand() string {
	if path, err := filepath.Abs(os.Args[0]); err == nil && filepath.Base(os.Args[0]) != os.Args[0] {
		return shell.Quote(path)
	}
	return "leopold"
}

func watchDemo(ctx context.Context, sample *demo.Demo, stdout, stderr io.Writer) error {
	board, err := dashboard.Listen(sample.Project, dashboard.DefaultPort)
	if errors.Is(err, dashboard.ErrPortInUse) {
		board, err = dashboard.Listen(sample.Project, 0)
	}
	if err != nil {
		return err
	}
	served := make(chan error, 1)
	go func() { served <- board.Serve(ctx) }()

	const timeToOpen = 10 * time.Second
	fmt.Fprintf(stdout, "Open %s in a browser. The run begins when you do, or in %s.\n\n", board.URL(), timeToOpen)
	select {
	case <-board.Visited():
	case <-time.After(timeToOpen):
	case <-ctx.Done():
	}

	err = runDemo(ctx, sample, stdout, stderr, "--parallel", "2")
	if ctx.Err() == nil { // Also after the page's Stop button, so that it can show what that did.
		fmt.Fprintf(stdout, "\nThe dashboard stays up at %s until you press Ctrl-C.\n", board.URL())
	}
	return cmp.Or(<-served, err)
}

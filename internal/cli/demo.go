package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/spf13/cobra"

	"leopold/internal/dashboard"
	"leopold/internal/demo"
	"leopold/internal/proc"
	"leopold/internal/shell"
)

const demoOpening = `This is a whole run on a sample project. The model is scripted, so it needs no login and costs nothing:
the API key and the dollars are make-believe. Leopold, Claude Code, git and the tests are real.

Watch for:

  1. a false "done", caught by a check
  2. a question, decided from the charter
  3. a fault that the tests miss, caught in review
  4. a commit, denied

`

const demoClosing = `
That model was scripted. The work is real, and stays here until you delete it:

  cd %s
  sh tally month     # try it
  leopold report     # what happened, and why
  leopold diff 1     # one item's change

For a project of your own, start with ` + "`leopold init`.\n"

func newDemoCmd() *cobra.Command {
	var watch bool
	cmd := &cobra.Command{
		Use:   "demo",
		Short: "See a whole run on a sample project, with no login",
		Long: `Runs a four-item plan on a sample project in a temporary directory, with the real Claude Code
and a scripted model. It needs no login, costs nothing, and leaves your home and your projects alone.`,
		GroupID: groupRun,
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			ctx, interruption := interruptible(cmd.Context(), func() {})
			err := playDemo(ctx, cmd.OutOrStdout(), cmd.ErrOrStderr(), watch)
			if err != nil && ctx.Err() != nil {
				return exitWith(interruption())
			}
			return err
		},
	}
	cmd.Flags().BoolVar(&watch, "watch", false, "play slowly, in two lanes, and serve the dashboard")
	return cmd
}

func playDemo(ctx context.Context, stdout, stderr io.Writer, watch bool) error {
	pace := 200 * time.Millisecond
	if watch {
		pace = 1500 * time.Millisecond
	}
	stage, err := demo.Set(ctx, pace)
	if err != nil {
		return refuse(err)
	}
	defer stage.Strike()
	fmt.Fprint(stdout, demoOpening)
	run := func(flags ...string) error {
		err := stage.Run(ctx, stdout, stderr, flags...)
		if code, ran := proc.ExitCode(err); ran {
			return exitWith(code) // The run has said what went wrong.
		}
		if err == nil {
			fmt.Fprintf(stdout, demoClosing, shell.Quote(stage.Project.Root))
		}
		return err
	}
	if !watch {
		return run()
	}

	board, err := dashboard.Listen(stage.Project, dashboard.DefaultPort)
	if errors.Is(err, dashboard.ErrPortInUse) {
		board, err = dashboard.Listen(stage.Project, 0)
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
	if err := run("--parallel", "2"); err != nil {
		return err
	}
	fmt.Fprintf(stdout, "\nThe dashboard stays up at %s until you press Ctrl-C.\n", board.URL())
	return <-served
}

package cli

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"runtime/debug"

	"github.com/spf13/cobra"

	"leopold/internal/brief"
	"leopold/internal/claudecode/insession"
	"leopold/internal/journal"
	"leopold/internal/launch"
	"leopold/internal/proc"
	"leopold/internal/text"
	"leopold/internal/view/chart"
	"leopold/internal/view/live"
)

func newRunCmd() *cobra.Command {
	var options launch.Options
	var toDetach bool
	b := briefing{options: &options, toRun: true}
	cmd := &cobra.Command{
		Use:     "run [SOURCE]",
		GroupID: groupRun,
		Short:   "Plan and run a sentence, a file or an issue, or continue the plan",
		Long: `Give each open item of .leopold/PLAN.md to a fresh worker. An item is marked
done only when its checks and its review pass. After any stop, run the command
again to continue.

SOURCE is a sentence, a file or a GitHub issue. With one, Leopold first writes
a plan, as ` + "`leopold plan`" + ` does, and starts when you say yes.

Exit status: 0 complete, 1 error, 2 nothing ran, 3 needs you, 4 hit a limit,
5 stopped, 130 or 143 interrupted.`,
		Example: `  leopold run "add CSV export"
  leopold run --detach docs/tasks.md
  leopold run`,
		RunE: func(cmd *cobra.Command, args []string) error {
			// A detached run has the arguments of the process that started it, which has written the brief.
			if len(args) > 0 && !options.Detached {
				if start, err := b.write(cmd, args); !start || err != nil {
					return err
				}
			} else if len(args) == 0 && (b.replace || b.redraft) {
				return refuse(errors.New("--replace and --draft go with a sentence, a file or an issue; " +
					`put "#12" in quotes, or the shell drops it`))
			}

			options.Wait = options.Wait || toDetach
			l, err := readLaunch(options)
			switch {
			case err != nil:
				return err
			case b.dryRun:
				return preview(cmd, l)
			case toDetach && !options.Detached:
				return detach(cmd, l.Project)
			default:
				return drive(cmd, l)
			}
		},
	}

	b.bindFlags(cmd)
	flags := cmd.Flags()
	flags.BoolVar(&b.dryRun, "dry-run", false,
		"show the order, limits, checks and permissions; call no model and write nothing")
	flags.BoolVar(&options.Wait, "wait", false,
		"wait for your answers, and for a usage limit of any length, instead of exiting")
	flags.BoolVar(&toDetach, "detach", false,
		"run in the background, so that you can close the terminal; implies --wait")
	flags.BoolVar(&options.Detached, detachedFlag, false, "")
	flags.Lookup(detachedFlag).Hidden = true
	flags.BoolVar(&options.Fresh, "fresh", false, "start a new run, with new counters, instead of continuing the last")
	bindAPIKey(cmd, &options)
	options.Settings = brief.BindFlags(flags)
	return cmd
}

// readLaunch reads the brief, the plan and the state of the person's own project.
func readLaunch(options launch.Options) (*launch.Launch, error) {
	p, err := findOwnProject()
	if err != nil {
		return nil, err
	}
	l, err := launch.Read(p, options)
	if err != nil {
		return nil, refuse(err)
	}
	return l, nil
}

func bindAPIKey(cmd *cobra.Command, options *launch.Options) {
	cmd.Flags().BoolVar(&options.UseAPIKey, "api-key", false,
		"let the API key in the environment pay even though you are logged in to the agent")
}

// drive conducts the run on this terminal, and turns how it ended into an exit status.
func drive(cmd *cobra.Command, l *launch.Launch) error {
	// A run waits far more than it computes, so it trades collector time for memory.
	debug.SetGCPercent(25)

	if err := insession.CheckNoWorkflow(l.Project); err != nil {
		return refuse(err)
	}
	if err := l.Open(cmd.Context()); err != nil {
		return refuse(err)
	}
	defer l.Close()

	l.Attended = canAsk()
	view := live.Start(l.Project, os.Stdin, os.Stdout)
	ctx := proc.UntilSignalOrExit(cmd.Context(), func() {
		l.Abort()
		view.Abort()
	})
	result, err := l.Drive(ctx, view.Show)
	view.Close()

	switch {
	case err != nil:
		return err
	case result.Refused != nil:
		return refuse(result.Refused)
	case result.Unsaved != nil:
		return &exitError{code: cmp.Or(result.Reason.ExitCode(), exitFailed), cause: result.Unsaved}
	case result.Reason == journal.Interrupted:
		return exitWith(proc.SignalStatus(ctx))
	default:
		return exitWith(result.Reason.ExitCode())
	}
}

// preview is the dry run.
func preview(cmd *cobra.Command, l *launch.Launch) error {
	out := cmd.OutOrStdout()
	p, flow := l.Plan()
	printWarnings(cmd, l.Warnings())
	fmt.Fprintln(out, chart.Text(p, flow, l.Brief.Settings.Parallel))
	for _, line := range l.Describe() {
		fmt.Fprintln(out, text.Safe(line))
	}
	_, err := fmt.Fprintln(out, advise("\nThis was a dry run. Start with `leopold run`."))
	return err
}

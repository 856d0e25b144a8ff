package cli

import (
	"fmt"
	"io"
	"iter"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"leopold/internal/brief"
	"leopold/internal/doctor"
	"leopold/internal/launch"
	"leopold/internal/proc"
	"leopold/internal/text"
)

func newDoctorCmd() *cobra.Command {
	var options doctor.Options
	var liveOptions launch.Options
	var live, yes bool
	cmd := &cobra.Command{
		Use:   "doctor",
		Short: "Check the set-up, and test the lock",
		Long: `Check git, the agents and their logins, the installed skills and hooks, this project's
brief and run, the sandbox, the webhook and the extensions. Then test the lock with a
whole run in a scratch repository, against a scripted model.

It calls no live model and changes nothing of yours. Each problem comes with its fix.
The exit status is 1 if something is broken, and otherwise 0.

With --live it does something else: after asking, it runs one tiny item in a scratch
project with your own login and a real model. It says what worked, and leaves a debug log.`,
		GroupID: groupSetup,
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if live {
				return testLive(cmd, liveOptions, yes)
			}
			return examine(cmd, options)
		},
	}

	flags := cmd.Flags()
	flags.BoolVar(&options.Notify, "notify", false, "also send a test notice to the desktop and the webhook")
	flags.BoolVar(&live, "live", false, "run one tiny item with a real model, which you pay for")
	flags.BoolVarP(&yes, "yes", "y", false, "with --live, do not ask first")
	options.Settings = brief.BindFlags(flags, "agent")
	liveOptions.Settings = options.Settings
	bindAPIKey(cmd, &liveOptions)
	cmd.MarkFlagsMutuallyExclusive("live", "notify")
	return cmd
}

func examine(cmd *cobra.Command, options doctor.Options) (err error) {
	options.Version = buildVersion()
	if options.Binary, err = os.Executable(); err != nil {
		return fmt.Errorf("find this binary: %w", err)
	}
	ctx, stop := proc.UntilSignal(cmd.Context())
	defer stop()

	broken := printFindings(cmd.OutOrStdout(), doctor.Examine(ctx, options))
	switch {
	case ctx.Err() != nil:
		return exitWith(proc.ExitInterrupted)
	case broken > 0:
		fmt.Fprintf(cmd.OutOrStdout(), "\n%s to fix.\n", text.Count(broken, "problem"))
		return exitWith(exitFailed)
	default:
		fmt.Fprintln(cmd.OutOrStdout(), "\nNothing is broken.")
		return nil
	}
}

func testLive(cmd *cobra.Command, options launch.Options, yes bool) error {
	out := cmd.OutOrStdout()
	test, err := doctor.PrepareLiveTest(cmd.Context(), options)
	if err != nil {
		return refuse(err)
	}
	defer test.Close()

	fmt.Fprintln(out, text.Safe(test.Offer()))
	if err := confirm(cmd, yes); err != nil {
		return refuse(err)
	}
	fmt.Fprint(out, "Running. This may take a few minutes.\n\n")

	ctx, stop := proc.UntilSignal(cmd.Context())
	defer stop()
	findings, logPath, err := test.Run(ctx)
	if err != nil {
		return err
	}

	broken := printFindings(out, slices.Values(findings))
	fmt.Fprintln(out, "\nThe debug log, which you should read before you share it:", text.Safe(logPath))
	switch {
	case ctx.Err() != nil:
		return exitWith(proc.ExitInterrupted)
	case broken > 0:
		return exitWith(exitFailed)
	default:
		return nil
	}
}

func printFindings(out io.Writer, findings iter.Seq[doctor.Finding]) (broken int) {
	for finding := range findings {
		printFinding(out, finding)
		if finding.Level == doctor.Broken {
			broken++
		}
	}
	return broken
}

func printFinding(out io.Writer, f doctor.Finding) {
	head := fmt.Sprintf("%-4s  %-11s  ", f.Level, f.Subject)
	detail := f.Detail
	if f.Fix != "" {
		detail += "\nFix: " + f.Fix
	}
	fmt.Fprintln(out, head+strings.ReplaceAll(text.Safe(detail), "\n", "\n"+strings.Repeat(" ", len(head))))
}

package cli

import (
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"leopold/internal/doctor"
	"leopold/internal/proc"
	"leopold/internal/text"
)

func newDoctorCmd() *cobra.Command {
	var options doctor.Options
	cmd := &cobra.Command{
		Use:   "doctor",
		Short: "Check the set-up, and test the lock",
		Long: `Check git, Claude Code and its login, the installed skills and hooks, this project's
brief and run, the sandbox, the webhook and the extensions. Then test the lock with a
whole run in a scratch repository, against a scripted model.

It calls no live model and changes nothing of yours. Each problem comes with its fix.
The exit status is 1 if something is broken, and otherwise 0.`,
		GroupID: groupSetup,
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) (err error) {
			options.Version = buildVersion()
			if options.Binary, err = os.Executable(); err != nil {
				return fmt.Errorf("find this binary: %w", err)
			}
			ctx, stop := proc.UntilSignal(cmd.Context())
			defer stop()

			broken := 0
			for finding := range doctor.Examine(ctx, options) {
				printFinding(cmd.OutOrStdout(), finding)
				if finding.Level == doctor.Broken {
					broken++
				}
			}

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
		},
	}
	cmd.Flags().BoolVar(&options.Notify, "notify", false, "also send a test notice to the desktop and the webhook")
	return cmd
}

func printFinding(out io.Writer, f doctor.Finding) {
	head := fmt.Sprintf("%-4s  %-11s  ", f.Level, f.Subject)
	detail := f.Detail
	if f.Fix != "" {
		detail += "\nFix: " + f.Fix
	}
	fmt.Fprintln(out, head+strings.ReplaceAll(text.Safe(detail), "\n", "\n"+strings.Repeat(" ", len(head))))
}

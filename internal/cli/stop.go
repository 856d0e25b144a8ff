package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"leopold/internal/claudecode/insession"
	"leopold/internal/journal"
	"leopold/internal/journal/inbox"
)

func newStopCmd() *cobra.Command {
	return &cobra.Command{
		Use:     "stop",
		GroupID: groupRun,
		Short:   "Stop the live run, keeping its work",
		Long: "Stop the run by creating .leopold/STOP. The workers are interrupted within\n" +
			"two seconds. `leopold run` continues where they left off.",
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			p, err := findOwnProject()
			if err != nil {
				return err
			}

			state, _ := journal.ReadState(p)
			outcome := "Stopping the run. Continue it with `leopold run`."
			switch {
			case insession.WorkflowRuns(p):
				outcome = "Stopping the workflow: its agents are denied every tool from now on. " +
					"To end them at once, use /workflows in its session."
			case !state.Live(): // A switch thrown with no run to stop would end the next one instead.
				_, err = fmt.Fprintln(cmd.OutOrStdout(), "No run is live.")
				return err
			}

			if err := inbox.RequestStop(p); err != nil {
				return fmt.Errorf("ask the run to stop: %w", err)
			}
			_, err = fmt.Fprintln(cmd.OutOrStdout(), advise(outcome))
			return err
		},
	}
}

package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"leopold/internal/journal"
	"leopold/internal/journal/inbox"
)

func newStopCmd() *cobra.Command {
	return &cobra.Command{
		Use:     "stop",
		GroupID: groupRun,
		Short:   "Stop the live run, keeping its work",
		Long: "Stop throws the kill switch, .leopold/STOP. The workers are interrupted within two seconds,\n" +
			"and `leopold run` continues where they were.",
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			p, err := findOwnProject()
			if err != nil {
				return err
			}

			// A switch thrown with no run to stop would end the next one instead.
			outcome := "No run is live."
			if state, _ := journal.ReadState(p); state.Live() {
				if err := inbox.RequestStop(p); err != nil {
					return fmt.Errorf("ask the run to stop: %w", err)
				}
				outcome = "Stopping the run. Continue it with `leopold run`."
			}
			_, err = fmt.Fprintln(cmd.OutOrStdout(), advise(outcome))
			return err
		},
	}
}

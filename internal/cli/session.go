package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"leopold/internal/brief"
	"leopold/internal/claudecode/insession"
	"leopold/internal/journal"
	"leopold/internal/launch"
	"leopold/internal/text"
)

func newSessionCmd() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "session",
		GroupID: groupSetup,
		Short:   "What the installed skills call to run the plan inside a session",
	}
	cmd.AddCommand(newSessionStartCmd())
	return cmd
}

// What `session start` tells the model that ran it.
const (
	runStarted      = "The run is this session's. End your turn now: Leopold's Stop hook gives you the first item."
	workflowStarted = "This session is under the git lock. Start the workflow in this turn; " +
		"the lock lifts when you come to rest with none running."
)

func newSessionStartCmd() *cobra.Command {
	var options launch.Options
	var workflow bool
	cmd := &cobra.Command{
		Use:   "start",
		Short: "Make the calling Claude Code session the run's owner and its only worker",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			l, err := readLaunch(options)
			if err != nil {
				return err
			}
			show := func(e journal.Event) { fmt.Fprintln(cmd.OutOrStdout(), text.Plain(e.Text)) }
			if err := insession.Start(cmd.Context(), l, workflow, show); err != nil {
				return refuse(err)
			}

			outcome := runStarted
			if workflow {
				outcome = workflowStarted
			}
			_, err = fmt.Fprintln(cmd.OutOrStdout(), outcome)
			return err
		},
	}

	cmd.Flags().BoolVar(&workflow, "workflow", false,
		"only put the session under the lock, while it runs the compiled workflow")
	cmd.Flags().BoolVar(&options.Fresh, "fresh", false, "start a new run instead of continuing the last")
	options.Settings = brief.BindFlags(cmd.Flags())
	return cmd
}

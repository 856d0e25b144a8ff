package cli

import (
	"strings"

	"github.com/spf13/cobra"

	"leopold/internal/journal/inbox"
	"leopold/internal/project"
)

func newSteerCmd() *cobra.Command {
	return &cobra.Command{
		Use:     "steer TEXT",
		GroupID: groupRun,
		Short:   "Give the run a direction that outranks the charter",
		Long: `Steer reaches each worker when its turn ends, before its work is judged, and every later worker,
conductor and reviewer of the run. It is logged in DECISIONS.md, and ends with the run.
It waits for a run that is stopped or has yet to begin. Once the plan is complete, use revise.`,
		Args: cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			return postToRun(cmd, func(p project.Project) error {
				return inbox.PostSteering(p, strings.Join(args, " "))
			})
		},
	}
}

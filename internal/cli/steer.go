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
		Short:   "Give the run an instruction, which outranks the charter",
		Long: `Give an instruction for the rest of this run. Each busy worker gets it when its
turn ends, before its work is judged. Later workers get it too, as do the models
that judge their work. It is logged in DECISIONS.md.

If no run is live, it waits for the next one. Once the plan is complete, use
` + "`leopold revise`" + ` instead.`,
		Args: cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			return postToRun(cmd, func(p project.Project) error {
				return inbox.PostSteering(p, strings.Join(args, " "))
			})
		},
	}
}

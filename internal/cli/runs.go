package cli

import (
	"github.com/spf13/cobra"

	"leopold/internal/view/report"
)

func newRunsCmd() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:     "runs",
		GroupID: groupSee,
		Short:   "List your runs in all projects",
		Long: `List the latest run of each project and worktree in which you have started one, from any directory.
Those that need you come first, then the live ones, then the rest from the latest down.

With --json it prints a list. Each entry has "project", the path,
and what ` + "`leopold status --json`" + ` prints there.`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			runs, err := report.ReadRuns()
			if err != nil {
				return err
			}
			return printSummary(cmd, runs, asJSON)
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	return cmd
}

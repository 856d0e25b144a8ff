package cli

import (
	"github.com/spf13/cobra"

	"leopold/internal/view/report"
)

func newReportCmd() *cobra.Command {
	return &cobra.Command{
		Use:     "report",
		GroupID: groupSee,
		Short:   "Sum up the run as one page of Markdown",
		Long: `Print the latest run as Markdown, to read or to paste into a pull request:
what needs you, each item's summary, files, checks and cost, the decisions made
for you and how to reverse them, what was denied, and what to do next.`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			p, err := findProject()
			if err != nil {
				return err
			}
			r, err := report.Read(p)
			if err != nil {
				return refuse(err)
			}
			return r.WriteMarkdown(cmd.OutOrStdout())
		},
	}
}

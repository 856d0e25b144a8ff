package cli

import (
	"encoding/json"
	"io"

	"github.com/spf13/cobra"

	"leopold/internal/claudecode/insession"
	"leopold/internal/project"
	"leopold/internal/view/feed"
	"leopold/internal/view/report"
)

func newStatusCmd() *cobra.Command {
	return withSummary(readStatus, &cobra.Command{
		Use:   "status",
		Short: "Show how the run stands now",
		Long: `Show whether the run is live, its progress and spend, the items in progress,
any question that waits for you, and the next command to type.

With --json it prints the public fields of state.json, and more. There "active"
is false if the process that owned the run is dead.`,
	})
}

func readStatus(p project.Project) (summary, error) {
	status, err := report.ReadStatus(p)
	if err == nil && insession.WorkflowRuns(p) {
		return status.DuringWorkflow(), nil
	}
	return status, err
}

// A summary is printed as text for a person, or as JSON for a program.
type summary interface{ Text(feed.Printer) string }

// withSummary makes cmd print what read finds in the project.
func withSummary[S summary](read func(project.Project) (S, error), cmd *cobra.Command) *cobra.Command {
	asJSON := cmd.Flags().Bool("json", false, "print JSON")
	cmd.GroupID = groupSee
	cmd.Args = cobra.NoArgs

	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		p, err := findProject()
		if err != nil {
			return err
		}
		found, err := read(p)
		if err != nil {
			return refuse(err)
		}
		return printSummary(cmd, found, *asJSON)
	}
	return cmd
}

func printSummary(cmd *cobra.Command, s summary, asJSON bool) error {
	out := cmd.OutOrStdout()
	if asJSON {
		encoder := json.NewEncoder(out)
		encoder.SetIndent("", "  ")
		return encoder.Encode(s)
	}
	_, err := io.WriteString(out, s.Text(feed.NewPrinter(out)))
	return err
}

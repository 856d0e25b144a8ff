package cli

import (
	"github.com/spf13/cobra"

	"leopold/internal/view/report"
)

func newInsightsCmd() *cobra.Command {
	return withSummary(report.ReadInsights, &cobra.Command{
		Use:   "insights",
		Short: "Show where the time and money of all runs went",
		Long: `Add up every run of this project, archived ones too: items, attempts, checks,
reviews and denials, spend by role, time by phase, and the costliest items.`,
	})
}

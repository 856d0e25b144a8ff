package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"leopold/internal/brief"
	"leopold/internal/journal"
	"leopold/internal/launch"
	"leopold/internal/proc"
	"leopold/internal/text"
)

func newLearnCmd() *cobra.Command {
	var options launch.Options
	cmd := &cobra.Command{
		Use:     "learn",
		GroupID: groupRun,
		Short:   "Propose charter rules from how you have decided so far",
		Long: `Look for rules in past decisions, your answers and steering, git history, and
what you typed in this project to the agents that your settings name.

A second model call challenges each rule. Those that hold up are written to
.leopold/CHARTER-amendments.md. The charter itself is never edited.`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			l, err := readLaunch(options)
			if err != nil {
				return err
			}
			if err := l.Open(cmd.Context()); err != nil {
				return refuse(err)
			}
			defer l.Close()

			ctx := proc.UntilSignalOrExit(cmd.Context(), nil)
			spent, err := l.Learn(ctx, func(e journal.Event) {
				if e.Name != journal.Cost && e.Text != "" {
					fmt.Fprintln(cmd.OutOrStdout(), text.Line(outcomeLabel(e.Outcome)+e.Text, 600))
				}
			})
			fmt.Fprintln(cmd.OutOrStdout(), "Spent", spent.Cost()+".")
			return err
		},
	}
	bindPayer(cmd, &options)
	return cmd
}

// bindPayer adds the flags of a command that asks roles outside a run: which agent, who pays, and up to how much.
func bindPayer(cmd *cobra.Command, options *launch.Options) {
	bindAPIKey(cmd, options)
	options.Settings = brief.BindFlags(cmd.Flags(), "agent", "budget_usd", "budget_tokens")
}

func outcomeLabel(outcome journal.Outcome) string {
	switch outcome {
	case journal.Holds:
		return "Kept: "
	case journal.Refuted, journal.Missing:
		return "Dropped: "
	default:
		return ""
	}
}

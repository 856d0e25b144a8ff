package cli

import (
	"github.com/spf13/cobra"

	"leopold/internal/agent/relay"
)

func newRelayCmd() *cobra.Command {
	return &cobra.Command{
		Use:    relay.Subcommand,
		Short:  "Pass an agent's hook to the run that started it",
		Hidden: true,
		Args:   cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return relay.Forward(cmd.Context(), cmd.InOrStdin(), cmd.OutOrStdout())
		},
	}
}

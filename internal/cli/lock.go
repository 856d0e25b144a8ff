package cli

import (
	"github.com/spf13/cobra"

	"leopold/internal/lock/gitlock"
)

func newLockCmd() *cobra.Command {
	return &cobra.Command{
		Use:                "lock DIR KIND NAME [ARGUMENT...]",
		Short:              "Serve the git lock's hooks and shims",
		Hidden:             true,
		DisableFlagParsing: true,
		RunE: func(cmd *cobra.Command, args []string) error {
			code := gitlock.Callback(cmd.Context(), args, cmd.InOrStdin(), cmd.OutOrStdout(), cmd.ErrOrStderr())
			return exitWith(code)
		},
	}
}

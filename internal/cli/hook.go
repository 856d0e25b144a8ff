package cli

import (
	"encoding/json"

	"github.com/spf13/cobra"

	"leopold/internal/claudecode/insession"
	"leopold/internal/proc"
)

func newHookCmd() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "hook",
		GroupID: groupSetup,
		Short:   "The hooks that `leopold install` gives Claude Code",
		Long: `Claude Code calls these with an event on standard input. They do nothing
unless the session owns a run.`,
	}

	cmd.AddCommand(&cobra.Command{
		Use:   "pre-tool-use",
		Short: "Hold the owning session to the git lock",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			// Status 2 is the only one on which Claude Code blocks the call. A panic exits with it too.
			if err := insession.PreToolUse(cmd.Context(), cmd.InOrStdin()); err != nil {
				return refuse(err)
			}
			return nil
		},
	}, &cobra.Command{
		Use:   "post-tool-batch",
		Short: "Note that the owning session's tools have ended",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return insession.PostToolBatch(cmd.Context(), cmd.InOrStdin())
		},
	}, &cobra.Command{
		Use:   "stop",
		Short: "Judge the owning session's turn, and give it the next instruction",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			ctx := proc.UntilSignalOrExit(cmd.Context(), nil)
			reply, err := insession.Stop(ctx, cmd.InOrStdin())
			if err != nil || reply == (insession.Reply{}) {
				return err
			}
			return json.NewEncoder(cmd.OutOrStdout()).Encode(reply)
		},
	})
	return cmd
}

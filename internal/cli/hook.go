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

	add := func(name, short string, run func(*cobra.Command) error) {
		cmd.AddCommand(&cobra.Command{
			Use:   name,
			Short: short,
			Args:  cobra.NoArgs,
			RunE:  func(cmd *cobra.Command, _ []string) error { return run(cmd) },
		})
	}
	add("session-start", "Make way for the git lock in the session's shell", func(*cobra.Command) error {
		return insession.SessionStart()
	})
	add("pre-tool-use", "Hold the owning session to the git lock", func(cmd *cobra.Command) error {
		// Status 2 is the only one on which Claude Code blocks the call. A panic exits with it too.
		if err := insession.PreToolUse(cmd.Context(), cmd.InOrStdin()); err != nil {
			return refuse(err)
		}
		return nil
	})
	add("post-tool-batch", "Note that the owning session's tools have ended", func(cmd *cobra.Command) error {
		reply, err := insession.PostToolBatch(cmd.Context(), cmd.InOrStdin())
		if err != nil {
			return err
		}
		return printReply(cmd, reply)
	})
	add("stop", "Judge the owning session's turn, and give it the next instruction", func(cmd *cobra.Command) error {
		reply, err := insession.Stop(proc.UntilSignalOrExit(cmd.Context(), nil), cmd.InOrStdin())
		if err != nil {
			return err
		}
		return printReply(cmd, reply)
	})
	add("session-end", "Stop the run of an owning session that is being closed", func(cmd *cobra.Command) error {
		return insession.SessionEnd(cmd.Context(), cmd.InOrStdin())
	})
	return cmd
}

func printReply(cmd *cobra.Command, reply insession.Reply) error {
	if reply == (insession.Reply{}) {
		return nil
	}
	return json.NewEncoder(cmd.OutOrStdout()).Encode(reply)
}

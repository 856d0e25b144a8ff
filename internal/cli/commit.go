package cli

import (
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"leopold/internal/changes"
	"leopold/internal/proc"
	"leopold/internal/text"
	"leopold/internal/workspace"
)

func newCommitCmd() *cobra.Command {
	request := changes.CommitRequest{Dir: "."}
	cmd := &cobra.Command{
		Use:     "commit",
		GroupID: groupChanges,
		Short:   "Make one commit for each finished item",
		Long: `Make one commit for each finished item that has none yet, under your name and
with your hooks and signing. Your own edits stay as they are, staged or not.

It makes all of the commits or none. Where an item's change cannot be told apart
from your own edits, it names the file.`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			p, err := findOwnProject()
			if err != nil {
				return err
			}
			ctx, stop := proc.UntilSignal(cmd.Context())
			defer stop()

			request.Console.In = cmd.InOrStdin()
			request.Console.Out = cmd.OutOrStdout()
			request.Console.Err = cmd.ErrOrStderr()
			commits, err := changes.Commit(ctx, p, request)
			if err == nil || len(commits) > 0 {
				printCommits(cmd.OutOrStdout(), commits)
			}
			return markRefusal(err)
		},
	}
	cmd.Flags().BoolVarP(&request.Console.Edit, "edit", "e", false, "open each message in your editor")
	cmd.Flags().StringArrayVar(&request.Without, "without", nil, "leave a `PATH` uncommitted; may be repeated")
	return cmd
}

func printCommits(out io.Writer, commits []changes.Committed) {
	made := 0
	for _, c := range commits {
		if c.Commit != "" {
			made++
			fmt.Fprintf(out, "%s  %s\n", workspace.Short(c.Commit), c.Item)
		}
	}

	switch others := len(commits) - made; {
	case made == 0:
		fmt.Fprintln(out, "Nothing to commit: no finished item has an uncommitted change.")
	case others == 0:
		fmt.Fprintf(out, "Made %s.\n", text.Count(made, "commit"))
	default:
		fmt.Fprintf(out, "Made %s. %s had nothing left to commit.\n",
			text.Count(made, "commit"), text.Count(others, "other item"))
	}

	for _, c := range commits {
		if len(c.Omitted) > 0 {
			fmt.Fprintf(out, "Not committed, since no checkpoint holds it: what item %d did to %s\n",
				c.Item.Number, text.Plain(text.Names(c.Omitted)))
		}
	}
}

package cli

import (
	"fmt"
	"io"
	"slices"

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
from your own edits, it names the file. A message names the checks only if they
passed on exactly the files of its commit.`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			p, err := findOwnProject()
			if err != nil {
				return err
			}
			ctx, stop := proc.UntilSignal(cmd.Context())
			defer stop()

			connectConsole(cmd, &request.Console)
			done, err := changes.Commit(ctx, p, request)
			printNotes(cmd.OutOrStdout(), done.Notes)
			if err == nil || len(done.Each) > 0 {
				printCommits(cmd.OutOrStdout(), done.Each)
			}
			return markRefusal(err)
		},
	}
	addCommitFlags(cmd, &request)
	return cmd
}

// addCommitFlags gives a command the flags that say how to commit.
func addCommitFlags(cmd *cobra.Command, request *changes.CommitRequest) {
	flags := cmd.Flags()
	flags.BoolVarP(&request.Console.Edit, "edit", "e", false, "open each message in your editor")
	flags.BoolVar(&request.WithMine, "with-mine", false,
		"first commit your earlier edits of the files that items changed")
	flags.StringArrayVar(&request.Without, "without", nil, "leave a `PATH` uncommitted; may be repeated")
}

func connectConsole(cmd *cobra.Command, console *workspace.Console) {
	console.In = cmd.InOrStdin()
	console.Out = cmd.OutOrStdout()
	console.Err = cmd.ErrOrStderr()
}

func printNotes(out io.Writer, notes []string) {
	for _, note := range notes {
		fmt.Fprintln(out, text.Plain(advise(note)))
	}
}

func printCommits(out io.Writer, commits []changes.Committed) {
	made := 0
	for _, c := range commits {
		if c.Commit != "" {
			made++
			fmt.Fprintf(out, "%s  %s\n", workspace.Short(c.Commit), text.Plain(c.String()))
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
	printNotes(out, commitCaveats(commits))
}

// commitCaveats say how the commits differ from the items' work.
func commitCaveats(commits []changes.Committed) (notes []string) {
	var unchecked []string
	silent := 0
	for _, c := range commits {
		if len(c.Omitted) > 0 {
			notes = append(notes, fmt.Sprintf("Not committed, since no checkpoint holds it: what item %d did to %s",
				c.Item.Number, text.Names(c.Omitted)))
		}
		if len(c.Unchecked) > 0 {
			silent++
			unchecked = append(unchecked, c.Unchecked...)
		}
	}

	if silent > 0 {
		slices.Sort(unchecked)
		notes = append(notes, fmt.Sprintf("No checks are claimed in %s, since they ran with other versions of: %s",
			text.Count(silent, "message"), text.Names(slices.Compact(unchecked))))
	}
	return notes
}

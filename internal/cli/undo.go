package cli

import (
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"leopold/internal/changes"
	"leopold/internal/text"
)

func newUndoCmd() *cobra.Command {
	return &cobra.Command{
		Use:     "undo N",
		GroupID: groupChanges,
		Short:   "Take back and reopen an item, and those after it",
		Long: `Take back the changes of item N and of every item that finished after it, and
open their boxes again. Your own edits, earlier and later, stay.

It takes a checkpoint first and prints the command that brings the work back.
If a later edit is in the way, it changes nothing and names the file.`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			n, err := parseItemNumber(args[0])
			if err != nil {
				return err
			}
			p, err := findOwnProject()
			if err != nil {
				return err
			}

			done, err := changes.Undo(cmd.Context(), p, n)
			printUndone(cmd.OutOrStdout(), done)
			return markRefusal(err)
		},
	}
}

func printUndone(out io.Writer, done changes.Undone) {
	for _, item := range done.Items {
		fmt.Fprintf(out, "Took back and reopened %s\n", item)
	}
	if len(done.Files) > 0 {
		fmt.Fprintf(out, "%s changed: %s\n", text.Count(len(done.Files), "file"), text.Plain(text.Names(done.Files)))
	}
	for _, note := range done.Notes {
		fmt.Fprintln(out, text.Plain(note))
	}
	if done.ReverseCommand != "" {
		fmt.Fprintf(out, "\nA checkpoint has the files as they were. To get them back:\n  %s\n", done.ReverseCommand)
	}
}

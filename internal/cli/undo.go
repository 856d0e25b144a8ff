package cli

import (
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"leopold/internal/changes"
	"leopold/internal/project"
	"leopold/internal/text"
)

func newUndoCmd() *cobra.Command {
	var only, noInstall bool
	cmd := &cobra.Command{
		Use:     "undo [--only] N",
		GroupID: groupChanges,
		Short:   "Take back and reopen an item, alone or with those after it",
		Long: `Take back the changes of item N and of every item that finished after it, and
reopen them in the plan. Your own edits, earlier and later, stay. The answers
and decisions about those items no longer apply.

It saves the files first, and prints the command that brings the work back.
If a later edit is in the way, it changes nothing and names the file.

If a lock file changes, it then installs the dependencies that the file pins.`,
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

			undo := changes.Undo
			if only {
				undo = changes.UndoOnly
			}
			done, err := undo(cmd.Context(), p, n)
			printUndone(cmd.OutOrStdout(), done)
			if err == nil && !noInstall && len(done.Installs) > 0 && installAfterUndo(cmd, p) {
				return nil
			}
			printNotes(cmd.OutOrStdout(), done.Installs)
			return markRefusal(err)
		},
	}
	cmd.Flags().BoolVar(&only, "only", false, "take back item N alone, and keep the later items")
	cmd.Flags().BoolVar(&noInstall, "no-install", false, "leave the dependencies as they are until the next run")
	return cmd
}

// installAfterUndo reports whether it has succeeded. The undo stands either way.
func installAfterUndo(cmd *cobra.Command, p project.Project) bool {
	out := cmd.OutOrStdout()
	err := changes.Install(cmd.Context(), p, func(command string) {
		fmt.Fprintf(out, "\nInstalling the dependencies: %s\n", text.Plain(command))
	})
	if err != nil {
		fmt.Fprintf(out, "The dependencies are not installed: %s\n", text.Safe(err.Error()))
	}
	return err == nil
}

func printUndone(out io.Writer, done changes.Undone) {
	for _, item := range done.Items {
		fmt.Fprintf(out, "Took back and reopened %s\n", item)
	}
	if len(done.Files) > 0 {
		fmt.Fprintf(out, "%s changed: %s\n", text.Count(len(done.Files), "file"), text.Plain(text.Names(done.Files)))
	}
	printNotes(out, done.Notes)
	if done.ReverseCommand != "" {
		fmt.Fprintf(out, "\nA checkpoint has the files as they were. To get them back:\n  %s\n", done.ReverseCommand)
	}
}

package cli

import (
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"leopold/internal/changes"
	"leopold/internal/text"
)

func newRestoreCmd() *cobra.Command {
	return &cobra.Command{
		Use:     "restore FILE...",
		GroupID: groupChanges,
		Short:   "Put files back as they were before the current item",
		Long: `Put files or directories back as they were before the unfinished item began.
Earlier items' work and your own edits stay. A file that the item made is
deleted, unless git ignores it. An ignored file that it changed is put back too.

Workers use this in place of git restore, which would discard that work too.`,
		Args: cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			records, err := openRecords(cmd)
			if err != nil {
				return err
			}
			restored, err := records.Restore(cmd.Context(), args)
			if err != nil {
				return markRefusal(err)
			}

			printRestored(cmd.OutOrStdout(), restored)
			if len(restored.Left) > 0 {
				return fmt.Errorf("not put back, because no checkpoint has them as they were: %s",
					text.Names(restored.Left))
			}
			return nil
		},
	}
}

func printRestored(out io.Writer, done changes.Restored) {
	if len(done.Files) > 0 {
		fmt.Fprintf(out, "Put back as %s found them: %s\nTo reverse this:\n  %s\n",
			done.Item, text.Plain(text.Names(done.Files)), done.ReverseCommand)
	}
	if len(done.Ignored) > 0 {
		fmt.Fprintf(out, "Brought back from Leopold's copies: %s\n", text.Plain(text.Names(done.Ignored)))
	}
	if done.Displaced != "" {
		fmt.Fprintf(out, "What they replaced is in %s\n", text.Plain(done.Displaced))
	}
	for _, note := range done.Notes {
		fmt.Fprintln(out, text.Plain(note))
	}

	if len(done.Files)+len(done.Ignored)+len(done.Notes)+len(done.Left) == 0 {
		fmt.Fprintf(out, "Nothing to restore: %s has changed nothing there. Any other change is the person's own.\n",
			done.Item)
	}
}

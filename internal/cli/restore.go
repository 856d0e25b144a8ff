package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"leopold/internal/text"
)

func newRestoreCmd() *cobra.Command {
	return &cobra.Command{
		Use:     "restore FILE...",
		GroupID: groupChanges,
		Short:   "Put files back as the item in flight found them",
		Long: `Put files or directories back as the item in flight found them, with the work
of earlier items and your own earlier edits. A file that the item made is deleted.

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

			if len(restored.Files) > 0 {
				fmt.Fprintf(cmd.OutOrStdout(), "Put back as %s found them: %s\nTo reverse this:\n  %s\n",
					restored.Item, text.Plain(text.Names(restored.Files)), restored.ReverseCommand)
			}
			if len(restored.Left) > 0 {
				return fmt.Errorf("not put back, because no checkpoint has them as they were: %s",
					text.Names(restored.Left))
			}
			if len(restored.Files) == 0 {
				fmt.Fprintf(cmd.OutOrStdout(), "Nothing to restore: that is how %s found it.\n", restored.Item)
			}
			return nil
		},
	}
}

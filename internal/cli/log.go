package cli

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"leopold/internal/view/feed"
)

func newLogCmd() *cobra.Command {
	var log feed.Log
	cmd := &cobra.Command{
		Use:     "log [N]",
		GroupID: groupSee,
		Short:   "Show what the workers did",
		Long: `Print the run's events in full: tool calls, questions and answers, check output,
review findings and denials. With N, print only those of item N.`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			if len(args) == 1 {
				if log.Item, err = strconv.Atoi(strings.TrimPrefix(args[0], "#")); err != nil || log.Item < 1 {
					return refuse(fmt.Errorf("%q is not an item's number; `leopold graph` lists them", args[0]))
				}
			}
			if log.Project, err = findProject(); err != nil {
				return err
			}

			entries, err := log.Print(cmd.Context(), cmd.OutOrStdout())
			switch {
			case err != nil || entries > 0:
			case log.Item > 0:
				fmt.Fprintf(cmd.OutOrStdout(), "Nothing has happened to item %d.\n", log.Item)
			default:
				fmt.Fprintln(cmd.OutOrStdout(), advise("Nothing has happened yet. Start a run with `leopold run`."))
			}
			return err
		},
	}
	cmd.Flags().BoolVarP(&log.Follow, "follow", "f", false, "keep printing until the run stops")
	return cmd
}

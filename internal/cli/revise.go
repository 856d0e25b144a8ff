package cli

import (
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"leopold/internal/changes"
	"leopold/internal/markdown"
	"leopold/internal/text"
)

func newReviseCmd() *cobra.Command {
	return &cobra.Command{
		Use:     "revise N TEXT",
		GroupID: groupChanges,
		Short:   "Have a finished item reworked as you say",
		Long: `Add an item to the plan that reworks item N. Its worker gets your feedback with
N's text, summary and diff, and its work is checked and reviewed like any other.
A live run takes it up; otherwise start it with ` + "`leopold run`." + `

With - for TEXT, the feedback is read from standard input.`,
		Args: cobra.MinimumNArgs(2),
		RunE: func(cmd *cobra.Command, args []string) error {
			n, err := parseItemNumber(args[0])
			if err != nil {
				return err
			}
			p, err := findOwnProject()
			if err != nil {
				return err
			}
			feedback, err := readFeedback(cmd.InOrStdin(), args[1:])
			if err != nil {
				return err
			}

			revision, err := changes.Revise(p, n, feedback)
			if err != nil {
				return markRefusal(err)
			}
			outcome := "Added " + text.Safe(revision.Item.String()) + ". " + advise("Start it with `leopold run`.")
			if revision.Live {
				outcome = "Sent to the live run, which adds it to the plan."
			}
			_, err = fmt.Fprintln(cmd.OutOrStdout(), outcome)
			return err
		},
	}
}

func readFeedback(in io.Reader, words []string) (string, error) {
	if feedback := strings.Join(words, " "); feedback != "-" {
		return feedback, nil
	}

	piped, err := io.ReadAll(io.LimitReader(in, markdown.MaxSize))
	if err != nil {
		return "", fmt.Errorf("read the feedback: %w", err)
	}
	return markdown.Decode(piped), nil
}

package cli

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"leopold/internal/journal/inbox"
	"leopold/internal/launch"
	"leopold/internal/project"
	"leopold/internal/text"
)

func newAnswerCmd() *cobra.Command {
	var item int
	var allow bool
	cmd := &cobra.Command{
		Use:     "answer [--item N] [--allow] TEXT",
		GroupID: groupRun,
		Short:   "Answer the question that the run is waiting on",
		Long: `Send your answer to the worker that asked, and log it in DECISIONS.md.
Answering a @human item marks it done. The run may be live or stopped.

A question also lists the commands that the worker was denied, such as dropping
a database. An answer alone does not permit them. With --allow, that item may
run exactly those commands, and TEXT is optional.`,
		Args: func(cmd *cobra.Command, args []string) error {
			if allow {
				return nil
			}
			return cobra.MinimumNArgs(1)(cmd, args)
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			return postToRun(cmd, func(p project.Project) error {
				words := strings.Join(args, " ")
				if allow || offerToAllow(cmd, p, item) {
					return inbox.PostAllowance(p, item, words)
				}
				return inbox.PostAnswer(p, item, words)
			})
		},
	}
	cmd.Flags().IntVar(&item, "item", 0, "the item's number, when several are waiting")
	cmd.Flags().BoolVar(&allow, "allow", false, "let the item run the commands that the question shows as denied")
	return cmd
}

// offerToAllow shows the commands that words alone would leave denied, and on a terminal asks whether to allow them.
// Otherwise a person who says "go ahead" walks away, and comes back to the same question.
func offerToAllow(cmd *cobra.Command, p project.Project, number int) bool {
	_, asked, err := inbox.Asking(p, number)
	if err != nil || len(asked.Permits.Denied) == 0 {
		return false // Posting the answer meets that error again.
	}

	fmt.Fprintln(cmd.OutOrStdout(), advise(text.Safe(asked.Permits.DeniedNote())))
	if canAsk() && agrees(cmd, "Allow it with this answer?") {
		return true
	}
	fmt.Fprintln(cmd.OutOrStdout(), "It stays denied.")
	return false
}

// postToRun posts a note to the run, and says what becomes of it.
func postToRun(cmd *cobra.Command, post func(project.Project) error) error {
	p, err := findOwnProject()
	if err != nil {
		return err
	}
	if err := post(p); err != nil {
		return refuse(err)
	}

	live, err := launch.Deliver(p)
	if err != nil {
		return err
	}
	outcome := "Saved. Continue with `leopold run`."
	if live {
		outcome = "Sent to the live run."
	}
	_, err = fmt.Fprintln(cmd.OutOrStdout(), advise(outcome))
	return err
}

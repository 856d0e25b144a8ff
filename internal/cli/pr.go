package cli

import (
	"context"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"leopold/internal/changes"
	"leopold/internal/gh"
	"leopold/internal/proc"
	"leopold/internal/pullrequest"
	"leopold/internal/text"
)

func newPRCmd() *cobra.Command {
	request := pullrequest.Request{Commit: changes.CommitRequest{Dir: "."}}
	var yes bool
	cmd := &cobra.Command{
		Use:     "pr",
		GroupID: groupChanges,
		Short:   "Commit the items, push them and open a pull request",
		Long: `Make one commit for each finished item, on a new branch if you are on the default
one. Then push that branch, and open a pull request with GitHub's gh, whose text
is the report. It shows all that and asks first.

Run it again after a failure, or to add later items to the same pull request.`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			p, err := findOwnProject()
			if err != nil {
				return err
			}
			connectConsole(cmd, &request.Commit.Console)
			plan, err := pullrequest.Prepare(cmd.Context(), p, request)
			if err != nil {
				return markRefusal(err)
			}

			printPullRequestPlan(cmd.OutOrStdout(), plan)
			if err := confirm(cmd, yes); err != nil {
				return refuse(err)
			}

			ctx, stop := proc.UntilSignal(cmd.Context())
			defer stop()
			return markRefusal(makePullRequest(ctx, cmd.OutOrStdout(), plan))
		},
	}
	cmd.Flags().StringVar(&request.Branch, "branch", "", "commit on a new branch called `NAME`")
	cmd.Flags().BoolVarP(&yes, "yes", "y", false, "do not ask first")
	addCommitFlags(cmd, &request.Commit)
	return cmd
}

func printPullRequestPlan(out io.Writer, plan *pullrequest.Plan) {
	say := func(format string, args ...any) { fmt.Fprintln(out, text.Plain(fmt.Sprintf(format, args...))) }

	printNotes(out, plan.Notes)
	say("Leopold will:")
	if plan.IsNew {
		say("  switch to the new branch %s", plan.Branch)
	}
	for _, c := range plan.Commits {
		say("  commit %s", c)
	}
	if plan.Earlier > 0 {
		say("  push %s to %s, with %s that %s lacks",
			plan.Branch, plan.Remote, text.Count(plan.Earlier, "earlier commit"), plan.Default)
	} else {
		say("  push %s to %s", plan.Branch, plan.Remote)
	}

	if gh.Installed() {
		say("  open the pull request %q, or update the one that is open", plan.Title)
	} else {
		say("It cannot open the pull request, since GitHub's gh is not on PATH.")
	}
	say("The text is the report, which you can read in %s", plan.TextFile)
	if len(plan.Uncommitted) > 0 {
		say("Your changes to these stay out of it: %s", text.Names(plan.Uncommitted))
	}
}

func makePullRequest(ctx context.Context, out io.Writer, plan *pullrequest.Plan) error {
	done, err := plan.Commit(ctx)
	printNotes(out, done.Notes)
	if err != nil {
		return err
	}
	if len(plan.Commits) > 0 {
		printCommits(out, done.Each)
	}

	if err := plan.Push(ctx); err != nil {
		return err
	}
	url, outcome, err := plan.Open(ctx)
	if err != nil {
		return err
	}

	said := map[pullrequest.Outcome]string{
		pullrequest.Opened:    "Opened the pull request:",
		pullrequest.Updated:   "Updated the pull request and its text:",
		pullrequest.Unchanged: "The pull request is up to date:",
		pullrequest.Kept:      "The pull request has the commits. Its text is yours, so it stays as it is:",
	}
	_, err = fmt.Fprintln(out, said[outcome], text.Plain(url))
	return err
}

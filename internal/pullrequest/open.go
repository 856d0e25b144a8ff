package pullrequest

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"leopold/internal/gh"
)

// An Outcome says what became of the pull request.
type Outcome string

// The outcomes.
const (
	Opened Outcome = "opened"
	// Updated and Unchanged are for one that was open already, and say what became of its text.
	Updated   Outcome = "updated"
	Unchanged Outcome = "unchanged"
	// Kept is for one whose text the person has written or edited.
	Kept Outcome = "kept"
)

// A pullRequest is what `gh pr view --json` prints.
type pullRequest struct{ URL, State, Body string }

// Open opens the pull request of the branch, which has been pushed, or brings an open one up to date.
// gh works out the base, and a fork's parent, from the current branch.
func (plan *Plan) Open(ctx context.Context) (url string, _ Outcome, err error) {
	head, err := plan.repo.History().Head(ctx)
	if err != nil {
		return "", "", err
	}
	if err := plan.writeText(ctx, head.Tree, nil); err != nil {
		return "", "", err
	}

	// This fails if there is none. Whatever else is wrong with gh, the next call says.
	var found pullRequest
	out, err := gh.Run(ctx, plan.project.Top, "", "pr", "view", "--json", "url,state,body")
	if err == nil && json.Unmarshal(out, &found) == nil && found.State == "OPEN" {
		outcome, err := plan.update(ctx, found)
		return found.URL, outcome, err
	}

	out, err = gh.Run(ctx, plan.project.Top, "", "pr", "create", "--title", plan.Title, "--body-file", plan.TextFile)
	if err != nil {
		return "", "", fmt.Errorf("%w\nThe branch %s is pushed. %s `leopold pr` again, "+
			"or open the pull request yourself with the text in %s", err, plan.Branch, remedy(err), plan.TextFile)
	}
	return strings.TrimSpace(string(out)), Opened, nil
}

func (plan *Plan) update(ctx context.Context, open pullRequest) (Outcome, error) {
	body, outcome := withSection(open.Body, plan.section)
	if outcome != Updated {
		return outcome, nil
	}
	if _, err := gh.Run(ctx, plan.project.Top, body, "pr", "edit", open.URL, "--body-file", "-"); err != nil {
		return "", fmt.Errorf("%s has the commits, but its text is out of date: %w\nThe new text is in %s",
			open.URL, err, plan.TextFile)
	}
	return Updated, nil
}

// remedy begins the sentence that says what to type after gh has failed.
func remedy(err error) string {
	switch {
	case errors.Is(err, gh.ErrMissing):
		return "Install gh from https://cli.github.com, type `gh auth login` and then"
	case gh.IsLoggedOut(err):
		return "Type `gh auth login` and then"
	default:
		return "Put that right and type"
	}
}

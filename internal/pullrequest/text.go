package pullrequest

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"leopold/internal/changes"
	"leopold/internal/disk"
	"leopold/internal/draft"
	"leopold/internal/journal"
	"leopold/internal/text"
	"leopold/internal/view/report"
	"leopold/internal/workspace"
)

const (
	// textLimit is in bytes. GitHub takes 65,536 characters, which leaves some room for the person's own.
	textLimit  = 60_000
	titleWidth = 100
)

// writeText sets the title and the text, for a branch that ends on tree once the coming commits are made.
func (plan *Plan) writeText(ctx context.Context, tree workspace.Tree, coming []changes.Committed) error {
	proposal, err := plan.proposal(ctx, tree, coming)
	if err != nil {
		return fmt.Errorf("find the items on the branch: %w", err)
	}
	scrub, err := changes.Scrubber(ctx, plan.repo)
	if err != nil {
		return err
	}

	missions := missionsOf(plan.project, proposal.Items)
	missions[len(missions)-1].Unchecked = proposal.Unchecked

	var titles, parts []string
	for i, m := range missions {
		origin := draft.ReadOrigin(m.project)
		part, err := m.describe(origin, scrub, textLimit/len(missions))
		if err != nil {
			return err
		}
		if len(missions) > 1 {
			part = fmt.Sprintf("# Mission %d of %d\n\n%s", i+1, len(missions), part)
		}
		parts = append(parts, part)
		titles = append(titles, title(origin, m.Items))
	}

	plan.Title = text.Headline(capitalized(text.ClosingNothing(scrub(strings.Join(titles, "; ")))), titleWidth)
	plan.section = section(strings.Join(parts, "\n\n"))
	if err := disk.Replace(plan.TextFile, []byte(plan.section+"\n"), 0o600); err != nil {
		return fmt.Errorf("write the text of the pull request: %w", err)
	}
	return nil
}

// proposal returns the items that the branch adds to the default one.
func (plan *Plan) proposal(
	ctx context.Context, tree workspace.Tree, coming []changes.Committed,
) (proposal report.Proposal, err error) {
	ledger, err := journal.ReadLedger(plan.project)
	if err != nil {
		return proposal, err
	}
	isProposed, err := plan.proposed(ctx, ledger, coming)
	if err != nil {
		return proposal, err
	}
	proposal.Items = slices.DeleteFunc(ledger, func(f journal.Finished) bool { return !isProposed(f) })

	records, err := changes.Open(ctx, plan.project, plan.project.Root)
	if err != nil {
		return proposal, err
	}
	for _, f := range slices.Backward(proposal.Items) {
		if len(f.Checks) > 0 {
			proposal.Unchecked, _, err = records.Unchecked(ctx, &f, tree)
			break
		}
	}
	return proposal, err
}

func (plan *Plan) proposed(
	ctx context.Context, ledger []journal.Finished, coming []changes.Committed,
) (func(journal.Finished) bool, error) {
	var commits []string
	for _, f := range ledger {
		if f.Commit != "" && !f.Archived {
			commits = append(commits, f.Commit)
		}
	}

	// After a rebase the branch has this mission's items, but no longer under the commits that they were given.
	unmerged, err := plan.repo.History().Unmerged(ctx, plan.Default, append(commits, "HEAD")...)
	isUnmerged := workspace.OneOf(unmerged)

	return func(f journal.Finished) bool {
		isComing := slices.ContainsFunc(coming, func(c changes.Committed) bool { return c.Item.ID == f.ID })
		return isUnmerged(f.Commit) || f.Commit == "" && (isComing || !f.Archived)
	}, err
}

// title prefers the person's own words for the whole, to the mission's, to those of its first item.
func title(origin draft.Origin, items []journal.Finished) string {
	asked := origin.Asked
	if origin.Issue != "" {
		asked = "" // That may be no more than "fix #12".
	}
	goal, _, _ := strings.Cut(origin.Goal, ". ")

	var first string
	if len(items) > 0 {
		first = items[0].Title
	}
	if len(items) > 1 {
		first = strings.TrimSuffix(first, ".") + ", and " + text.Count(len(items)-1, "more item")
	}
	return strings.TrimSuffix(cmp.Or(asked, goal, first, "Changes"), ".")
}

func capitalized(s string) string {
	letters := []rune(s)
	if len(letters) > 0 {
		letters[0] = unicode.ToUpper(letters[0])
	}
	return string(letters)
}

// cutAtLine keeps whole lines, so that no code span is left open.
func cutAtLine(body string, limit int) string {
	if len(body) <= limit {
		return body
	}
	end := max(strings.LastIndex(body[:limit], "\n"), 0)
	return body[:end] + "\n\nThe rest is cut off."
}

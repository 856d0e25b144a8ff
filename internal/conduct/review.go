package conduct

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"leopold/internal/conduct/panel"
	"leopold/internal/journal"
	"leopold/internal/journal/event"
	"leopold/internal/role"
	"leopold/internal/text"
)

// findingsLimit bounds what one review can send a worker or leave in the ledger.
const findingsLimit = 20

// A review is what all of an item's reviewers found, each finding once.
type review struct {
	blocking []journal.Finding
	notes    []journal.Finding
	// missing says which review never came, if one did not.
	missing string
}

// askReviewers has the item's change read through each lens that its risk calls for.
func (it *item) askReviewers(ctx context.Context, dossier role.Dossier) (review, error) {
	if !it.run.settings.Review {
		return review{}, nil
	}

	rating := it.rating(dossier.Diff.Files)
	lenses := rating.Lenses(len(it.Scenarios) > 0)
	questions := make([]role.Question[role.Review], len(lenses))
	for i, lens := range lenses {
		questions[i] = role.Examine(dossier, lens, rating)
	}
	answers, err := panel.Poll(ctx, it.panel, questions)
	if err != nil {
		return review{}, err
	}

	var found review
	for i, answer := range answers {
		lens := string(lenses[i])
		if answer.Missing != "" {
			it.record(event.NoReview(lens, answer.Missing))
			found.missing = fmt.Sprintf("The %s review never came. %s", lens, answer.Missing)
			continue
		}

		findings := findingsOf(answer.Reply)
		it.record(event.Review(lens, findings))
		found.add(findings)
	}
	return found, nil
}

// findingsOf returns a reviewer's findings, bounded. The blocking ones come first, so that no bound cuts them off.
func findingsOf(reply role.Review) []journal.Finding {
	var findings []journal.Finding
	for _, found := range reply.Findings {
		findings = append(findings, journal.Finding{
			Blocking: found.Severity == role.Blocking,
			File:     text.Line(found.File, 200),
			Issue:    text.MaskAndClip(found.Issue, 1500),
		})
	}
	slices.SortStableFunc(findings, func(x, y journal.Finding) int { return trueFirst(x.Blocking, y.Blocking) })
	return findings[:min(len(findings), findingsLimit)]
}

func (r *review) add(findings []journal.Finding) {
	for _, finding := range findings {
		list := &r.notes
		if finding.Blocking {
			list = &r.blocking
		}

		known := slices.ContainsFunc(*list, func(other journal.Finding) bool {
			return strings.EqualFold(other.String(), finding.String())
		})
		if !known && len(*list) < findingsLimit {
			*list = append(*list, finding)
		}
	}
}

func (r *review) describeBlocking() string {
	var described []string
	for _, finding := range r.blocking {
		described = append(described, finding.String())
	}
	return lines(described...)
}

// noteFindings keeps the review's notes and counts its round. It returns what the worker must hear, if any blocks.
func (it *item) noteFindings(found review) (objection string) {
	if len(found.blocking) > 0 {
		objection = role.BlockingFindings(found.blocking)
	}

	it.update(func(p *journal.Progress) {
		repeated := func(old journal.Finding) bool { return slices.Contains(found.notes, old) }
		p.Notes = latest(findingsLimit, slices.DeleteFunc(p.Notes, repeated), found.notes...)
		p.Blocking = found.blocking
		if objection != "" {
			p.Attempt.ReviewRounds++
			remark(p, "Leopold", objection)
		}
	})
	return objection
}

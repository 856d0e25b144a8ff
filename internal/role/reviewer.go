package role

import (
	"errors"
	"slices"

	"leopold/internal/agent"
	"leopold/internal/risk"
)

// A Severity says whether a finding holds an item back.
type Severity string

// The severities.
const (
	Blocking Severity = "blocking"
	Note     Severity = "note"
)

// A Review is a reviewer's reply.
type Review struct {
	Findings []Finding `json:"findings"`
}

// A Finding is one thing that a reviewer saw.
type Finding struct {
	Severity Severity `json:"severity"`
	File     string   `json:"file"`
	Issue    string   `json:"issue"`
}

func (r Review) check() error {
	if r.Findings == nil {
		return errors.New("it has no list of findings; a clean review has an empty one")
	}
	if slices.ContainsFunc(r.Findings, func(f Finding) bool { return f.Severity != Blocking && f.Severity != Note }) {
		return errors.New("a finding's severity is not blocking or note")
	}
	return nil
}

// ReviewerSeat is the seat of each of an item's reviewers.
func ReviewerSeat(rating risk.Rating) Seat {
	seat := Seat{Role: Reviewer, Access: agent.ReadOnly, Effort: agent.Medium, Calls: 12}
	if rating.Sensitive || rating.Critical {
		seat.Effort = agent.High
	}
	return seat
}

// Examine asks one reviewer about an item's diff.
func Examine(d Dossier, lens risk.Lens, rating risk.Rating) Question[Review] {
	return Question[Review]{ReviewerSeat(rating), render("examine", struct {
		Dossier
		Lens risk.Lens
	}{d, lens})}
}

package role

import (
	"errors"
	"slices"
	"strings"

	"leopold/internal/agent"
)

// An AuditReport is the auditor's reply.
type AuditReport struct {
	Unmet   []Unmet   `json:"unmet"`
	Untried []Untried `json:"untried,omitempty"`
}

// Unmet is a criterion that was tried and does not hold, with the item that would make it.
type Unmet struct {
	Criterion string `json:"criterion"`
	Evidence  string `json:"evidence"`
	Item      string `json:"item"`
}

// Untried is a criterion that cannot be tried here.
type Untried struct {
	Criterion string `json:"criterion"`
	Why       string `json:"why"`
}

func (a AuditReport) check() error {
	if a.Unmet == nil {
		return errors.New("it has no list of unmet criteria; a mission that is met has an empty one")
	}
	if slices.ContainsFunc(a.Unmet, func(u Unmet) bool { return strings.TrimSpace(u.Item) == "" }) {
		return errors.New("an unmet criterion has no item")
	}
	return nil
}

// Audit asks for the mission's criteria to be tried.
func Audit(criteria string, d Dossier) Question[AuditReport] {
	seat := Seat{Role: Auditor, Access: agent.Work, Effort: agent.Medium, Calls: 30}
	return Question[AuditReport]{seat, render("audit", struct {
		Dossier
		Criteria string
	}{d, criteria})}
}

package role

import (
	"errors"
	"strings"

	"leopold/internal/agent"
)

// An Angle is the evidence that one investigator gets. Keeping them apart keeps the theories independent.
type Angle string

// Angles returns the angles from which a failed attempt is investigated.
func Angles() []Angle { return []Angle{"diff", "verify", "assumptions"} }

// A Theory is an investigator's reply.
type Theory struct {
	Theory   string `json:"theory"`
	Evidence string `json:"evidence"`
	Fix      string `json:"fix"`
}

func (t Theory) check() error {
	if strings.TrimSpace(t.Theory) == "" {
		return errors.New("its theory is empty")
	}
	return nil
}

func (t Theory) String() string {
	return "Theory: " + t.Theory + "\nEvidence: " + t.Evidence + "\nFix: " + t.Fix
}

// Investigate asks why an attempt failed.
func Investigate(d Dossier, angle Angle) Question[Theory] {
	seat := Seat{Role: Investigator, Access: agent.ReadOnly, Effort: agent.Medium, Calls: 6}
	return Question[Theory]{seat, render("investigate", struct {
		Dossier
		Angle Angle
	}{d, angle})}
}

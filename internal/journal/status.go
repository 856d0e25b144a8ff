package journal

import "strings"

// A Claim is what a worker says of its item.
type Claim string

// The claims.
const (
	Done          Claim = "done"
	NeedsDecision Claim = "needs-decision"
	Blocked       Claim = "blocked"
)

// A Status is the block that closes a worker's turn. It is never evidence.
type Status struct {
	State    Claim             `json:"status"`
	Summary  string            `json:"summary,omitempty"`
	Question string            `json:"question,omitempty"`
	Next     string            `json:"next,omitempty"`
	Evidence string            `json:"evidence,omitempty"`
	Signals  map[string]string `json:"signals,omitempty"`
}

// String shows the status as the conductor and the person read it.
func (s Status) String() string {
	shown := []string{"STATUS: " + string(s.State)}
	add := func(label, value string) {
		if value != "" {
			shown = append(shown, label+": "+value)
		}
	}

	add("SUMMARY", s.Summary)
	add("DECISION-NEEDED", s.Question)
	add("NEXT", s.Next)
	add("EVIDENCE", s.Evidence)
	return strings.Join(shown, "\n")
}

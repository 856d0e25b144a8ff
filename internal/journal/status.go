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
	for _, field := range [][2]string{{"SUMMARY", s.Summary}, {"DECISION-NEEDED", s.Question}, {"NEXT", s.Next}, {"EVIDENCE", s.Evidence}} {
		if field[1] != "" {
			shown = append(shown, field[0]+": "+field[1])
		}
	}
	return strings.Join(shown, "\n")
}

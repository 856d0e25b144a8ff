package journal

import (
	"slices"
	"strings"

	"leopold/internal/text"
)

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

// So many of an item's summaries, and of its notes for the person, are kept: the first and the latest.
const (
	summariesKept = 6
	notesKept     = 30
)

// NoteReport keeps what a report adds to the account of the whole item.
func (p *Progress) NoteReport(s Status) {
	p.Summaries = addNews(p.Summaries, s.Summary, summariesKept)
	p.Next = addNews(p.Next, s.Next, notesKept)
}

// Summary describes the whole item, turn after turn.
func (p *Progress) Summary() string { return strings.Join(p.Summaries, "\n\nThen: ") }

// addNews adds a text unless it says nothing new, in place of any that it says again.
func addNews(said []string, more string, kept int) []string {
	saysIt := func(old string) bool { return strings.Contains(old, more) }
	if text.SaysNothing(more) || slices.ContainsFunc(said, saysIt) {
		return said
	}

	said = slices.DeleteFunc(slices.Clone(said), func(old string) bool { return strings.Contains(more, old) })
	if len(said) == kept {
		said = slices.Delete(said, 1, 2)
	}
	return append(said, more)
}

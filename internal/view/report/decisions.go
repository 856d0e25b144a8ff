package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"leopold/internal/brief"
	"leopold/internal/project"
	"leopold/internal/role"
	"leopold/internal/text"
)

// A Risk says why a decision deserves a second look. A greater one deserves it more.
type Risk int

// The risks.
const (
	// Yours is the person's own answer or steering.
	Yours Risk = iota
	Routine
	CharterSilent
	NoReversal
	Irreversible
)

func (r Risk) String() string {
	return [...]string{"your own", "", "the charter is silent", "no reversal is given", "hard to reverse"}[r]
}

// A Decision is a block of DECISIONS.md, fit to show.
type Decision struct {
	brief.Decision
	Risk Risk
}

// ReadDecisions returns the decisions made since a moment, riskiest first.
func ReadDecisions(p project.Project, since time.Time) ([]Decision, error) {
	all, err := brief.ReadDecisions(p)
	if err != nil {
		return nil, err
	}

	var decisions []Decision
	for _, d := range all {
		// A block of the original Leopold has whole seconds, and one written by hand may have no time at all.
		if !d.At.IsZero() && d.At.Before(since.Truncate(time.Second)) {
			continue
		}
		d = d.Map(text.Safe)
		decisions = append(decisions, Decision{d, riskOf(d)})
	}
	slices.SortStableFunc(decisions, func(a, b Decision) int { return cmp.Compare(b.Risk, a.Risk) })
	return decisions, nil
}

func riskOf(d brief.Decision) Risk {
	switch {
	case d.By.IsPerson():
		return Yours
	case strings.EqualFold(d.Class, string(role.Irreversible)):
		return Irreversible
	case text.SaysNothing(d.Reversal):
		return NoReversal
	case text.SaysNothing(d.Charter):
		return CharterSilent
	default:
		return Routine
	}
}

func (r *Report) writeDecisions(p page) {
	p.list("## Decisions made for you, riskiest first", r.describeDecisions(), len(r.Decisions), "")
}

func (r *Report) describeDecisions() []string {
	var entries []string
	for _, d := range r.Decisions {
		entry := fmt.Sprintf("**D%d.** %s", d.Number, prose(d.Title))
		if d.Risk != Routine {
			entry += " (**" + d.Risk.String() + "**)"
		}
		if d.By == brief.ByPersonAnswering {
			// An answer such as "B" says nothing without its question.
			entry += subEntry("Question", d.Fork) + subEntry("Your answer", d.Decision.Decision)
		} else {
			entry += subEntry("Decision", d.Decision.Decision) + subEntry("Why", d.Why)
		}
		entry += subEntry("To reverse", d.Reversal)
		entries = append(entries, entry)
	}
	return entries
}

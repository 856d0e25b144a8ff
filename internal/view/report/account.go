package report

import (
	"leopold/internal/journal"
	"leopold/internal/text"
	"leopold/internal/view/feed"
)

// An Account is all that there is to tell of a finished item, in words that are fit to show.
type Account struct {
	Summary string `json:"summary"`
	// Cost has its spending, time and attempts, and where it stands if that is not this run's uncommitted work.
	Cost  string `json:"cost"`
	Ended string `json:"ended"`
	// By says which agent did what, unless the usual one did it all.
	By     string            `json:"by,omitempty"`
	Checks []Check           `json:"checks,omitempty"`
	Doubts []Doubt           `json:"doubts,omitempty"`
	Notes  []journal.Finding `json:"notes,omitempty"`
	// Left is what its workers left for the person to do.
	Left    []string               `json:"left,omitempty"`
	Omitted []string               `json:"omitted,omitempty"`
	Ignored journal.IgnoredChanges `json:"ignored,omitzero"`
}

// A Check is how one came out for an item.
type Check struct {
	Command string    `json:"command"`
	Tone    feed.Tone `json:"tone"`
	Outcome string    `json:"outcome"`
	Remark  string    `json:"remark,omitempty"`
}

// A Doubt is one over which an item was accepted.
type Doubt struct {
	Words    string `json:"words"`
	Evidence string `json:"evidence"`
	Why      string `json:"why"`
}

// Account tells of a finished item.
func (m *Mission) Account(f journal.Finished) Account {
	account := Account{
		Summary: text.Safe(f.Summary),
		Cost:    m.cost(f),
		Ended:   feed.Date(f.Ended),
		Left:    safeAll(f.Next),
		Omitted: safeAll(f.Omitted),
		Ignored: journal.IgnoredChanges{
			Changed: safeAll(f.Ignored.Changed),
			Deleted: safeAll(f.Ignored.Deleted),
			NoCopy:  safeAll(f.Ignored.NoCopy),
		},
	}
	if f.Parts.Unusual() {
		account.By = text.Safe(f.Parts.String())
	}

	for _, result := range f.Checks {
		account.Checks = append(account.Checks, checkOf(result))
	}
	for _, doubt := range f.Doubts {
		words := text.Safe(feed.DoubtWords(doubt.Kind))
		account.Doubts = append(account.Doubts, Doubt{words, text.Safe(doubt.Evidence), text.Safe(doubt.Why)})
	}
	for _, note := range f.Notes {
		account.Notes = append(account.Notes, journal.Finding{File: text.Safe(note.File), Issue: text.Safe(note.Issue)})
	}
	return account
}

func checkOf(result journal.CheckResult) Check {
	command := text.Safe(result.Command)
	if len(result.NewFailures) > 0 {
		return Check{command, feed.Bad, "red", "(with failures that this item added)"}
	}

	switch result.Outcome {
	case journal.Green:
		return Check{command, feed.Good, "passed", ""}
	case journal.Flaky:
		return Check{command, feed.Caution, "flaky", "(red, then green on the same files)"}
	case journal.StillRed:
		return Check{command, feed.Bad, "red", "(as it was before this item)"}
	default:
		return Check{command, feed.Bad, "red", ""}
	}
}

func (m *Mission) cost(f journal.Finished) string {
	cost := f.Cost() + ", " + text.Duration(f.Ended.Sub(f.Began))
	if f.Attempts > 1 {
		cost += ", " + text.Count(f.Attempts, "attempt")
	}
	if m.HasRun() && f.Run != m.State.Run {
		cost += ", in an earlier run"
	}
	if f.Commit != "" {
		cost += "; committed as " + text.Line(f.Commit[:min(len(f.Commit), 10)], 10)
	}
	return cost
}

func safeAll(texts []string) []string {
	var safe []string
	for _, s := range texts {
		safe = append(safe, text.Safe(s))
	}
	return safe
}

package report

import (
	"leopold/internal/journal"
	"leopold/internal/plan"
)

// incidents are the events of the latest run that the report tells one by one.
type incidents struct {
	run                      string
	denials, warnings, flaky repeats
	left                     repeats
	// failures says how each item's latest attempt ended, if it did not finish.
	failures map[plan.ID]string
}

func (in *incidents) add(e *journal.Event, _ journal.Position) {
	if in.failures == nil || BeginsRun(e, in.run) {
		*in = incidents{run: e.Run, failures: map[plan.ID]string{}}
	}
	switch e.Name {
	case journal.GuardBlock:
		in.denials.add(e.Tool+e.Command, e)
	case journal.Warning:
		in.warnings.add(e.Text, e)
	case journal.ItemLeft:
		in.left.add(string(e.ID), e)
	case journal.ItemIncomplete:
		in.failures[e.ID] = e.Text
	case journal.Check:
		if e.Outcome == journal.Flaky {
			in.flaky.add(e.Command, e)
		}
	default:
	}
}

// repeats keeps the first of each kind of event, in order, and counts the rest.
type repeats struct {
	first []*repeat
	byKey map[string]*repeat
}

type repeat struct {
	journal.Event
	times int
}

func (r *repeats) add(key string, e *journal.Event) {
	if r.byKey == nil {
		r.byKey = map[string]*repeat{}
	}
	if r.byKey[key] == nil {
		r.byKey[key] = &repeat{Event: *e}
		r.first = append(r.first, r.byKey[key])
	}
	r.byKey[key].times++
}

func (r *repeats) told(tell func(*repeat) string) []string {
	entries := make([]string, len(r.first))
	for i, event := range r.first {
		entries[i] = tell(event)
	}
	return entries
}

package report

import (
	"cmp"
	"fmt"

	"leopold/internal/journal"
	"leopold/internal/plan"
	"leopold/internal/text"
)

// incidents are the events of the latest run that the report lists one by one.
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
		in.warnings.add(e.Text+e.Command, e)
	case journal.ItemLeft:
		in.left.add(string(e.ID), e)
	case journal.ItemIncomplete:
		in.failures[e.ID] = cmp.Or(e.Detail, e.Text)
	case journal.Check:
		if e.Outcome == journal.Flaky {
			in.flaky.add(e.Command, e)
		}
	default:
	}
}

// repeats groups events by a key. It keeps the first event of each group, in order, and counts the rest.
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

func (r *repeats) describeEach(describe func(*repeat) string) []string {
	entries := make([]string, len(r.first))
	for i, event := range r.first {
		entries[i] = describe(event)
	}
	return entries
}

func (r *Report) writeIncidents(p page) {
	const most = 50
	p.list("## What the lock denied", r.incidents.denials.describeEach(denial), most, "leopold log")

	warnings := append(r.incidents.warnings.describeEach(warning), r.incidents.flaky.describeEach(flakyCheck)...)
	p.list("## Warnings", warnings, most, "leopold log")
}

func denial(e *repeat) string {
	entry := code(cmp.Or(e.Command, e.Tool, "a tool call"))
	if isCut := entry != span(oneLine(e.Command)); isCut && e.Command != "" && e.Action != "" {
		entry = code(e.Action) + " in " + span(text.Line(text.Safe(e.Command), 80))
	}
	entry += where(e)

	why := e.Text
	if e.Harm != "" { // The rest of the text repeats the command, and advises the worker.
		why = e.Harm + "."
	}
	if why = text.Safe(why); why != "" {
		entry += ": " + prose(text.Line(why, 300))
	}
	return entry
}

func warning(e *repeat) string {
	if e.Command != "" {
		return prose(e.Text) + " " + code(e.Command) + where(e)
	}
	return prose(e.Text) + where(e)
}

func flakyCheck(e *repeat) string {
	return "Flaky check: " + code(e.Command) + " failed, then passed on the same files" + where(e)
}

// where says how often an event came, and in which item.
func where(e *repeat) string {
	switch {
	case e.times > 1 && e.Index > 0:
		return fmt.Sprintf(" (%d times, first in item %d)", e.times, e.Index)
	case e.times > 1:
		return fmt.Sprintf(" (%d times)", e.times)
	case e.Index > 0:
		return fmt.Sprintf(" (item %d)", e.Index)
	default:
		return ""
	}
}

package conduct

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"leopold/internal/journal"
	"leopold/internal/plan"
	"leopold/internal/text"
)

// A board is all that decides what runs next. Its methods are pure.
type board struct {
	standings []plan.Standing
	state     *journal.State
	// running has the items at work, true for those whose work is green and awaits only review.
	running map[plan.ID]bool
	parked  map[plan.ID]*stop
	lanes   int
	// inOrder takes the plan as a list: no item starts past one that is held up.
	inOrder bool
}

// next returns the item to start now, or nil.
func (b board) next() *plan.Standing {
	if len(b.running) >= b.lanes {
		return nil
	}
	var best *plan.Standing
	for i := range b.standings {
		s := &b.standings[i]
		// Unfinished work in the person's checkout would leak into anything else, so only what it waits for goes first.
		if b.state.Items[s.Item.ID].UsesCheckout() {
			if _, running := b.running[s.Item.ID]; !running && s.State != plan.Ready {
				continue
			}
			if len(b.running) > 0 || !b.free(s) {
				return nil
			}
			return s
		}
		if s.State != plan.Ready && !b.mayRunAhead(s) {
			continue
		}
		if !b.free(s) && !b.inOrder {
			continue
		}
		if best == nil || b.compare(s, best) < 0 {
			best = s
		}
	}
	if best == nil || !b.free(best) {
		return nil
	}
	return best
}

// free reports whether nothing but its dependencies could keep an item from starting.
func (b board) free(s *plan.Standing) bool {
	id := s.Item.ID
	progress := b.state.Items[id]
	if _, running := b.running[id]; running || b.parked[id] != nil || progress != nil && progress.Question != "" {
		return false
	}
	return s.Item.Kind == plan.Human || progress != nil && progress.Attempt != nil || outOfAttempts(b.state.Public) == nil
}

// mayRunAhead reports whether an item can start on work that is still in review.
func (b board) mayRunAhead(s *plan.Standing) bool {
	return s.State == plan.Waiting && s.Item.Kind == plan.Work && len(s.MissingSignals) == 0 && len(s.WaitsFor) > 0 &&
		!slices.ContainsFunc(s.WaitsFor, func(id plan.ID) bool { return !b.running[id] })
}

// compare orders items by urgency. Of two equals, next keeps the first in the file.
func (b board) compare(x, y *plan.Standing) int {
	begun := func(s *plan.Standing) bool { return b.state.Items[s.Item.ID] != nil }
	order := cmp.Or(first(x.State == plan.Ready, y.State == plan.Ready), first(begun(x), begun(y)), first(x.Routed, y.Routed))
	if order != 0 || b.lanes == 1 {
		return order
	}
	return cmp.Compare(y.Height, x.Height)
}

func first(x, y bool) int {
	switch {
	case x == y:
		return 0
	case x:
		return -1
	default:
		return 1
	}
}

// impasse returns why a run in which nothing can start is over, or nil if the plan is complete.
func (b board) impasse() *stop {
	var stops []*stop
	var waiting []string
	for _, s := range b.standings {
		progress := b.state.Items[s.Item.ID]
		switch {
		case !s.State.Pending():
		case progress != nil && progress.Question != "":
			stops = append(stops, asking(progress))
		case b.parked[s.Item.ID] != nil:
			stops = append(stops, b.parked[s.Item.ID])
		case len(s.MissingSignals) > 0:
			waiting = append(waiting, fmt.Sprintf("Item %d needs the signal %s.", s.Item.Number, strings.Join(s.MissingSignals, ", ")))
		default:
			waiting = append(waiting, fmt.Sprintf("Item %d cannot start.", s.Item.Number))
		}
	}
	if len(stops) > 0 {
		return gravest(stops)
	}
	if len(waiting) == 0 {
		return nil
	}
	return cmp.Or(outOfAttempts(b.state.Public), &stop{journal.Deadlock, text.Clip(strings.Join(waiting, "\n"), 2<<10)})
}

// leftOpen names the items that a complete plan leaves unticked, because of a route.
func (b board) leftOpen() string {
	var lines []string
	for _, s := range b.standings {
		switch s.State {
		case plan.Bypassed:
			lines = append(lines, fmt.Sprintf("Item %d was bypassed by a route: %s", s.Item.Number, s.Item.Title))
		case plan.Settled:
			lines = append(lines, fmt.Sprintf("Item %d failed, and its route was taken: %s", s.Item.Number, s.Item.Title))
		default:
		}
	}
	return text.Clip(strings.Join(lines, "\n"), 2<<10)
}

func asking(progress *journal.Progress) *stop {
	reason := journal.Escalation
	if progress.Kind == plan.Human {
		reason = journal.AwaitingHuman
	}
	return &stop{reason, fmt.Sprintf("Item %d: %s\n%s", progress.Number, progress.Title, progress.Question)}
}

// gravest joins several stops under the reason that most needs the person.
func gravest(stops []*stop) *stop {
	ranks := []journal.Reason{journal.Escalation, journal.AwaitingHuman, journal.RepeatedFailure, journal.IterationBudget}
	slices.SortStableFunc(stops, func(x, y *stop) int { return slices.Index(ranks, x.reason) - slices.Index(ranks, y.reason) })
	var details []string
	for _, s := range stops {
		details = append(details, s.detail)
	}
	return &stop{stops[0].reason, strings.Join(slices.Compact(details), "\n\n")}
}

package conduct

import (
	"cmp"
	"slices"

	"leopold/internal/journal"
	"leopold/internal/plan"
)

// A board is all that decides what runs next. Its methods are pure.
type board struct {
	standings []plan.Standing
	state     *journal.State
	// running has the items at work, true for those whose work is green and awaits only review.
	running map[plan.ID]bool
	parked  map[plan.ID]*journal.StopError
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
			if !b.isRunning(s.Item.ID) && s.State != plan.Ready {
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
	if b.isRunning(id) || b.parked[id] != nil || progress != nil && progress.Question != "" {
		return false
	}
	return s.Item.Kind == plan.Human || progress != nil && progress.Attempt != nil || b.state.OutOfAttempts() == nil
}

// mayRunAhead reports whether an item can start on work that is still in review.
func (b board) mayRunAhead(s *plan.Standing) bool {
	return s.State == plan.Waiting && s.Item.Kind == plan.Work && len(s.MissingSignals) == 0 && len(s.WaitsFor) > 0 &&
		!slices.ContainsFunc(s.WaitsFor, func(id plan.ID) bool { return !b.running[id] })
}

// compare orders items by urgency. Of two equals, next keeps the first in the file.
func (b board) compare(x, y *plan.Standing) int {
	begun := func(s *plan.Standing) bool { return b.state.Items[s.Item.ID] != nil }
	order := cmp.Or(
		trueFirst(x.State == plan.Ready, y.State == plan.Ready),
		trueFirst(begun(x), begun(y)),
		trueFirst(x.Routed, y.Routed),
	)
	if order != 0 || b.lanes == 1 {
		return order
	}
	return cmp.Compare(y.Height, x.Height)
}

// trueFirst orders true before false.
func trueFirst(x, y bool) int {
	switch {
	case x == y:
		return 0
	case x:
		return -1
	default:
		return 1
	}
}

// waitsFor returns the pending items that an item waits for directly, and false if it does not wait.
func (b board) waitsFor(id plan.ID) ([]plan.ID, bool) {
	i := slices.IndexFunc(b.standings, func(s plan.Standing) bool { return s.Item.ID == id })
	if i < 0 || b.standings[i].State != plan.Waiting {
		return nil, false
	}
	return b.standings[i].WaitsFor, true
}

// waits reports whether an item waits, and whether that is for something which no running item will bring.
func (b board) waits(id plan.ID) (waiting, hopeless bool) {
	predecessors, waiting := b.waitsFor(id)
	stopped := func(id plan.ID) bool { return !b.isRunning(id) }
	return waiting, len(predecessors) == 0 || slices.ContainsFunc(predecessors, stopped)
}

// pendingBefore returns all that an item waits for, directly or not, each after what it waits for itself.
func (b board) pendingBefore(id plan.ID) []plan.ID {
	var order []plan.ID
	var visit func(plan.ID)
	visit = func(id plan.ID) {
		predecessors, _ := b.waitsFor(id)
		for _, predecessor := range predecessors {
			if !slices.Contains(order, predecessor) {
				visit(predecessor)
				order = append(order, predecessor)
			}
		}
	}
	visit(id)
	return order
}

func (b board) isRunning(id plan.ID) bool {
	_, running := b.running[id]
	return running
}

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
	// inOrder takes the plan as a list: no item starts past one that is held up.
	inOrder bool

	running map[plan.ID]bool
	// offers has the work of the running items that have reported done, and that dependents may start on.
	offers map[plan.ID]change
	parked map[plan.ID]*journal.StopError
	// workers is the most that work at once, and room how many more items may start now.
	workers int
	room    int
}

// next returns the item to start now, or nil.
func (b *board) next() *plan.Standing {
	if b.room <= 0 {
		return nil
	}

	var best *plan.Standing
	for i := range b.standings {
		s := &b.standings[i]
		if b.holdsCheckout(s) {
			// Unfinished work in the person's checkout would leak into anything else, so it runs alone.
			if len(b.running) > 0 || !b.free(s) {
				return nil
			}
			return s
		}

		candidate := (s.State == plan.Ready || b.mayStartEarly(s)) && (b.free(s) || b.inOrder)
		if candidate && (best == nil || b.compare(s, best) < 0) {
			best = s
		}
	}

	if best == nil || !b.free(best) {
		return nil
	}
	return best
}

// holdsCheckout reports whether an item has begun in the checkout, and waits for no other item.
func (b *board) holdsCheckout(s *plan.Standing) bool {
	return b.state.Items[s.Item.ID].UsesCheckout() && (b.running[s.Item.ID] || s.State == plan.Ready)
}

// free reports whether nothing but its dependencies could keep an item from starting.
func (b *board) free(s *plan.Standing) bool {
	id := s.Item.ID
	progress := b.state.Items[id]
	if b.running[id] || b.parked[id] != nil || progress != nil && progress.Question != "" {
		return false
	}

	underWay := progress != nil && progress.Attempt != nil
	return underWay || s.Item.Kind == plan.Human || b.state.OutOfAttempts() == nil
}

// mayStartEarly reports whether an item can start on work that has not landed yet.
func (b *board) mayStartEarly(s *plan.Standing) bool {
	if s.State != plan.Waiting || s.Item.Kind != plan.Work || len(s.MissingSignals) > 0 || len(s.WaitsFor) == 0 {
		return false
	}

	withheld := func(id plan.ID) bool {
		_, offered := b.offers[id]
		return !offered
	}
	return !b.state.Items[s.Item.ID].UsesCheckout() && !slices.ContainsFunc(s.WaitsFor, withheld)
}

// compare orders items by urgency. Of two equals, next keeps the first in the file.
func (b *board) compare(x, y *plan.Standing) int {
	begun := func(s *plan.Standing) bool { return b.state.Items[s.Item.ID] != nil }
	order := cmp.Or(trueFirst(begun(x), begun(y)), trueFirst(x.Routed, y.Routed))
	if order != 0 || b.workers == 1 {
		return order
	}
	return cmp.Or(cmp.Compare(y.Height, x.Height), trueFirst(x.State == plan.Ready, y.State == plan.Ready))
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

// predecessors returns the pending items that an item waits for directly,
// and whether it waits for anything that no running item will bring.
func (b *board) predecessors(id plan.ID) (ids []plan.ID, hopeless bool) {
	i := slices.IndexFunc(b.standings, func(s plan.Standing) bool { return s.Item.ID == id })
	if i < 0 || b.standings[i].State != plan.Waiting {
		return nil, false
	}

	ids = b.standings[i].WaitsFor
	stopped := func(id plan.ID) bool { return !b.running[id] }
	return ids, len(ids) == 0 || slices.ContainsFunc(ids, stopped)
}

// pendingBefore returns all that an item waits for, directly or not, each after what it waits for itself.
func (b *board) pendingBefore(id plan.ID) []plan.ID {
	var order []plan.ID
	var visit func(plan.ID)
	visit = func(id plan.ID) {
		predecessors, _ := b.predecessors(id)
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

package conduct

import (
	"context"
	"errors"
	"slices"
	"sync"

	"leopold/internal/journal"
	"leopold/internal/plan"
	"leopold/internal/workspace"
)

// shallowest is the least depth of the queue. With less, one slow review would hold up every check.
const shallowest = 2

// errDropped is the cause with which an entry's checks are cut short when what it was merged onto has changed.
var errDropped = errors.New("work ahead in the queue has changed")

// The queue is finished work on its way from the lanes to the checkout. It is safe for concurrent use.
//
// Each entry is merged onto the one ahead and checked there, on the guess that those ahead will land as they are.
// When one does not, all behind it are dropped, and join again. So every tree that lands is one that was checked,
// and while all goes well each item is checked once.
type queue struct {
	changed *bell
	deepest int

	mu      sync.Mutex
	entries []*entry
	// depth is how many entries there may be. It halves after a red result, and grows with each landing.
	depth int
	// resolving has the files whose conflicts each item has been handed, until it comes back to the queue.
	resolving map[plan.ID][]string
}

// An entry is one stay of an item in the queue.
type entry struct {
	id plan.ID
	// ahead is nil for an entry that joined an empty queue. Only the entry's own item reads it.
	ahead *entry

	// The queue's lock guards the rest.
	standing
	cutShort context.CancelCauseFunc
}

// A standing is how far an entry has come.
type standing struct {
	// work is set once the entry is merged. If it is offered, dependents may start on it.
	work    change
	offered bool
	// results are set once its checks allow it to land.
	results journal.CheckResults
	checked bool

	landed  bool
	dropped bool
}

// A change is the difference between two trees, and what goes with it that no tree holds.
type change struct {
	from, to workspace.Tree
	extras   workspace.Extras
}

func newQueue(changed *bell, workers int) *queue {
	deepest := max(2*workers, shallowest)
	return &queue{changed: changed, deepest: deepest, depth: deepest, resolving: map[plan.ID][]string{}}
}

// join adds an item at the back. It returns nil if there is no room, or one of the predecessors is not ahead yet.
func (q *queue) join(id plan.ID, predecessors []plan.ID) *entry {
	q.mu.Lock()
	defer q.mu.Unlock()

	absent := func(id plan.ID) bool {
		return !slices.ContainsFunc(q.entries, func(e *entry) bool { return e.id == id })
	}
	if len(q.entries) >= q.depth || slices.ContainsFunc(predecessors, absent) {
		return nil
	}

	e := &entry{id: id}
	if len(q.entries) > 0 {
		e.ahead = q.entries[len(q.entries)-1]
	}
	q.entries = append(q.entries, e)
	return e
}

// standingOf returns how far an entry has come. No entry at all counts as one that has landed.
func (q *queue) standingOf(e *entry) standing {
	if e == nil {
		return standing{landed: true}
	}
	q.mu.Lock()
	defer q.mu.Unlock()
	return e.standing
}

// offers returns the work that dependents may start on.
func (q *queue) offers() map[plan.ID]change {
	q.mu.Lock()
	defer q.mu.Unlock()

	offers := map[plan.ID]change{}
	for _, e := range q.entries {
		if e.offered {
			offers[e.id] = e.work
		}
	}
	return offers
}

// extrasAhead returns the extras of the entries before e, in order.
func (q *queue) extrasAhead(e *entry) (extras []workspace.Extras) {
	q.mu.Lock()
	defer q.mu.Unlock()

	for _, ahead := range q.entries[:max(slices.Index(q.entries, e), 0)] {
		if ahead.work.extras != "" {
			extras = append(extras, ahead.work.extras)
		}
	}
	return extras
}

// whileQueued returns a context that ends with errDropped if the entry is dropped.
func (q *queue) whileQueued(parent context.Context, e *entry) (context.Context, context.CancelCauseFunc) {
	ctx, cancel := context.WithCancelCause(parent)

	q.mu.Lock()
	defer q.mu.Unlock()
	e.cutShort = cancel
	if e.dropped {
		cancel(errDropped)
	}
	return ctx, cancel
}

// setWork notes what an entry would land. Those that were merged onto an earlier form of it are dropped.
func (q *queue) setWork(e *entry, work change, offered bool) {
	q.change(e, func(position int) {
		if e.work.to != "" {
			q.dropFrom(position + 1)
		}
		e.work = work
		e.offered = offered
	})
}

func (q *queue) setResults(e *entry, results journal.CheckResults) {
	q.change(e, func(int) {
		e.results = results
		e.checked = true
	})
}

// land takes the head out of the queue, now that its work is in the checkout.
func (q *queue) land(e *entry) {
	q.change(e, func(int) {
		e.landed = true
		e.ahead = nil
		q.entries = q.entries[1:]
		q.depth = min(q.depth+1, q.deepest)
	})
}

// leave drops an entry, and all that were merged onto it.
func (q *queue) leave(e *entry) { q.change(e, q.dropFrom) }

// beginResolving reports whether an item may resolve conflicts in these files, as it may unless another is doing so.
func (q *queue) beginResolving(id plan.ID, files []string) bool {
	q.mu.Lock()
	defer q.mu.Unlock()

	if q.anyResolving(files) {
		return false
	}
	q.resolving[id] = files
	return true
}

func (q *queue) isResolving(files []string) bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	return q.anyResolving(files)
}

func (q *queue) anyResolving(files []string) bool {
	isAsked := workspace.OneOf(files)
	for _, taken := range q.resolving {
		if slices.ContainsFunc(taken, isAsked) {
			return true
		}
	}
	return false
}

func (q *queue) endResolving(id plan.ID) {
	q.mu.Lock()
	defer q.mu.Unlock()

	if _, found := q.resolving[id]; found {
		delete(q.resolving, id)
		q.changed.ring()
	}
}

// noteRed makes the queue guess less.
func (q *queue) noteRed() {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.depth = max(q.depth/2, shallowest)
}

// change applies a change to an entry that is still in the queue, and wakes all who wait.
func (q *queue) change(e *entry, apply func(position int)) {
	q.mu.Lock()
	defer q.mu.Unlock()

	if position := slices.Index(q.entries, e); position >= 0 {
		apply(position)
		q.changed.ring()
	}
}

func (q *queue) dropFrom(position int) {
	for _, e := range q.entries[position:] {
		e.dropped = true
		if e.cutShort != nil {
			e.cutShort(errDropped)
		}
	}
	q.entries = q.entries[:position]
}

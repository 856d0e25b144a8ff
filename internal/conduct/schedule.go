package conduct

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"leopold/internal/journal"
	"leopold/internal/plan"
	"leopold/internal/risk"
)

// errHeld ends an item's life for now. Its progress says what it waits for.
var errHeld = errors.New("the item is held up")

// schedule starts each item the moment that it can, until none can. It returns nil if the plan is then complete.
func (r *Run) schedule(ctx context.Context) error {
	var items sync.WaitGroup
	defer items.Wait()
	for ctx.Err() == nil {
		r.refreshPlan()
		if err := r.abandonLeavers(ctx); err != nil {
			return r.must(err)
		}
		r.mu.Lock()
		b := r.board()
		for next := b.next(); next != nil; next = b.next() {
			it := r.admit(next.Item)
			b.running[it.ID] = false
			items.Go(func() { r.retire(ctx, it, it.live(ctx)) })
		}
		changed := r.changed
		var lookAgain <-chan time.Time
		if len(r.running) == 0 {
			if impasse := b.impasse(); impasse == nil {
				r.mu.Unlock()
				return nil
			} else if !r.Wait && !r.Attended || len(r.State.Asking()) == 0 {
				r.mu.Unlock()
				return impasse
			}
			lookAgain = time.After(time.Second) // The person may answer by editing the plan.
		}
		r.mu.Unlock()
		select {
		case <-changed:
		case <-lookAgain:
		case <-ctx.Done():
		}
	}
	return context.Cause(ctx)
}

// board takes stock. The caller holds r.mu.
func (r *Run) board() board {
	graph, inOrder := r.graph()
	b := board{
		standings: graph.Standings(&r.State.Flow),
		state:     r.State,
		running:   make(map[plan.ID]bool, len(r.running)),
		parked:    r.parked,
		lanes:     r.settings.Parallel,
		inOrder:   inOrder,
	}
	for id, it := range r.running {
		b.running[id] = it.offer != nil
	}
	return b
}

// admit gives an item its place among those running. The caller holds r.mu.
func (r *Run) admit(planned *plan.Item) *item {
	progress := r.State.Items[planned.ID]
	if progress == nil {
		progress = &journal.Progress{Began: time.Now().UTC(), Phase: journal.Preparing, Kind: planned.Kind}
		if r.settings.Parallel > 1 && planned.Kind != plan.Human {
			progress.Lane = r.freeLane()
		}
		r.State.Items[planned.ID] = progress
	}
	progress.Number, progress.Title = planned.Number, planned.Title
	it := &item{Item: planned, run: r, progress: progress, mark: r.State.Mark.Sub(string(planned.ID))}
	it.wording = risk.Rate(planned.Text, r.Brief.Charter)
	r.running[it.ID] = it
	return it
}

// freeLane returns the lowest lane that holds no item's work. The caller holds r.mu.
func (r *Run) freeLane() int {
	var taken []int
	for _, progress := range r.State.Items {
		taken = append(taken, progress.Lane)
	}
	lane := 1
	for slices.Contains(taken, lane) {
		lane++
	}
	return lane
}

// retire takes an item from those running. A failure of its own holds up only its dependents; any other error ends the run.
func (r *Run) retire(ctx context.Context, it *item, err error) {
	own, _ := errors.AsType[*stop](err)
	parked := own != nil && (own.reason == journal.RepeatedFailure || own.reason == journal.IterationBudget)
	if parked || errors.Is(err, errHeld) {
		it.enter(journal.Held)
		_ = r.must(r.pause(ctx, it.progress))
	} else if err != nil {
		r.halt(err)
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if parked {
		r.parked[it.ID] = own
	}
	delete(r.running, it.ID)
	r.announceChange()
}

package conduct

import (
	"context"
	"sync"
	"time"

	"leopold/internal/journal"
	"leopold/internal/plan"
)

// schedule starts each item the moment that it can, until none can. It returns nil if the plan is then complete.
func (r *Run) schedule(ctx context.Context) error {
	var items sync.WaitGroup
	defer items.Wait()

	for ctx.Err() == nil {
		changed := r.books.changed.next()
		if err := r.abandonLeavers(ctx); err != nil {
			return r.books.must(err)
		}

		var impasse *journal.StopError
		var idle, asking bool
		r.scheduler.look(func(b *board) {
			for next := b.next(); next != nil; next = b.next() {
				it := r.admit(b.state, next.Item)
				b.running[it.ID] = true
				b.room--
				items.Go(func() { r.retire(ctx, it, it.live(ctx)) })
			}
			if idle = len(b.running) == 0; idle {
				impasse = b.impasse()
				asking = len(b.state.Asking()) > 0
			}
		})

		var lookAgain <-chan time.Time
		switch {
		case !idle:
		case impasse == nil:
			return nil
		case asking && r.staysUp():
			lookAgain = time.After(time.Second) // The person may answer by editing the plan.
		default:
			return impasse
		}

		select {
		case <-changed:
		case <-lookAgain:
		case <-ctx.Done():
		}
	}
	return context.Cause(ctx)
}

// staysUp reports whether the run waits for an answer when it has nothing else to do.
func (r *Run) staysUp() bool { return r.config.Wait || r.config.Attended }

// admit makes an item one of those running. The caller is looking at the board.
func (r *Run) admit(s *journal.State, planned *plan.Item) *item {
	progress := s.Items[planned.ID]
	if progress == nil {
		progress = &journal.Progress{Began: time.Now().UTC(), Phase: journal.Preparing, Kind: planned.Kind}
		if r.settings.Parallel > 1 && planned.Kind != plan.Human {
			// An item that has just been ticked keeps its lane until its worker has ended.
			taken := lanesInUse(s)
			for _, other := range r.scheduler.running {
				taken = append(taken, other.progress.Lane)
			}
			progress.Lane = freeLane(taken)
		}
		s.Items[planned.ID] = progress
	}
	progress.Number = planned.Number
	progress.Title = planned.Title

	it := r.newItem(planned, progress)
	r.scheduler.add(it)
	return it
}

// retire takes an item from those running, once its life has ended as it has.
func (r *Run) retire(ctx context.Context, it *item, ended result) {
	switch ended.kind {
	case waits:
		it.setPhase(journal.Waiting)
		_ = r.books.must(it.place.pause(ctx))
	case halts:
		r.books.halt(ended.err)
	default:
	}
	r.scheduler.remove(it.ID, ended.parked)
}

// abandonLeavers follows the plan, and puts away the items that have left it, once they are no longer running.
func (r *Run) abandonLeavers(ctx context.Context) error {
	p := r.books.refreshPlan()

	var begun []plan.ID
	r.books.update(func(s *journal.State) { begun = s.Unfinished() })
	for _, id := range begun {
		if p.Item(id) != nil || r.scheduler.isRunning(id) {
			continue
		}
		if it := r.begunItem(id); it != nil {
			if err := it.abandon(ctx); err != nil {
				return err
			}
		}
	}
	return nil
}

package conduct

import (
	"context"

	"leopold/internal/journal"
)

// await polls, whenever anything has changed, until the answer is final. Meanwhile the item needs no worker.
func (it *item) await(ctx context.Context, poll func() (outcome result, final bool)) result {
	for {
		changed := it.run.books.changed.next()
		if outcome, final := poll(); final {
			return outcome
		}

		it.run.scheduler.freeWorker(it.ID)
		it.setPhase(journal.Waiting)
		select {
		case <-changed:
		case <-ctx.Done():
			return haltOn(context.Cause(ctx))
		}
	}
}

// awaitPredecessors proceeds once all that the item comes after has landed.
// If some of that has stopped short, so does the item.
func (it *item) awaitPredecessors(ctx context.Context) result {
	return it.await(ctx, func() (result, bool) {
		predecessors, hopeless := it.run.scheduler.predecessors(it.ID)
		if hopeless {
			return wait(), true
		}
		return proceed(), len(predecessors) == 0
	})
}

// beginWork waits until the item may have a worker. From then on, no earlier result says how its files stand.
func (it *item) beginWork(ctx context.Context) error {
	outcome := it.await(ctx, func() (result, bool) { return proceed(), it.run.scheduler.takeWorker(it.ID) })
	if outcome.ok() {
		it.run.checker.Touch(it.space.Dir())
		it.setPhase(journal.Working)
	}
	return outcome.err
}

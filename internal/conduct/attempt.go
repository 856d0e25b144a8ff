package conduct

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"leopold/internal/conduct/panel"
	"leopold/internal/journal"
	"leopold/internal/journal/event"
	"leopold/internal/plan"
	"leopold/internal/role"
	"leopold/internal/text"
)

const (
	// freeHandOvers is how many times an item may outgrow a worker before that counts as failing.
	freeHandOvers = 2
	// attemptsRecalled is how many earlier attempts a fresh worker is told of.
	attemptsRecalled = 3
)

// beginAttempt counts a new attempt, or takes up the one that a stop interrupted, and readies its place.
func (it *item) beginAttempt(ctx context.Context, cutShort context.CancelCauseFunc) result {
	resumed := it.progress.Attempt != nil
	if outcome := it.countAttempt(cutShort); !outcome.ok() {
		return outcome
	}
	if !resumed || !it.run.config.Hosted {
		worker := it.run.crew.Pick(role.Worker)
		it.record(event.ItemStart(it.progress.Attempts, worker.Name, it.rating(nil).Effort, resumed))
	}

	if outcome := it.place.open(ctx); !outcome.ok() {
		return outcome
	}
	if err := it.noteHead(ctx); err != nil {
		return haltOn(err)
	}
	if err := it.save(it.noteStart); err != nil {
		return haltOn(err)
	}
	it.panel = panel.New(it.run.crew, it.post())

	if it.Kind != plan.Work {
		return proceed()
	}
	if err := it.chooseEffort(ctx); err != nil {
		return haltOn(err)
	}
	return haltOn(it.diagnose(ctx))
}

// countAttempt saves a new attempt before anything is spent on it, unless one is under way or none is allowed.
func (it *item) countAttempt(cutShort context.CancelCauseFunc) (outcome result) {
	err := it.run.books.save(func(s *journal.State) {
		it.cutShort = cutShort
		switch {
		case s.OverLimit() != nil:
			outcome = haltOn(s.OverLimit())
		case it.progress.Attempt != nil:
		case s.OutOfAttempts() != nil:
			outcome = park(s.OutOfAttempts())
		default:
			s.Iteration++
			it.progress.Attempts++
			it.progress.Attempt = &journal.Attempt{Steered: s.Steered}
		}
	})
	if err != nil {
		return haltOn(err)
	}
	return outcome
}

// noteStart writes down how the attempt found its place.
func (it *item) noteStart(p *journal.Progress) {
	if p.Start.Tree == "" {
		p.Start = it.now
	}
	p.Attempt.From = cmp.Or(p.Attempt.From, it.now.Tree)
	p.Dir = it.space.Dir()
	p.Latest = it.now.Tree
	p.Paused = ""
}

// endAttempt ends the attempt's sessions.
func (it *item) endAttempt() {
	it.update(func(*journal.Progress) { it.cutShort = nil })
	it.place.withdraw()
	it.run.queue.endResolving(it.ID)
	it.closeWorker()
	if it.panel != nil {
		it.panel.Close()
	}
}

// countFailure writes down how an attempt failed. It proceeds if another worker should try.
func (it *item) countFailure(ctx context.Context, failure result) result {
	p := it.progress
	handedOver := failure.outgrown && p.HandOvers < freeHandOvers
	if handedOver {
		it.record(event.AttemptEnded(p.Attempts, journal.HandedOver, failure.cause()))
	} else {
		it.record(event.AttemptEnded(p.Attempts, journal.Failed, failure.cause()))
		if outcome := it.routeFailure(ctx, failure.signals); !outcome.ok() {
			return outcome
		}
	}

	err := it.run.books.save(func(s *journal.State) {
		how := fmt.Sprintf("Attempt %d: %s", p.Attempts, failure.cause().Clip(journal.TextLimit/2))
		p.Tried = latest(attemptsRecalled, p.Tried, how)
		p.LastFailure = failure.cause().Clip(2 << 10)
		p.Attempt = nil
		p.Lead = ""
		if handedOver {
			p.HandOvers++
			return
		}
		p.Failures++
		p.Undiagnosed = true
		p.Parked = failure.final || p.Failures >= it.run.settings.MaxFailures
		s.ConsecutiveFailures = p.Failures
	})

	switch {
	case err != nil:
		return haltOn(err)
	case !it.stillPlanned():
		return wait()
	case p.Parked:
		why := fmt.Sprintf("Item %d: %s\nIt failed %s in a row. The last: %s",
			it.number(), it.Title, text.Count(p.Failures, "time"), p.LastFailure.Why)
		return park(journal.RepeatedFailure.Because(why).Showing(p.LastFailure.Output))
	default:
		return proceed()
	}
}

// routeFailure ends a failed item that has a route for its failure.
func (it *item) routeFailure(ctx context.Context, signals map[string]string) result {
	books := it.run.books
	p := books.plan.Plan()

	var routing plan.Routing
	books.update(func(s *journal.State) {
		trial := plan.Flow{Ended: slices.Clone(s.Flow.Ended)}
		routing = trial.RecordEnd(it.Item, p, false, signals)
	})
	if !routing.Routed {
		return proceed()
	}

	// The work is put away before the route is taken, as nothing comes back for it afterwards.
	if _, err := it.place.putAway(ctx); err != nil {
		return haltOn(err)
	}
	progress, _ := books.progress(it.ID)
	books.reportRoutes(it.ID, &progress, routing, false)
	return endUnless(books.save(func(s *journal.State) {
		s.Flow.RecordEnd(it.Item, p, false, signals)
		delete(s.Items, it.ID)
	}))
}

// stillPlanned reports whether the plan, as it is now, has the item in the words with which it began.
func (it *item) stillPlanned() bool { return it.run.books.refreshPlan().Item(it.ID) != nil }

// abandon forgets an item that will not be finished, and none of its work.
func (it *item) abandon(ctx context.Context) error {
	where, err := it.place.putAway(ctx)
	if err != nil {
		return fmt.Errorf("put away the work of item %d: %w", it.number(), err)
	}
	if it.progress.Attempts > 0 {
		it.record(event.ItemGivenUp("It is no longer being done as it was begun. " + where))
	}

	it.run.scheduler.remove(it.ID, nil)
	return it.run.books.save(func(s *journal.State) { delete(s.Items, it.ID) })
}

package conduct

import (
	"cmp"
	"context"
	"fmt"

	"leopold/internal/journal"
	"leopold/internal/plan"
	"leopold/internal/text"
)

// freeHandOvers is how many times an item may outgrow a worker before that counts as failing.
const freeHandOvers = 2

// A setback ends an attempt and not the item.
type setback struct {
	why string
	// outgrown says that the worker ran out of room while getting somewhere.
	outgrown bool
	// final says that another attempt could only end the same way.
	final bool
	// signals are what the attempt reported, for the plan's routes.
	signals map[string]string
}

func (s *setback) Error() string { return s.why }

// beginAttempt counts a new attempt, or takes up the one that a stop interrupted, and readies its workspace.
func (it *item) beginAttempt(ctx context.Context, cutShort context.CancelCauseFunc) error {
	r := it.run
	var refused error
	resumed := it.progress.Attempt != nil
	if err := r.save(func(s *journal.State) {
		it.cutShort = cutShort
		if refused = overLimit(s.Public); resumed || refused != nil {
			return
		}
		if out := outOfAttempts(s.Public); out != nil {
			refused = out
			return
		}
		s.Iteration++
		it.progress.Attempts++
		it.progress.Attempt = &journal.Attempt{Steered: s.Steered}
	}); err != nil || refused != nil {
		return cmp.Or(err, refused)
	}
	start := journal.Event{Name: journal.ItemStart, Attempt: it.progress.Attempts, Effort: string(it.rating(nil).Effort)}
	if resumed {
		start.Outcome = journal.Resumed
	}
	if !resumed || !r.Hosted {
		it.record(start)
	}
	if err := it.takeWorkspace(ctx); err != nil {
		return err
	}
	if it.Kind != plan.Work {
		return nil
	}
	if err := it.route(ctx); err != nil {
		return err
	}
	return it.diagnose(ctx)
}

// dismiss ends the attempt's sessions.
func (it *item) dismiss() {
	it.update(func(*journal.Progress) { it.offer, it.cutShort = nil, nil })
	it.bench.clear(it.run)
	it.closeWorker()
}

// fail writes down how an attempt ended, and reports whether the item's life is over.
func (it *item) fail(ctx context.Context, s *setback) (over bool, err error) {
	r, p := it.run, it.progress
	handedOver := s.outgrown && p.HandOvers < freeHandOvers
	ended := journal.Event{Name: journal.ItemIncomplete, Attempt: p.Attempts, Outcome: journal.Failed, Text: s.why}
	if handedOver {
		ended.Outcome = journal.HandedOver
	}
	it.record(ended)
	if !handedOver && len(it.Routes) > 0 {
		if routed, err := it.routeFailure(ctx, s); routed || err != nil {
			return true, err
		}
	}
	if err := r.save(func(state *journal.State) {
		p.Tried = latest(3, p.Tried, fmt.Sprintf("Attempt %d: %s", p.Attempts, clip(s.why, textLimit/2)))
		p.Attempt, p.Lead = nil, ""
		if handedOver {
			p.HandOvers++
			return
		}
		p.Failures++
		p.Undiagnosed, state.ConsecutiveFailures = true, p.Failures
	}); err != nil {
		return true, err
	}
	if !it.stillPlanned() {
		return true, errHeld
	}
	if s.final || p.Failures >= r.settings.MaxFailures {
		detail := fmt.Sprintf("Item %d: %s\nIt failed %s in a row. The last: %s", p.Number, it.Title, text.Count(p.Failures, "time"), clip(s.why, 2<<10))
		return true, &stop{journal.RepeatedFailure, detail}
	}
	return false, nil
}

// stillPlanned reports whether the plan, as it is now, has the item in the words with which it began.
func (it *item) stillPlanned() (planned bool) {
	it.run.refreshPlan()
	it.run.update(func(*journal.State) { planned = it.run.plan.Item(it.ID) != nil })
	return planned
}

// latest appends to a list and keeps its last n.
func latest[T any](n int, list []T, more ...T) []T {
	list = append(list, more...)
	return list[max(len(list)-n, 0):]
}

package conduct

import (
	"context"
	"fmt"
	"sync"
	"time"

	"leopold/internal/journal"
	"leopold/internal/proc"
	"leopold/internal/text"
)

// supervised returns a context that ends when the run must, and watches for that until done is called.
func (r *Run) supervised(parent context.Context) (ctx context.Context, done func()) {
	ctx, r.halt = context.WithCancelCause(parent)
	r.inspect(0)
	var supervisor sync.WaitGroup
	supervisor.Go(func() {
		for passed := range proc.Ticks(ctx) {
			_ = r.must(r.Store.Mend())
			r.inspect(passed)
			r.takeNotes()
			r.reportBreaches()
		}
	})
	return ctx, func() {
		r.halt(context.Canceled)
		supervisor.Wait()
	}
}

// inspect advances the clocks and enforces the kill switch and the limits on time.
func (r *Run) inspect(passed time.Duration) {
	if r.Store.StopRequested() {
		r.halt(&stop{reason: journal.KillSwitch})
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.waiters > 0 || len(r.running) == 0 && len(r.State.Asking()) > 0 {
		return
	}
	r.State.ElapsedSeconds += passed.Seconds()
	if over := overTime(r.State.Public); over != nil && len(r.running) > 0 {
		r.halt(over)
	}
	for _, it := range r.running {
		attempt := it.progress.Attempt
		if attempt == nil || it.progress.Phase == journal.Held || it.cutShort == nil {
			continue
		}
		attempt.ElapsedSeconds += passed.Seconds()
		if limit := r.settings.ItemTimeout; attempt.ElapsedSeconds >= limit.Seconds() {
			it.cutShort(&setback{why: "It ran past item_timeout, " + text.Duration(limit) + "."})
		}
	}
}

// overLimit returns why no more may be spent, or nil.
func overLimit(s journal.Public) error {
	if over := overBudget(s); over != nil {
		return over
	}
	return overTime(s)
}

func overBudget(s journal.Public) error {
	if s.BudgetUSD > 0 && s.SpentUSD >= s.BudgetUSD {
		return &stop{journal.BudgetExceeded, fmt.Sprintf("The run has spent %s of %s.", text.Dollars(s.SpentUSD), text.Dollars(s.BudgetUSD))}
	}
	return nil
}

func overTime(s journal.Public) error {
	if s.TimeBudgetSeconds > 0 && s.ElapsedSeconds >= s.TimeBudgetSeconds {
		return &stop{journal.TimeBudget, "The run has worked for its " + text.Duration(time.Duration(s.TimeBudgetSeconds*float64(time.Second))) + "."}
	}
	return nil
}

// outOfAttempts returns why no new attempt may begin, or nil.
func outOfAttempts(s journal.Public) *stop {
	if s.Iteration >= s.MaxIterations {
		return &stop{journal.IterationBudget, "The run has made its " + text.Count(s.MaxIterations, "attempt") + "."}
	}
	return nil
}

// reportBreaches journals what the lock's second layer saw. With one item running, it is that item's doing.
func (r *Run) reportBreaches() {
	for _, e := range r.Lock.Breaches() {
		var it *item
		r.mu.Lock()
		if len(r.running) == 1 {
			for _, only := range r.running {
				it = only
			}
		}
		r.mu.Unlock()
		r.recordFor(it, e)
	}
}

package conduct

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
	"time"

	"leopold/internal/journal"
	"leopold/internal/journal/event"
	"leopold/internal/proc"
)

// errItemTimeout is the cause with which an attempt is cut short for taking too long.
var errItemTimeout = errors.New("the attempt ran past item_timeout")

// supervise returns a context that ends when the run must, and watches for that until done is called.
func (r *Run) supervise(parent context.Context) (ctx context.Context, done func()) {
	ctx, r.books.halt = context.WithCancelCause(parent)
	r.enforceLimits(0)

	var supervisor sync.WaitGroup
	supervisor.Go(func() {
		for passed := range proc.Ticks(ctx) {
			r.saveClock()
			_ = r.books.must(r.books.store.RestoreDeleted())
			r.enforceLimits(passed)
			_ = r.books.must(r.desk.poll())
			r.reportScripts()
		}
	})

	return ctx, func() {
		r.books.halt(context.Canceled)
		supervisor.Wait()
	}
}

// saveClock saves the state if nothing else has lately, so that a crash loses little of the time that has been worked.
func (r *Run) saveClock() {
	interval := 30 * time.Second
	if r.settings.TimeBudget > 0 {
		interval = min(interval, r.settings.TimeBudget/100)
	}

	totals := r.books.totals()
	if totals.ElapsedSeconds > r.books.state.savedElapsed()+interval.Seconds() {
		_ = r.books.flush() // A failure has halted the run.
	}
}

// enforceLimits advances the clocks, and acts on the kill switch and the limits on time.
func (r *Run) enforceLimits(passed time.Duration) {
	if r.books.store.StopRequested() {
		r.books.halt(journal.KillSwitch.Because(""))
	}

	running := r.scheduler.items()
	r.books.update(func(s *journal.State) {
		// One agent's limit stops no clock for a worker on the other.
		if s.Wait != nil {
			running = slices.DeleteFunc(running, func(it *item) bool { return !it.inTurn.Load() })
		}
		if len(running) == 0 && (s.Wait != nil || len(s.Asking()) > 0) {
			return
		}

		s.ElapsedSeconds += passed.Seconds()
		if over := s.OverTime(); over != nil {
			r.books.halt(over)
		}
		for _, it := range running {
			it.age(passed)
		}
	})
}

// age counts time against the item's attempt. The caller has the state.
func (it *item) age(passed time.Duration) {
	attempt := it.progress.Attempt
	if attempt == nil || it.cutShort == nil || it.progress.Phase == journal.Waiting {
		return
	}

	attempt.ElapsedSeconds += passed.Seconds()
	if attempt.ElapsedSeconds >= it.run.settings.ItemTimeout.Seconds() {
		it.cutShort(errItemTimeout)
	}
}

// reportScripts journals what the lock's second layer saw. With one item running, it is that item's doing.
func (r *Run) reportScripts() {
	record := r.books.Record
	if running := r.scheduler.items(); len(running) == 1 {
		record = running[0].record
	}

	for _, denial := range r.config.Lock.ScriptDenials() {
		record(event.GuardBlock("", "script", denial.Command, denial.Denial))
	}
	if strays := r.config.Lock.RemoveStrayTokens(); len(strays) > 0 {
		record(event.Warningf("%s appeared during the run and was removed, since a worker could have made it. "+
			"To grant it: stop, add it, and run again.", strays))
	}
}

// checkRefs is the lock's third layer. A move is reported and not reverted, since it may be the person's.
func (it *item) checkRefs(ctx context.Context) error {
	moves, switched, err := it.run.config.Repo.RefMoves(ctx)
	if switched {
		return journal.BranchChanged.Because(lines(moves...))
	}

	if len(moves) > 0 {
		const note = "Git moved during the run, without a permission file. It may have been you, so it was left as it is"
		it.warn("%s: %s", note, strings.Join(moves, "; "))
		it.run.overseer.Notify(journal.Notice{
			Title:  "Git moved during the run",
			Body:   note + ":\n" + lines(moves...),
			Reason: journal.GitMoved,
		})
	}
	return err
}

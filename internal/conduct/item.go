package conduct

import (
	"context"
	"errors"
	"sync/atomic"

	"leopold/internal/agent"
	"leopold/internal/conduct/checker"
	"leopold/internal/conduct/crew"
	"leopold/internal/conduct/panel"
	"leopold/internal/journal"
	"leopold/internal/journal/event"
	"leopold/internal/plan"
	"leopold/internal/proc"
	"leopold/internal/text"
	"leopold/internal/workspace"
)

// An item is one item of the plan that has begun. Only its own goroutine uses it, but for record and age.
type item struct {
	*plan.Item
	run *Run
	// progress is part of the run's state. The item changes it only through save and update.
	progress *journal.Progress
	place    place
	mark     proc.Mark

	// space is the place's files, once it is open. now is their latest checkpoint.
	space Workspace
	now   workspace.Checkpoint
	// made are the ignored files that it has made so far, and putBack those that its worker has yet to hear are back.
	made, putBack []string

	// These last for one attempt. cutShort ends it, and is set and read together with the state.
	worker   agent.Session
	panel    *panel.Panel
	cutShort context.CancelCauseFunc
	// inTurn says that its worker is at work, whatever other sessions wait for.
	inTurn atomic.Bool
}

func (r *Run) newItem(planned *plan.Item, progress *journal.Progress) *item {
	it := &item{Item: planned, run: r, progress: progress, mark: r.mark.Sub(string(planned.ID))}
	it.place = placeOf(it)
	return it
}

// begunItem returns an item that is not running, and may have left the plan. It is nil unless the item is unfinished.
func (r *Run) begunItem(id plan.ID) (it *item) {
	r.books.update(func(s *journal.State) {
		if progress := s.Items[id]; progress != nil {
			it = r.newItem(&plan.Item{ID: id, Title: progress.Title, Kind: progress.Kind}, progress)
		}
	})
	return it
}

// live takes an item from wherever it stands to its tick, or to what holds it up.
func (it *item) live(ctx context.Context) result {
	if it.Kind == plan.Human {
		return it.askPerson("This item is yours to do:\n"+it.Text, nil)
	}

	for {
		outcome := it.attempt(ctx)
		if outcome.kind != fails {
			return outcome
		}
		if next := it.countFailure(ctx, outcome); !next.ok() {
			return next
		}
	}
}

// attempt gives the item to one worker, within item_timeout.
func (it *item) attempt(parent context.Context) result {
	ctx, cancel := context.WithCancelCause(parent)
	defer it.endAttempt()
	defer cancel(context.Canceled)

	outcome := it.beginAttempt(ctx, cancel)
	if outcome.ok() {
		outcome = it.carryOut(ctx)
	}

	if rejected, ok := errors.AsType[crew.RejectedError](outcome.err); ok {
		outcome = it.parkRejected(rejected)
	}

	// Whatever went wrong once the context had ended is put down to that.
	switch cause := context.Cause(ctx); {
	case cause == nil || outcome.kind == ends || outcome.kind == waits:
		return outcome
	case errors.Is(cause, errItemTimeout):
		failure := fail("It ran past item_timeout, " + text.Duration(it.run.settings.ItemTimeout) + ".")
		failure.final = it.Kind == plan.Tool
		return failure
	default:
		return haltOn(cause)
	}
}

// carryOut goes back and forth between the worker and its judges.
func (it *item) carryOut(ctx context.Context) result {
	if it.Kind == plan.Tool {
		return it.runTool(ctx)
	}

	for {
		if outcome := it.awaitReport(ctx); !outcome.ok() {
			return outcome
		}
		outcome := it.judge(ctx, *it.progress.Attempt.Report)
		if outcome.kind != reworks {
			return outcome
		}

		it.tell(outcome.message)
		// A hosted worker's time passes between hooks, where no clock of this process runs.
		it.run.enforceLimits(0)
	}
}

// judge weighs a worker's report, and closes the item if it holds.
func (it *item) judge(ctx context.Context, status journal.Status) result {
	if steering := it.unheardSteering(); steering != "" {
		return rework(steering)
	}
	if outcome := it.tellOfPutBack(); !outcome.ok() {
		return outcome
	}
	if status.State == journal.NeedsDecision || status.State == journal.Blocked && it.Kind == plan.Work {
		return it.consult(ctx, status)
	}
	if it.Kind != plan.Work {
		return it.judgeReadOnly(ctx, status)
	}
	return it.prove(ctx, func() (*journal.Closing, result) { return it.assess(ctx, status) })
}

// prove takes finished work through the checks and past its judges, into the checkout.
// If the files around it change on the way, it is checked again, and judged again only if that shows something new.
func (it *item) prove(ctx context.Context, assess func() (*journal.Closing, result)) result {
	// No check may lean on a server that the worker has left running, or collide with it.
	it.closeWorker()
	if outcome := it.refuseLeaks(ctx); !outcome.ok() {
		return outcome
	}

	var closing *journal.Closing
	for {
		unchecked := it.now.Tree
		outcome := it.place.check(ctx)
		if outcome.ok() && it.now.Tree != unchecked {
			outcome = it.refuseLeaks(ctx) // A check may have written one, as into a new snapshot.
		}
		if outcome.ok() && (closing == nil || !it.stillAccepted(closing)) {
			closing, outcome = assess()
		}
		if outcome.ok() {
			outcome = it.place.land(ctx, closing)
		}
		if outcome.kind != repeats {
			return outcome
		}
	}
}

func (it *item) save(change func(*journal.Progress)) error {
	return it.run.books.save(func(*journal.State) { change(it.progress) })
}

func (it *item) update(change func(*journal.Progress)) {
	it.run.books.update(func(*journal.State) { change(it.progress) })
}

// record journals an event about the item.
func (it *item) record(e journal.Event) {
	it.update(func(p *journal.Progress) { e = p.About(it.ID, e) })
	it.run.books.Record(e)
}

func (it *item) warn(format string, args ...any) { it.record(event.Warningf(format, args...)) }

// number is the item's number in the plan as it is now.
func (it *item) number() (number int) {
	it.update(func(p *journal.Progress) { number = p.Number })
	return number
}

// setPhase says what the item is doing now.
func (it *item) setPhase(phase journal.Phase) {
	if it.progress.Phase != phase {
		it.update(func(p *journal.Progress) { p.Phase = phase })
		it.record(event.PhaseChange(phase))
	}
}

// post returns where the item's sessions work.
func (it *item) post() crew.Post {
	return crew.Post{
		Site:   it.run.site(it.space),
		Record: it.record,
		Charge: func(call journal.Charge) { it.run.overseer.charge(call, it.progress) },
	}
}

// job returns a job for the item's commands in a workspace.
func (it *item) job(w Workspace) checker.Job {
	return it.run.jobIn(w, checker.Job{Mark: it.mark.Sub("command"), Record: it.record})
}

package conduct

import (
	"context"
	"errors"
	"fmt"

	"leopold/internal/agent"
	"leopold/internal/journal"
	"leopold/internal/plan"
	"leopold/internal/proc"
	"leopold/internal/risk"
	"leopold/internal/role"
	"leopold/internal/workspace"
)

// An item is one item of the plan while it runs.
type item struct {
	*plan.Item
	run *Run
	// progress is part of the run's state. The item changes it only through save and update.
	progress *journal.Progress
	mark     proc.Mark
	// wording is the risk that the item's words carry.
	wording risk.Rating

	space Workspace
	// now is the workspace after the worker's last turn.
	now    workspace.Checkpoint
	worker agent.Session
	bench  bench

	// offer is its work for dependents to start on, while that is green. cutShort ends its attempt. Run.mu guards both.
	offer    *offer
	cutShort context.CancelCauseFunc
}

// live takes an item from wherever it stands to its tick, or to what holds it up.
func (it *item) live(ctx context.Context) error {
	if it.Kind == plan.Human {
		return it.askPerson("This item is yours to do:\n" + it.Text)
	}
	for {
		err := it.attempt(ctx)
		setback, ok := errors.AsType[*setback](err)
		if !ok {
			return err
		}
		if over, err := it.fail(ctx, setback); over {
			return err
		}
	}
}

// attempt gives the item to one worker. It returns a *setback if another should try.
func (it *item) attempt(parent context.Context) (err error) {
	ctx, cancel := context.WithCancelCause(parent)
	defer func() {
		if err != nil && !errors.Is(err, errHeld) && ctx.Err() != nil {
			err = context.Cause(ctx)
		}
		cancel(context.Canceled)
		it.dismiss()
	}()
	if err := it.beginAttempt(ctx, cancel); err != nil {
		return err
	}
	if it.Kind == plan.Tool {
		return it.runTool(ctx)
	}
	for {
		status, err := it.hear(ctx)
		if err != nil {
			return err
		}
		objection, err := it.judge(ctx, status)
		if objection == "" || err != nil {
			return err
		}
		it.tell(objection)
		// A hosted worker's time passes between hooks, where no clock of this process runs.
		it.run.inspect(0)
	}
}

// judge weighs a worker's report. It closes the item, or returns what the worker must hear.
func (it *item) judge(ctx context.Context, status journal.Status) (objection string, err error) {
	if steering := it.unheardSteering(); steering != "" {
		return steering, nil
	}
	if status.State == journal.NeedsDecision || status.State == journal.Blocked && it.Kind == plan.Work {
		return it.consult(ctx, status)
	}
	if it.Kind != plan.Work {
		return "", it.judgeReadOnly(ctx, status)
	}
	if paths, why := it.stranded(); len(paths) > 0 {
		return it.red(role.Stranded(paths), why)
	}
	if objection, err := it.check(ctx, role.RedChecks); objection != "" || err != nil {
		return objection, err
	}
	closing, objection, err := it.assess(ctx, status)
	if objection != "" || err != nil {
		return objection, err
	}
	return it.land(ctx, closing)
}

func (it *item) save(change func(*journal.Progress)) {
	_ = it.run.save(func(*journal.State) { change(it.progress) }) // A failure has halted the run.
}

func (it *item) update(change func(*journal.Progress)) {
	it.run.update(func(*journal.State) { change(it.progress) })
}

func (it *item) record(e journal.Event) { it.run.recordFor(it, e) }

// recordFor records an event about an item, or about the run if it is nil.
func (r *Run) recordFor(it *item, e journal.Event) {
	if it != nil {
		e = it.about(e)
	}
	r.record(e)
}

func (it *item) about(e journal.Event) journal.Event {
	it.update(func(p *journal.Progress) { e = p.About(it.ID, e) })
	return e
}

func (it *item) warn(format string, args ...any) {
	it.record(journal.Event{Name: journal.Warning, Text: fmt.Sprintf(format, args...)})
}

// enter says what the item is doing now.
func (it *item) enter(phase journal.Phase) {
	if it.progress.Phase != phase {
		it.update(func(p *journal.Progress) { p.Phase = phase })
		it.record(journal.Event{Name: journal.PhaseChange, Phase: phase})
	}
}

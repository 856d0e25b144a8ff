package changes

import (
	"fmt"
	"slices"

	"leopold/internal/brief"
	"leopold/internal/disk"
	"leopold/internal/journal"
	"leopold/internal/journal/event"
	"leopold/internal/plan"
	"leopold/internal/project"
)

// reopen opens the items' boxes in PLAN.md, and in the run's own record of its ticks.
func (r *Records) reopen(boxes *plan.Plan, items []Item) error {
	ran := map[plan.ID]bool{}
	for _, f := range r.ledger {
		ran[f.ID] = true
	}

	// An item that has been reworded has a new id. It is known by its number, unless the item there has run too.
	reopened := func(p *plan.Plan) []byte {
		var ids []plan.ID
		for _, item := range items {
			if p.Item(item.ID) != nil {
				ids = append(ids, item.ID)
			} else if reworded := p.Numbered(item.Number); reworded != nil && !ran[reworded.ID] {
				ids = append(ids, reworded.ID)
			}
		}
		return p.Reopen(ids...).Source()
	}

	path := r.project.Path(project.Plan)
	if err := disk.Replace(path, reopened(boxes), 0o644); err != nil {
		return fmt.Errorf("reopen the items: %w", err)
	}
	if kept := journal.KeptPlan(r.project); kept != nil {
		return r.journal.KeepPlan(reopened(plan.Parse(path, kept)))
	}
	return nil
}

// forget takes the items out of the state, the decisions that stand, and the ledger.
// The first item goes last, so that after a crash the same command still finds it.
func (r *Records) forget(done Undone) error {
	if err := r.forgetInState(done.Items); err != nil {
		return fmt.Errorf("take the items out of the run's state: %w", err)
	}

	if err := r.retractDecisions(done.Items); err != nil {
		return err
	}

	for _, item := range slices.Backward(done.Items) {
		undone := event.ItemUndone(item.ID, item.Number, item.Title, done.ReverseCommand)
		if r.state != nil {
			undone.Run = r.state.Run
		}
		if f := item.finished; f != nil {
			f.Undone = true
			if err := r.journal.AddToLedger(*f); err != nil {
				return fmt.Errorf("record that %s is undone: %w", item, err)
			}
		}
		if _, err := r.journal.Record(undone); err != nil {
			return fmt.Errorf("record that %s is undone: %w", item, err)
		}
	}
	return nil
}

func (r *Records) forgetInState(items []Item) error {
	if r.state == nil {
		return nil
	}
	// The state that is shown is masked, so it is not the one to save.
	state, err := r.journal.ReadState()
	if err != nil {
		return err
	}

	for _, item := range items {
		delete(state.Items, item.ID)
		state.Flow.Forget(item.ID)
	}
	state.Audit = nil
	// A check that this work had turned green may be red again, so the next run looks afresh.
	// But beside unfinished work, that would excuse whatever the work has broken.
	if !holdsUncheckedWork(state) {
		state.Baseline = nil
		state.BaselineTree = ""
	}

	snapshot, err := state.Snapshot()
	if err != nil {
		return err
	}
	return r.journal.Save(snapshot)
}

// holdsUncheckedWork reports whether the checkout may have a change of the run's that has not passed the checks.
func holdsUncheckedWork(state *journal.State) bool {
	for _, progress := range state.Items {
		// Paused is empty if the run was killed, and then anything may have changed.
		if progress.UsesCheckout() && progress.Paused != progress.Start.Tree {
			return true
		}
	}
	return state.Unproven
}

// retractDecisions logs, for each item that has answers or decisions, that they no longer stand.
func (r *Records) retractDecisions(items []Item) error {
	decisions, err := brief.ReadDecisions(r.project)
	if err != nil {
		return err
	}

	for _, item := range items {
		if !slices.ContainsFunc(decisions, func(d brief.Decision) bool { return d.Item == item.ID }) {
			continue
		}
		if _, err := brief.AppendDecision(r.project, brief.Retraction(item.ID, item.Title)); err != nil {
			return fmt.Errorf("take back the decisions on %s: %w", item, err)
		}
	}
	return nil
}

package changes

import (
	"slices"

	"leopold/internal/disk"
	"leopold/internal/journal"
	"leopold/internal/plan"
	"leopold/internal/project"
)

// reopen opens the items' boxes in PLAN.md, and in the run's own record of its ticks.
func (r *Records) reopen(boxes *plan.Plan, items []Item) error {
	ran := map[plan.ID]bool{}
	for _, f := range r.ledger {
		ran[f.ID] = true
	}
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
		return err
	}
	if kept := r.journal.KeptPlan(); kept != nil {
		return r.journal.KeepPlan(reopened(plan.Parse(path, kept)))
	}
	return nil
}

// forget takes the items out of the state and the ledger. The first goes last, so that after a crash the same command works.
func (r *Records) forget(done Undone) error {
	if r.state != nil {
		for _, item := range done.Items {
			delete(r.state.Items, item.ID)
			r.state.Flow.Forget(item.ID)
		}
		// A check that this work had turned green may be red again, so the next run looks afresh.
		r.state.Baseline = nil
		if err := r.journal.Save(r.state); err != nil {
			return err
		}
	}
	for _, item := range slices.Backward(done.Items) {
		event := journal.Event{Name: journal.ItemUndone, Index: item.Number, Item: item.Title, ID: item.ID, Text: done.Comeback}
		if r.state != nil {
			event.Run = r.state.Run
		}
		if f := item.finished; f != nil {
			f.Undone = true
			if err := r.journal.Enter(*f); err != nil {
				return err
			}
		}
		if _, err := r.journal.Record(event); err != nil {
			return err
		}
	}
	return nil
}

package conduct

import (
	"bytes"
	"context"
	"errors"
	"fmt"

	"leopold/internal/disk"
	"leopold/internal/journal"
	"leopold/internal/plan"
)

// refreshPlan takes in the person's edits to PLAN.md.
func (r *Run) refreshPlan() {
	r.mu.Lock()
	defer r.mu.Unlock()
	_ = r.revisePlan(unchanged) // A failure has halted the run.
}

// revisePlan reads PLAN.md again, applies a change, and writes back only if the marks differ. The caller holds r.mu.
func (r *Run) revisePlan(change func(*plan.Plan) *plan.Plan) error {
	source, next := r.followFile()
	if next = change(next); next != r.plan {
		if err := r.must(r.Store.KeepPlan(next.Source())); err != nil {
			return err
		}
		r.adopt(next)
	}
	marked := next.Source()
	if r.planTrouble != "" {
		// The file is the person's to mend, but its ticks are still Leopold's.
		marked = next.ApplyTicks(source)
	}
	if bytes.Equal(source, marked) {
		return nil
	}
	if err := r.Store.WritePlan(source, marked); !errors.Is(err, disk.ErrChanged) {
		return r.must(err)
	}
	return r.revisePlan(unchanged)
}

// followFile returns the bytes of PLAN.md, if it can be read, and the plan that is now in force.
func (r *Run) followFile() ([]byte, *plan.Plan) {
	next, edits := r.plan, plan.Edits{}
	source, err := r.Store.ReadPlan()
	if err == nil {
		next, edits, err = r.plan.Follow(source)
	}
	if err == nil {
		r.planTrouble = ""
		r.reportEdits(edits)
	} else if err.Error() != r.planTrouble {
		r.planTrouble = err.Error()
		r.warn("The last good plan stays in force: " + r.planTrouble)
	}
	return source, next
}

func unchanged(p *plan.Plan) *plan.Plan { return p }

func (r *Run) adopt(next *plan.Plan) {
	r.plan, r.State.Bindings = next, next.Bindings()
	for id, progress := range r.State.Items {
		if item := next.Item(id); item != nil {
			progress.Number = item.Number
		}
	}
}

func (r *Run) reportEdits(edits plan.Edits) {
	for _, item := range edits.Forged {
		r.warn(fmt.Sprintf("Item %d was ticked in PLAN.md, but not by Leopold, so the tick was taken out. To skip an item, delete it or mark it [-].", item.Number))
	}
	for _, item := range edits.Restored {
		r.warn(fmt.Sprintf("Item %d is done, so its tick was put back in PLAN.md. To reopen an item, use `leopold undo`.", item.Number))
	}
	for _, item := range edits.Removed {
		if !item.Done {
			r.record(journal.Event{Name: journal.ItemLeft, Index: item.Number, Item: item.Title, ID: item.ID})
		}
	}
}

// abandonLeavers puts away the items that left the plan after they began, once they are no longer running.
func (r *Run) abandonLeavers(ctx context.Context) error {
	var left []plan.ID
	r.update(func(s *journal.State) {
		for id := range s.Items {
			if r.plan.Item(id) == nil && r.running[id] == nil {
				left = append(left, id)
			}
		}
	})
	for _, id := range left {
		if err := r.abandon(ctx, id); err != nil {
			return err
		}
	}
	return nil
}

// abandon forgets an item that will not be finished, and none of its work.
func (r *Run) abandon(ctx context.Context, id plan.ID) error {
	var progress journal.Progress
	r.update(func(s *journal.State) { progress = *s.Items[id] })
	where, err := r.shelve(ctx, id, &progress)
	if err != nil {
		return err
	}
	if progress.Attempts > 0 {
		r.record(progress.About(id, journal.Event{Name: journal.ItemIncomplete, Outcome: journal.Left, Text: "It is no longer being done as it was begun. " + where}))
	}
	return r.save(func(s *journal.State) {
		delete(s.Items, id)
		delete(r.parked, id)
	})
}

// shelve saves what an item did in its lane, which is about to be given up, and says where its work is.
func (r *Run) shelve(ctx context.Context, id plan.ID, progress *journal.Progress) (string, error) {
	if progress.Start.Tree == "" {
		return "", nil
	}
	if progress.Lane == 0 {
		return "What it changed stays in the checkout.", nil
	}
	tree := progress.Reset
	if tree == "" {
		lane, _, err := r.Repo.Lane(ctx, progress.Lane, progress.Latest)
		if err != nil {
			return "", err
		}
		now, err := lane.Checkpoint(ctx)
		if err != nil {
			return "", err
		}
		tree = now.Tree
	}
	if tree == progress.Start.Tree {
		return "", nil
	}
	path, err := r.Repo.Shelve(ctx, fmt.Sprintf("item-%d-%s-%.8s", progress.Number, id, tree), progress.Start.Tree, tree)
	if err != nil {
		return "", err
	}
	r.record(progress.About(id, journal.Event{Name: journal.Warning, Text: "Its work did not land. It is saved as a patch for `git apply`: " + path}))
	return "Its work is in " + path + ".", nil
}

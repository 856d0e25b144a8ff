package conduct

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"leopold/internal/journal"
	"leopold/internal/workspace"
)

// takeWorkspace puts the item where its work is, or where it is to begin, and checkpoints that.
func (it *item) takeWorkspace(ctx context.Context) (err error) {
	r, p := it.run, it.progress
	it.space = r.Repo.Checkout()
	if p.Lane > 0 {
		err = it.takeLane(ctx)
	} else if it.now, err = it.space.CheckpointSince(ctx, p.Start.Tree); err == nil {
		err = it.setAsideOthersEdits(ctx)
	}
	if err != nil {
		return err
	}
	return r.save(func(s *journal.State) {
		if p.Start.Tree == "" {
			p.Start, p.Excused = it.now, commandsOf(having(s.Baseline, journal.StillRed))
		}
		for _, other := range s.Items {
			if p.Lane == 0 && other.UsesCheckout() && other.Paused == "" {
				other.Paused = it.now.Tree
			}
		}
		if p.Attempt.From == "" {
			p.Attempt.From = it.now.Tree
		}
		p.Dir, p.Latest, p.Paused = it.space.Dir(), it.now.Tree, ""
	})
}

// setAsideOthersEdits keeps what was changed in the checkout while the item was paused out of the item's own change.
func (it *item) setAsideOthersEdits(ctx context.Context) error {
	p := it.progress
	if p.Paused == "" {
		return nil
	}
	merged, err := it.run.Repo.Merge(ctx, p.Paused, p.Start.Tree, it.now.Tree)
	if err != nil {
		return err
	}
	if len(merged.Conflicts) > 0 {
		it.warn("Edits made while the item was paused overlap its own, so all of them count as part of it: %s", strings.Join(merged.Conflicts, ", "))
		return nil
	}
	it.update(func(p *journal.Progress) { p.Start.Tree, p.Paused = merged.Tree, "" })
	return nil
}

func (it *item) takeLane(ctx context.Context) (err error) {
	r, p := it.run, it.progress
	if p.Start.Tree == "" {
		base, err := it.startingTree(ctx)
		if err != nil {
			return err
		}
		return it.setLane(ctx, base, base)
	}
	if p.Reset != "" {
		return it.setLane(ctx, p.Start.Tree, p.Reset)
	}
	lane, fresh, err := r.Repo.Lane(ctx, p.Lane, p.Latest)
	if err != nil {
		return err
	}
	if fresh {
		// The lane was deleted, and the last checkpoint brings it back.
		return it.setLane(ctx, p.Start.Tree, p.Latest)
	}
	it.space = lane
	it.now, err = lane.Checkpoint(ctx)
	return err
}

// setLane makes the item's lane hold tree, of which what differs from base is the item's own change.
func (it *item) setLane(ctx context.Context, base, tree workspace.Tree) (err error) {
	r, p := it.run, it.progress
	if err := r.save(func(s *journal.State) {
		// A check that has gone green in the checkout must stay green on top of it.
		red := commandsOf(having(s.Baseline, journal.StillRed))
		if p.Start.Tree != "" {
			red = slices.DeleteFunc(red, func(command string) bool { return !slices.Contains(p.Excused, command) })
		}
		p.Start.Tree, p.Reset, p.Latest, p.Excused = base, tree, tree, red
	}); err != nil {
		return err
	}
	lane, err := r.openLane(ctx, it, p.Lane, base, tree)
	if err != nil {
		return err
	}
	it.space = lane
	if it.now, err = lane.Checkpoint(ctx); err != nil {
		return err
	}
	return r.save(func(*journal.State) { p.Reset, p.Start.Omitted = "", it.now.Omitted })
}

// openLane returns a lane that holds tree on top of base, and that setup has run in.
func (r *Run) openLane(ctx context.Context, it *item, number int, base, tree workspace.Tree) (Workspace, error) {
	lane, fresh, err := r.Repo.Lane(ctx, number, tree)
	if err == nil {
		err = lane.Reset(ctx, base, tree)
	}
	if err != nil || !fresh {
		return lane, err
	}
	if setup := r.settings.Setup; setup != "" {
		exit, err := r.shell(ctx, it, lane, setup)
		if err != nil {
			return nil, err
		}
		if exit.Code != 0 {
			return nil, fmt.Errorf("the setup command `%s` exited with status %d in a new lane; fix it in .leopold/GUARDRAILS.md:\n%s", setup, exit.Code, exit.Output)
		}
		// What setup changed in files that are not ignored is no item's work.
		if err := lane.Reset(ctx, base, tree); err != nil {
			return nil, err
		}
	}
	return lane, lane.MarkReady()
}

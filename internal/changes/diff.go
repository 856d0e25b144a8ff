package changes

import (
	"context"
	"fmt"
	"io"

	"leopold/internal/custody"
	"leopold/internal/plan"
	"leopold/internal/workspace"
)

// A Change is what one item did.
type Change struct {
	Item Item
	// From and To are equal if no file in a checkpoint changed.
	From, To workspace.Tree
	// Omitted names what the item changed that no checkpoint holds.
	Omitted []string
}

// Change returns item n's change. With n = 0 that is the item in flight in the caller's
// checkout or lane, or else the one that finished last.
func (r *Records) Change(ctx context.Context, n int) (Change, error) {
	item, err := r.choose(n)
	if err != nil {
		return Change{}, err
	}
	return r.changeOf(ctx, item)
}

// Diff returns the change of the item with an id, with about limit bytes of its patch. It is empty if there is none.
func (r *Records) Diff(ctx context.Context, id plan.ID, limit int) (workspace.Diff, error) {
	item, found := r.latest(func(it Item) bool { return it.ID == id })
	if !found {
		return workspace.Diff{}, nil
	}
	change, err := r.changeOf(ctx, item)
	if err != nil {
		return workspace.Diff{}, err
	}
	return r.repo.Diff(ctx, change.From, change.To, limit)
}

func (r *Records) changeOf(ctx context.Context, item Item) (_ Change, err error) {
	if f := item.finished; f != nil {
		if f.Before != f.After {
			err = r.requireTrees(ctx, item, f.Before, f.After)
		}
		return Change{Item: item, From: f.Before, To: f.After, Omitted: f.Omitted}, err
	}

	start := item.progress.Start
	if err := r.requireTrees(ctx, item, start.Tree); err != nil {
		return Change{}, err
	}

	// What has changed on the disk since the run was paused is the person's work, and not the item's.
	w := r.workspaceOf(item)
	if w == nil || item.progress.Paused != "" && !r.state.Live() {
		return Change{Item: item, From: start.Tree, To: lastSeen(item)}, nil
	}
	now, err := w.TemporaryCheckpoint(ctx, start.Tree)
	if err != nil {
		return Change{}, fmt.Errorf("read the work of %s: %w", item, err)
	}
	start, err = r.startOf(ctx, item, now)
	return Change{Item: item, From: start.Tree, To: now.Tree, Omitted: workspace.OmittedChanges(start, now)}, err
}

// startOf returns what the change of an item in flight is measured from, given how its files are now.
// In the checkout that has all that the person has changed since it began.
func (r *Records) startOf(ctx context.Context, item Item, now workspace.Checkpoint) (workspace.Checkpoint, error) {
	if item.progress.Lane > 0 {
		return item.progress.Start, nil
	}
	return custody.StartOf(ctx, r.project, r.repo, item.key(), item.progress, now)
}

func (r *Records) choose(n int) (Item, error) {
	if n != 0 {
		return r.numbered(n)
	}
	if item, ok := r.latest(func(it Item) bool { return it.Finished() || r.isHere(it) }); ok {
		return item, nil
	}

	if others := r.inFlight(); len(others) > 0 {
		return Item{}, refusef("no item has finished yet; name one that is in a lane, as in `leopold diff %d`",
			others[0].Number)
	}
	return Item{}, refusef("no run has worked on an item yet; start one with `leopold run`")
}

// workspaceOf returns where an item is in flight, or nil if its lane is gone.
func (r *Records) workspaceOf(item Item) *workspace.Workspace {
	for _, w := range append(r.repo.Lanes(), r.repo.Checkout()) {
		if w.Lane() == item.progress.Lane {
			return w
		}
	}
	return nil
}

// WritePatch writes a change in the form that p asks for. p's paths are as the caller typed them.
func (r *Records) WritePatch(ctx context.Context, w io.Writer, c Change, p workspace.Patch) (err error) {
	if p.Paths, err = r.fromTop(p.Paths); err != nil || c.From == c.To {
		return err
	}
	p.From = c.From
	p.To = c.To
	return r.repo.WritePatch(ctx, w, p)
}

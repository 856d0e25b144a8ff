package changes

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"leopold/internal/plan"
	"leopold/internal/project"
	"leopold/internal/text"
	"leopold/internal/workspace"
)

// Undone is what Undo did.
type Undone struct {
	// Items were taken back and are open again, in the order in which they ran.
	Items []Item
	Files []string
	// ReverseCommand is the command that brings the files back, if any changed.
	ReverseCommand string
	// Notes say what was not taken back, and why.
	Notes []string
	// Installs say how to install each lock file that has changed. Install does that.
	Installs []string
}

// Undo takes back and reopens item n and every item that came after it. What the person has changed since stays.
func Undo(ctx context.Context, p project.Project, n int) (Undone, error) {
	return undoSome(ctx, p, n, func(fromN []Item) []Item { return fromN })
}

// UndoOnly takes back and reopens item n alone. If later work is in the way, it refuses and names the file.
func UndoOnly(ctx context.Context, p project.Project, n int) (Undone, error) {
	return undoSome(ctx, p, n, func(fromN []Item) []Item { return fromN[:1] })
}

// undoSome takes back those that choose returns of item n and the items after it. They begin with item n.
func undoSome(ctx context.Context, p project.Project, n int, choose func([]Item) []Item) (done Undone, err error) {
	err = withRunLock(ctx, p, p.Root, func(r *Records) error {
		fromN, err := r.itemsFrom(n)
		if err != nil {
			return err
		}

		items := choose(fromN)
		done, err = r.undo(ctx, items, fromN[len(items):])
		return err
	})
	return done, err
}

// undo takes back items, and leaves the later ones that are staying.
func (r *Records) undo(ctx context.Context, items, staying []Item) (Undone, error) {
	steps := stepsBack(items)
	for _, s := range steps {
		if err := r.requireTrees(ctx, s.item, s.from, s.to); err != nil {
			return Undone{}, err
		}
	}
	boxes, err := plan.Read(r.project.Path(project.Plan))
	if err != nil {
		return Undone{}, Refusal{err}
	}

	done := Undone{Items: items, Notes: r.notes}
	now, undone, err := r.takeBack(ctx, steps, &done)
	if blocked, ok := errors.AsType[*blockedError](err); ok {
		return Undone{}, r.explainBlocked(ctx, blocked, staying)
	}
	if err != nil {
		return Undone{}, err
	}
	if err := r.reopen(boxes, items); err != nil {
		// The boxes are still ticked, so the work must come back.
		_, back := r.here.ApplyTo(ctx, undone, now, within(done.Files))
		return Undone{}, errors.Join(err, back)
	}

	r.takeBackExtras(ctx, undone, &done)
	broughtBack := r.undoIgnored(&done)
	r.oweInstalls(broughtBack, &done)
	if err := r.unstage(ctx, done); err != nil {
		done.Notes = append(done.Notes, fmt.Sprintf("The index may still hold some of the work: %v", err))
	}
	r.recordReversal(ctx, now, undone, &done)
	noteDependents(boxes, staying, &done)
	return done, r.forget(done)
}

// itemsFrom returns item n and the items whose changes reached the checkout after its own.
func (r *Records) itemsFrom(n int) ([]Item, error) {
	first, err := r.numbered(n)
	if err != nil {
		return nil, err
	}

	var items []Item
	for i := range r.ledger {
		if f := &r.ledger[i]; f == first.finished || items != nil {
			items = append(items, finishedItem(f))
		}
	}
	for _, item := range r.inFlight() {
		if item.progress.Closing != nil {
			return nil, refusef("%s was being ticked when the run ended; let `leopold run` complete that first", item)
		}
		isLater := first.Finished() && !item.progress.Began.Before(first.finished.Began)
		if item.progress == first.progress || isLater && item.progress.Lane == 0 {
			items = append(items, item)
		}
	}

	items[0].Number = first.Number
	return items, nil
}

// A step takes back the change of an item, and of any that followed it with nothing between them.
type step struct {
	item     Item
	from, to workspace.Tree
}

// stepBack returns the step for one item. Its trees are equal if the item has changed nothing in the checkout.
func stepBack(item Item) step {
	if f := item.finished; f != nil {
		return step{item: item, from: f.After, to: f.Before}
	}
	if item.progress.Lane == 0 {
		return step{item: item, from: lastSeen(item), to: item.progress.Start.Tree}
	}
	return step{item: item}
}

// stepsBack returns the steps that take back items, the last first.
func stepsBack(items []Item) []step {
	var steps []step
	for _, item := range slices.Backward(items) {
		s := stepBack(item)
		switch last := len(steps) - 1; {
		case s.from == s.to:
		case last >= 0 && steps[last].to == s.from:
			steps[last].item = item
			steps[last].to = s.to
		default:
			steps = append(steps, s)
		}
	}
	return steps
}

// lastSeen returns the last tree that is known to be an unfinished item's work, and not the person's.
func lastSeen(item Item) workspace.Tree {
	return cmp.Or(item.progress.Paused, item.progress.Latest, item.progress.Start.Tree)
}

// takeBack reverses steps in the checkout, all of them or none, and returns its trees before and after.
func (r *Records) takeBack(ctx context.Context, steps []step, done *Undone) (now, undone workspace.Tree, err error) {
	var lastWork workspace.Tree
	if len(steps) > 0 {
		lastWork = steps[0].from
	}
	saved, err := r.here.CheckpointSince(ctx, lastWork)
	if err != nil {
		return "", "", err
	}
	now = saved.Tree

	if undone, err = r.reverse(ctx, now, steps); err != nil {
		return "", "", err
	}
	omitted, err := r.noteWhatStays(ctx, now, done)
	if err != nil {
		return "", "", err
	}
	if undone, err = r.repo.Graft(ctx, undone, now, within(omitted)); err != nil {
		return "", "", err
	}

	done.Files, err = r.here.ApplyTo(ctx, now, undone, within([]string{"."}))
	if err != nil || len(done.Files) == 0 {
		return now, undone, refuseIfInTheWay(err)
	}

	// Unlike undone, this tree has the ignored files that ApplyTo kept, and it outlives git gc.
	left, err := r.here.CheckpointSince(ctx, now)
	done.ReverseCommand = r.here.ApplyCommand(left.Tree, now)
	return now, undone, err
}

// reverse returns tree with the steps taken back, or a blockedError.
func (r *Records) reverse(ctx context.Context, tree workspace.Tree, steps []step) (workspace.Tree, error) {
	for _, s := range steps {
		merged, err := r.repo.Merge(ctx, s.from, tree, s.to)
		if err != nil {
			return "", fmt.Errorf("take back %s: %w", s.item, err)
		}
		if len(merged.Conflicts) > 0 {
			return "", &blockedError{item: s.item, files: merged.Conflicts}
		}
		tree = merged.Tree
	}
	return tree, nil
}

// noteWhatStays adds the notes to done, and returns the paths that no checkpoint holds.
func (r *Records) noteWhatStays(ctx context.Context, now workspace.Tree, done *Undone) (omitted []string, err error) {
	note := func(format string, args ...any) { done.Notes = append(done.Notes, fmt.Sprintf(format, args...)) }

	for _, item := range done.Items {
		switch f := item.finished; {
		case f != nil:
			omitted = append(omitted, f.Omitted...)
			if len(f.Shared) > 0 {
				note("Your own edits to %s overlapped those of item %d, and went with them.",
					text.Names(f.Shared), item.Number)
			}
		case item.progress.Lane != 0:
			start := item.progress.Start.Tree
			if last := lastSeen(item); last != start {
				note("The work of item %d never left its lane. To get it:\n  %s",
					item.Number, r.here.ApplyCommand(start, last))
			}
		case item.progress.Paused == "":
			unclear, err := r.repo.Changed(ctx, lastSeen(item), now)
			if err != nil {
				return nil, err
			}
			if len(unclear) > 0 {
				note("The run was killed during item %d. "+
					"These changed after its last checkpoint, may be your work, and stay: %s.",
					item.Number, text.Names(unclear))
			}
		}
	}
	return omitted, nil
}

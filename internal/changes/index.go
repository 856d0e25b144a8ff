package changes

import (
	"context"
	"fmt"
	"slices"
	"time"

	"leopold/internal/journal"
	"leopold/internal/text"
	"leopold/internal/workspace"
)

// An indexPlan carries what the person has staged over to a new HEAD.
type indexPlan struct {
	// staged is the index as it is, and kept the part of it that is worth keeping.
	staged, kept workspace.Tree
	// base is kept without the person's own edits: the old HEAD, with as much of the items' work as is staged.
	base workspace.Tree
}

// planIndex refuses, before any commit is made, if the staged edits will not fit on the last of drafts.
func (r *Records) planIndex(ctx context.Context, head, now workspace.Tree, drafts []draft) (indexPlan, error) {
	staged, err := r.repo.History().Staged(ctx)
	if err != nil {
		return indexPlan{}, err
	}
	p := indexPlan{staged: staged, kept: staged, base: head}
	if staged == head {
		return p, nil
	}

	var items []Item
	for _, d := range drafts {
		if len(d.files) > 0 && !d.isMine() {
			items = append(items, d.Item)
		}
	}
	if p.kept, err = r.withoutHalfwayWork(ctx, staged, head, items); err != nil {
		return p, fmt.Errorf("find what the workers staged: %w", err)
	}
	if p.base, err = r.stagedWork(ctx, p.kept, head, now, drafts); err != nil {
		return p, fmt.Errorf("find how much of the items' work is staged: %w", err)
	}

	_, err = p.onto(ctx, r.repo, drafts[len(drafts)-1].tree)
	return p, err
}

// stagedWork returns head with as much of the drafts' work as is in staged.
func (r *Records) stagedWork(
	ctx context.Context, staged, head, now workspace.Tree, drafts []draft,
) (workspace.Tree, error) {
	stagedFiles, err := r.repo.Changed(ctx, head, staged)
	if err != nil {
		return "", err
	}
	written, err := r.repo.History().WrittenAt(ctx, stagedFiles)
	if err != nil {
		return "", err
	}
	isStaged := workspace.OneOf(stagedFiles)

	// A staged file holds the work of all items up to a checkpoint if it is just as it was there,
	// or if it was written later. For such files, work takes the version that is to be committed.
	work := head
	withStaged := r.repo.CompareWith(staged)
	addWorkUpTo := func(checkpoint, committed workspace.Tree, at time.Time) (err error) {
		if _, err := withStaged.MoveTo(ctx, checkpoint); err != nil {
			return err
		}
		holdsWork := func(file string) bool { return !withStaged.Differs(file) || written[file].After(at) }
		work, err = r.repo.Graft(ctx, work, committed, holdsWork)
		return err
	}

	for _, d := range drafts {
		switch f := d.Item.finished; {
		case !slices.ContainsFunc(d.files, isStaged):
		case d.isMine():
			err = addWorkUpTo(d.tree, d.tree, time.Now())
		default:
			err = addWorkUpTo(f.After, d.tree, f.Ended)
		}
		if err != nil {
			return "", err
		}
	}
	if err := addWorkUpTo(now, drafts[len(drafts)-1].tree, time.Now()); err != nil {
		return "", err
	}

	// A file with nothing staged follows HEAD, even if it happens to be as some item left it.
	return r.repo.Graft(ctx, head, work, isStaged)
}

// onto returns what the index should hold once HEAD has this tree.
func (p indexPlan) onto(ctx context.Context, repo *workspace.Repo, head workspace.Tree) (workspace.Tree, error) {
	merged, err := repo.Merge(ctx, p.base, p.kept, head)
	if err == nil && len(merged.Conflicts) > 0 {
		err = refusef("your staged edits to %s cannot be told apart from the items' changes; unstage them first",
			text.Names(merged.Conflicts))
	}
	return merged.Tree, err
}

// moveTo writes the index for a new HEAD.
func (p indexPlan) moveTo(ctx context.Context, repo *workspace.Repo, head workspace.Tree) error {
	tree, err := p.onto(ctx, repo, head)
	if err != nil {
		return err
	}
	return repo.History().Stage(ctx, p.staged, tree)
}

// withoutHalfwayWork returns staged without what a worker staged and then went on changing, as after git mv.
func (r *Records) withoutHalfwayWork(
	ctx context.Context, staged, head workspace.Tree, items []Item,
) (workspace.Tree, error) {
	stagedFiles, err := r.repo.Changed(ctx, head, staged)
	if err != nil {
		return "", err
	}
	written, err := r.repo.History().WrittenAt(ctx, stagedFiles)
	if err != nil {
		return "", err
	}

	var halfway []string
	withStaged := r.repo.CompareWith(staged)
	for _, item := range items {
		if f := item.finished; f != nil && f.Before != f.After {
			files, err := r.halfwayWork(ctx, withStaged, written, f)
			if err != nil {
				return "", err
			}
			halfway = append(halfway, files...)
		}
	}
	return r.repo.Graft(ctx, staged, head, workspace.OneOf(halfway))
}

// halfwayWork returns the files whose staged version was written during one item, and is neither
// as the item found it nor as it left it. written has the time of each staged file.
func (r *Records) halfwayWork(
	ctx context.Context, withStaged *workspace.Comparison, written map[string]time.Time, f *journal.Finished,
) ([]string, error) {
	diff, err := r.repo.Diff(ctx, f.Before, f.After, 0)
	if err != nil {
		return nil, err
	}

	var files []string
	for _, change := range diff.Files {
		// A moved file may keep its time, but under a new name it can only be the item's.
		isNew := change.Status == workspace.Added || change.Status == workspace.Renamed
		if at, ok := written[change.Path]; ok && !at.After(f.Ended) && (isNew || !at.Before(f.Began)) {
			files = append(files, change.Path)
		}
	}

	for _, end := range []workspace.Tree{f.Before, f.After} {
		if len(files) == 0 {
			break
		}
		if _, err := withStaged.MoveTo(ctx, end); err != nil {
			return nil, err
		}
		files = slices.DeleteFunc(files, func(file string) bool { return !withStaged.Differs(file) })
	}
	return files, nil
}

// unstage takes the items back in the index too, where a worker or the person has staged their work.
func (r *Records) unstage(ctx context.Context, done Undone) error {
	history := r.repo.History()
	head, err := history.Head(ctx)
	if err != nil {
		return err
	}
	staged, err := history.Staged(ctx)
	if err != nil || staged == head.Tree {
		return err
	}

	undone, err := r.withoutHalfwayWork(ctx, staged, head.Tree, done.Items)
	if err != nil {
		return err
	}
	stagedFiles, err := r.repo.Changed(ctx, head.Tree, undone)
	if err != nil {
		return err
	}
	isStaged := workspace.OneOf(stagedFiles)

	for _, item := range slices.Backward(done.Items) {
		s := stepBack(item)
		merged, err := r.repo.Merge(ctx, s.from, undone, s.to)
		if err != nil {
			return err
		}

		// A file that does not merge was staged before this item's change.
		collides := workspace.OneOf(merged.Conflicts)
		holdsWork := func(file string) bool { return isStaged(file) && !collides(file) }
		if undone, err = r.repo.Graft(ctx, undone, merged.Tree, holdsWork); err != nil {
			return err
		}
	}
	return history.Stage(ctx, staged, undone)
}

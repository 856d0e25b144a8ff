package recovery

import (
	"context"
	"slices"

	"leopold/internal/workspace"
)

// settled finds the changes that need no commit, because a worker or the person has committed or
// discarded them. It maps a file to the number of drafts whose changes to it are settled.
//
// The sign is that the file was as in HEAD at some later checkpoint. That is also so when one item
// adds a file and another deletes it, which is history worth having; so the sign counts only once
// some file shows that HEAD or the checkout changed from outside the items.
func (r *Records) settled(ctx context.Context, head, now workspace.Tree, drafts []draft) (map[string]int, error) {
	t := trail{repo: r.repo, head: head, files: map[string]*track{}, settled: map[string]int{}}
	for i, d := range drafts {
		if len(d.files) == 0 {
			continue
		}
		unlike, err := t.visit(ctx, d.Item.finished.Before, i, true)
		if err != nil {
			return nil, err
		}
		for _, file := range d.files {
			if t.files[file] == nil {
				t.files[file] = &track{unlike: unlike(file), beganUnlike: unlike(file)}
			}
		}
		if _, err := t.visit(ctx, d.Item.finished.After, i+1, false); err != nil {
			return nil, err
		}
	}
	if _, err := t.visit(ctx, now, len(drafts), true); err != nil || !t.fromOutside {
		return nil, err
	}
	return t.settled, nil
}

// discarded returns the files that have lost all of the drafts' changes yet are unlike HEAD's, for the person's own edits.
// The sign is that taking the drafts back would leave them as they are.
func (r *Records) discarded(ctx context.Context, now workspace.Tree, drafts []draft) ([]string, error) {
	drafts = slices.DeleteFunc(slices.Clone(drafts), func(d draft) bool { return len(d.files) == 0 })
	if len(drafts) == 0 {
		return nil, nil
	}
	first, last := drafts[0].Item.finished.Before, drafts[len(drafts)-1].Item.finished.After
	if now == last {
		return nil, nil
	}
	undone, err := r.repo.Merge(ctx, last, now, first)
	if err != nil {
		return nil, err
	}
	untouched, err := r.alike(ctx, first, last)
	if err != nil {
		return nil, err
	}
	stays, err := r.alike(ctx, now, undone.Tree)
	if err != nil {
		return nil, err
	}
	collides := oneOf(undone.Conflicts)
	return r.repo.Files(ctx, now, func(file string) bool { return !untouched(file) && stays(file) && !collides(file) })
}

// A trail follows the files that items changed through the checkpoints, in order.
type trail struct {
	repo        *workspace.Repo
	head        workspace.Tree
	files       map[string]*track
	settled     map[string]int
	fromOutside bool
}

// A track says whether a file was unlike HEAD's: at the last checkpoint, and before any item changed it.
type track struct{ unlike, beganUnlike bool }

// visit moves on to a checkpoint that follows so many drafts, and returns a test for its files that are unlike HEAD's.
// between says that no item made the step to it.
func (t *trail) visit(ctx context.Context, tree workspace.Tree, drafts int, between bool) (func(file string) bool, error) {
	changed, err := t.repo.Changed(ctx, t.head, tree)
	unlike := oneOf(changed)
	for file, seen := range t.files {
		if !unlike(file) {
			t.settled[file] = drafts
			t.fromOutside = t.fromOutside || seen.beganUnlike || between && seen.unlike
		}
		seen.unlike = unlike(file)
	}
	return unlike, err
}

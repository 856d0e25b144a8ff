package changes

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
	t := trail{comparison: r.repo.CompareWith(head), all: len(drafts), beganUnlike: map[string]bool{}, settled: map[string]int{}}
	for i, d := range drafts {
		if len(d.files) == 0 {
			continue
		}
		if err := t.visit(ctx, d.Item.finished.Before, i, true); err != nil {
			return nil, err
		}
		for _, file := range d.files {
			if _, followed := t.beganUnlike[file]; !followed {
				t.beganUnlike[file] = t.comparison.Differs(file)
			}
		}
		if err := t.visit(ctx, d.Item.finished.After, i+1, false); err != nil {
			return nil, err
		}
	}
	if err := t.visit(ctx, now, len(drafts), true); err != nil || !t.fromOutside {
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
	// comparison compares the latest checkpoint with HEAD. That checkpoint follows passed of all the drafts.
	comparison  *workspace.Comparison
	passed, all int
	// beganUnlike has each file that is followed, and whether it was unlike HEAD's before any item changed it.
	beganUnlike map[string]bool
	settled     map[string]int
	fromOutside bool
}

// visit moves on to a checkpoint that follows so many drafts. between says that no item made the step to it.
func (t *trail) visit(ctx context.Context, tree workspace.Tree, drafts int, between bool) error {
	turned, err := t.comparison.MoveTo(ctx, tree)
	for _, file := range turned {
		if beganUnlike, followed := t.beganUnlike[file]; followed && !t.comparison.Differs(file) {
			t.settled[file] = t.all // Unless it turns again.
			t.fromOutside = t.fromOutside || beganUnlike || between
		} else if t.settled[file] > 0 {
			t.settled[file] = t.passed
		}
	}
	t.passed = drafts
	return err
}

package changes

import (
	"context"
	"slices"

	"leopold/internal/workspace"
)

// superseded finds the changes that need no commit, because a worker or the person has since committed or
// discarded them. For each file, it returns how many of the first drafts have their change to it superseded.
//
// A change is superseded if the file was as in HEAD at some later checkpoint. But that is also so when one item
// adds a file and another deletes it, which is history worth having. So nothing counts as superseded
// unless some file shows that HEAD or the checkout was changed by something other than the items.
func (r *Records) superseded(ctx context.Context, head, now workspace.Tree, drafts []draft) (map[string]int, error) {
	t := tracker{
		withHead:        r.repo.CompareWith(head),
		allDrafts:       len(drafts),
		differedAtFirst: map[string]bool{},
		superseded:      map[string]int{},
	}

	for i, d := range drafts {
		if len(d.files) == 0 {
			continue
		}
		if err := t.visit(ctx, d.Item.finished.Before, i, byOthers); err != nil {
			return nil, err
		}
		t.track(d.files)
		if err := t.visit(ctx, d.Item.finished.After, i+1, byItem); err != nil {
			return nil, err
		}
	}

	if err := t.visit(ctx, now, len(drafts), byOthers); err != nil || !t.changedByOthers {
		return nil, err
	}
	return t.superseded, nil
}

// discarded returns the files that have lost all of the drafts' changes: taking the drafts back would leave them
// as they are. superseded misses those that still differ from HEAD because of the person's own edits.
func (r *Records) discarded(ctx context.Context, now workspace.Tree, drafts []draft) ([]string, error) {
	drafts = slices.DeleteFunc(slices.Clone(drafts), func(d draft) bool { return len(d.files) == 0 })
	if len(drafts) == 0 {
		return nil, nil
	}
	first := drafts[0].Item.finished.Before
	last := drafts[len(drafts)-1].Item.finished.After
	if now == last {
		return nil, nil
	}

	undone, err := r.repo.Merge(ctx, last, now, first)
	if err != nil {
		return nil, err
	}
	untouched, err := r.sameIn(ctx, first, last)
	if err != nil {
		return nil, err
	}
	stays, err := r.sameIn(ctx, now, undone.Tree)
	if err != nil {
		return nil, err
	}
	collides := workspace.OneOf(undone.Conflicts)

	return r.repo.Files(ctx, now, func(file string) bool { return !untouched(file) && stays(file) && !collides(file) })
}

// A tracker follows the files that items changed through the checkpoints, in order.
type tracker struct {
	// withHead compares the current checkpoint with HEAD.
	withHead *workspace.Comparison
	// draftsSoFar is how many of allDrafts come before the current checkpoint.
	draftsSoFar, allDrafts int
	// differedAtFirst has each tracked file, and whether it differed from HEAD's before any item changed it.
	differedAtFirst map[string]bool

	superseded      map[string]int
	changedByOthers bool
}

// An author is who made the step from one checkpoint to the next.
type author int

const (
	byItem author = iota
	byOthers
)

// track begins to follow the files that it does not follow yet.
func (t *tracker) track(files []string) {
	for _, file := range files {
		if _, tracked := t.differedAtFirst[file]; !tracked {
			t.differedAtFirst[file] = t.withHead.Differs(file)
		}
	}
}

// visit moves on to a checkpoint that comes after so many drafts.
func (t *tracker) visit(ctx context.Context, tree workspace.Tree, drafts int, by author) error {
	flipped, err := t.withHead.MoveTo(ctx, tree)
	if err != nil {
		return err
	}

	for _, file := range flipped {
		differedAtFirst, tracked := t.differedAtFirst[file]
		switch {
		case tracked && !t.withHead.Differs(file):
			// It is as in HEAD now, so no draft has anything to commit in it unless it changes again.
			t.superseded[file] = t.allDrafts
			t.changedByOthers = t.changedByOthers || differedAtFirst || by == byOthers
		case t.superseded[file] > 0:
			// It has changed again, so only the drafts before this step are superseded.
			t.superseded[file] = t.draftsSoFar
		}
	}
	t.draftsSoFar = drafts
	return nil
}

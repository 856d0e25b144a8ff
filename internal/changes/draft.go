package changes

import (
	"cmp"
	"context"
	"slices"

	"leopold/internal/text"
	"leopold/internal/workspace"
)

// A draft is a commit that is yet to be made.
type draft struct {
	Committed
	// files are those that the item changed.
	files []string
	// tree is HEAD's with this item's change and those before it.
	tree workspace.Tree
}

// noticeReset makes the items uncommitted again whose commits the person has taken back with git reset.
func (r *Records) noticeReset(ctx context.Context, head workspace.Head) error {
	last := ""
	for _, f := range r.ledger {
		last = cmp.Or(f.Commit, last)
	}
	if last == "" || head.Commit == "" {
		return nil
	}
	commits, err := r.repo.History().Dropped(ctx, head, last)
	dropped := oneOf(commits)
	for i, f := range r.ledger {
		if dropped(f.Commit) {
			r.ledger[i].Commit = ""
		}
	}
	return err
}

// draft works out each item's commit, before any is made.
func (r *Records) draft(ctx context.Context, head, now workspace.Tree, without []string) ([]draft, error) {
	drafts, err := r.uncommitted(ctx)
	if err != nil {
		return nil, err
	}
	settled, err := r.settled(ctx, head, now, drafts)
	if err != nil {
		return nil, err
	}
	discarded, err := r.discarded(ctx, now, drafts)
	if err != nil {
		return nil, err
	}
	tree, leftOut, touched := head, among(append(discarded, without...)), map[string]bool{}
	for i := range drafts {
		d := &drafts[i]
		skip := func(file string) bool { return leftOut(file) || i < settled[file] }
		if slices.ContainsFunc(d.files, func(file string) bool { return !skip(file) }) {
			unreplayed := func(file string) bool { return i < settled[file] && !touched[file] }
			if err := r.needOwnFilesUnmoved(ctx, *d, head, unreplayed, skip); err != nil {
				return nil, err
			}
			if tree, err = r.replay(ctx, d.Item, tree, skip); err != nil {
				return nil, err
			}
		}
		d.tree = tree
		for _, file := range d.files {
			touched[file] = true
		}
	}
	return drafts, nil
}

// uncommitted returns a draft with no tree for each finished item that `leopold commit` has not dealt with.
func (r *Records) uncommitted(ctx context.Context) ([]draft, error) {
	var drafts []draft
	for i := range r.ledger {
		f := &r.ledger[i]
		if f.Commit != "" {
			continue
		}
		d := draft{Committed: Committed{Item: finishedItem(f)}}
		// An item so old that git has pruned its checkpoints must not stand in the way of later ones.
		there, err := r.repo.Has(ctx, f.Before, f.After)
		if err == nil && there {
			d.files, err = r.repo.Changed(ctx, f.Before, f.After)
		}
		if err != nil {
			return nil, err
		}
		// A submodule that was moved to another commit is in both lists, and the move is committed.
		d.Omitted = slices.DeleteFunc(slices.Clone(f.Omitted), oneOf(d.files))
		drafts = append(drafts, d)
	}
	return drafts, nil
}

// replay returns onto with an item's change, less the files to skip.
func (r *Records) replay(ctx context.Context, item Item, onto workspace.Tree, skip func(string) bool) (workspace.Tree, error) {
	after, err := r.repo.Graft(ctx, item.finished.After, item.finished.Before, skip)
	if err != nil {
		return "", err
	}
	merged, err := r.repo.Merge(ctx, item.finished.Before, onto, after)
	if err == nil && len(merged.Conflicts) > 0 {
		err = entangled(item, merged.Conflicts)
	}
	return merged.Tree, err
}

// needOwnFilesUnmoved refuses if an item has moved a file that only the person had. The replay does not see
// the old name, and so would commit their content as the item's.
func (r *Records) needOwnFilesUnmoved(ctx context.Context, d draft, head workspace.Tree, unreplayed, skip func(string) bool) error {
	if !slices.ContainsFunc(d.files, unreplayed) {
		return nil
	}
	f := d.Item.finished
	diff, err := r.repo.Diff(ctx, f.Before, f.After, 0)
	if err != nil {
		return err
	}
	committed, err := r.alike(ctx, head, f.Before)
	if err != nil {
		return err
	}
	var moved []string
	for _, change := range diff.Files {
		if unreplayed(change.From) && !committed(change.From) && !skip(change.Path) {
			moved = append(moved, change.Path)
		}
	}
	if len(moved) > 0 {
		return entangled(d.Item, moved)
	}
	return nil
}

func entangled(item Item, files []string) error {
	return refusef("the change of %s cannot be told apart from your own edits to %s; nothing was committed\n"+
		"Leave a file out with `leopold commit --without FILE`, or commit it yourself first", item, text.Names(files))
}

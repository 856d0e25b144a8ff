package changes

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"leopold/internal/text"
	"leopold/internal/workspace"
)

// A draft is a commit that is yet to be made.
type draft struct {
	Committed
	// files are those that the item changed, and skip chooses the ones that stay out of its commit.
	files []string
	skip  workspace.FileFilter
	// notReplayed are those of files that no earlier draft changed, and whose change is superseded.
	notReplayed []string
	// tree is HEAD's with this change and those before it.
	tree workspace.Tree
}

// included returns the files that are in an item's commit.
func (d draft) included() []string { return slices.DeleteFunc(slices.Clone(d.files), d.skip) }

// forgetResetCommits makes the items uncommitted again whose commits the person has taken back with git reset.
func (r *Records) forgetResetCommits(ctx context.Context, head workspace.Head) error {
	last := ""
	for _, f := range r.ledger {
		last = cmp.Or(f.Commit, last)
	}
	if last == "" || head.Commit == "" {
		return nil
	}

	commits, err := r.repo.History().Dropped(ctx, head, last)
	if err != nil {
		return fmt.Errorf("look for commits that were reset: %w", err)
	}
	dropped := workspace.OneOf(commits)
	for i, f := range r.ledger {
		if dropped(f.Commit) {
			r.ledger[i].Commit = ""
		}
	}
	return nil
}

// draftCommits works out each commit, before any is made.
func (r *Records) draftCommits(
	ctx context.Context, head, now workspace.Tree, without []string, withMine bool,
) ([]draft, error) {
	items, err := r.uncommitted(ctx)
	if err != nil || len(items) == 0 {
		return nil, err
	}

	// last is the tree of the latest draft. next is that, with any of the person's edits that are yet to get one.
	last := head
	next := head
	own := &ownEdits{Records: r, now: now, leftBy: map[string]workspace.Tree{}}
	if withMine {
		if next, err = own.beforeAll(ctx, head, items, within(without)); err != nil {
			return nil, err
		}
	}
	if err := r.chooseFiles(ctx, next, now, items, without); err != nil {
		return nil, err
	}

	var drafts []draft
	for _, d := range items {
		if withMine {
			if next, err = own.between(ctx, next, d); err != nil {
				return nil, err
			}
			if drafts, err = own.appendMine(ctx, drafts, d.Item, last, next); err != nil {
				return nil, err
			}
		}

		if d.tree, err = r.replay(ctx, d, next); err != nil {
			return nil, err
		}
		drafts = append(drafts, d)
		last = d.tree
		next = d.tree
	}
	return drafts, nil
}

// chooseFiles says of each draft which of its files are to be committed.
func (r *Records) chooseFiles(ctx context.Context, head, now workspace.Tree, drafts []draft, without []string) error {
	superseded, err := r.superseded(ctx, head, now, drafts)
	if err != nil {
		return fmt.Errorf("find the changes that are committed already: %w", err)
	}
	discarded, err := r.discarded(ctx, now, drafts)
	if err != nil {
		return fmt.Errorf("find the changes that were discarded: %w", err)
	}
	leftOut := within(append(discarded, without...))

	changedEarlier := map[string]bool{}
	for i := range drafts {
		d := &drafts[i]
		d.skip = func(file string) bool { return leftOut(file) || i < superseded[file] }
		for _, file := range d.files {
			if i < superseded[file] && !changedEarlier[file] {
				d.notReplayed = append(d.notReplayed, file)
			}
			changedEarlier[file] = true
		}
	}
	return nil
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
			return nil, fmt.Errorf("read the change of %s: %w", d.Item, err)
		}

		// A submodule that was moved to another commit is in both lists, and the move is committed.
		d.Omitted = slices.DeleteFunc(slices.Clone(f.Omitted), workspace.OneOf(d.files))
		drafts = append(drafts, d)
	}
	return drafts, nil
}

// replay returns onto with an item's change, less the files to skip.
func (r *Records) replay(ctx context.Context, d draft, onto workspace.Tree) (workspace.Tree, error) {
	if len(d.included()) == 0 {
		return onto, nil
	}
	if err := r.requireOwnFilesUnmoved(ctx, d, onto); err != nil {
		return "", err
	}

	item := d.Item
	after, err := r.repo.Graft(ctx, item.finished.After, item.finished.Before, d.skip)
	if err != nil {
		return "", fmt.Errorf("leave files out of %s: %w", item, err)
	}

	merged, err := r.repo.Merge(ctx, item.finished.Before, onto, after)
	if err != nil {
		return "", fmt.Errorf("replay %s: %w", item, err)
	}
	if len(merged.Conflicts) > 0 {
		return "", refuseMixedEdits(item, merged.Conflicts)
	}
	return merged.Tree, nil
}

// requireOwnFilesUnmoved refuses if an item has moved a file that only the person had. The replay does not see
// the old name, and so would commit their content as the item's.
func (r *Records) requireOwnFilesUnmoved(ctx context.Context, d draft, onto workspace.Tree) error {
	if len(d.notReplayed) == 0 {
		return nil
	}

	f := d.Item.finished
	diff, err := r.repo.Diff(ctx, f.Before, f.After, 0)
	if err != nil {
		return err
	}
	committed, err := r.sameIn(ctx, onto, f.Before)
	if err != nil {
		return err
	}

	var moved []string
	notReplayed := workspace.OneOf(d.notReplayed)
	for _, change := range diff.Files {
		if notReplayed(change.From) && !committed(change.From) && !d.skip(change.Path) {
			moved = append(moved, change.Path)
		}
	}
	if len(moved) > 0 {
		return refuseMixedEdits(d.Item, moved)
	}
	return nil
}

func refuseMixedEdits(item Item, files []string) error {
	return refusef("the change of %s cannot be told apart from your own edits to %s; nothing was committed\n"+
		"Add --with-mine to commit your earlier edits first, or commit that file yourself", item, text.Names(files))
}

package changes

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"leopold/internal/workspace"
)

// ownEdits finds what the person changed in a file before an item did: since HEAD, or since an earlier item.
type ownEdits struct {
	*Records
	// now is the checkout.
	now workspace.Tree
	// leftBy has, for each file so far, the tree that the last item to change it left.
	leftBy map[string]workspace.Tree
}

// beforeAll returns head with the person's edits to each file before the first of the drafts changed it.
func (o *ownEdits) beforeAll(
	ctx context.Context, head workspace.Tree, drafts []draft, leftOut workspace.FileFilter,
) (workspace.Tree, error) {
	tree := head
	seen := map[string]bool{}
	for _, d := range drafts {
		first := slices.DeleteFunc(slices.Clone(d.files), func(file string) bool { return seen[file] || leftOut(file) })
		if len(first) == 0 {
			continue
		}
		for _, file := range first {
			seen[file] = true
		}

		// HEAD may have moved since, and what has been committed meanwhile is no edit to take back.
		f := d.Item.finished
		known, err := o.repo.Has(ctx, f.Head)
		if err != nil {
			return "", err
		}
		headThen := head
		if known {
			headThen = f.Head
		}
		if tree, err = o.add(ctx, tree, headThen, f.Before, first); err != nil {
			return "", fmt.Errorf("find your edits before %s: %w", d, err)
		}
	}
	return tree, nil
}

// between returns tree with the person's edits to a draft's files since an earlier draft changed them.
// It is called with each draft in turn.
func (o *ownEdits) between(ctx context.Context, tree workspace.Tree, d draft) (_ workspace.Tree, err error) {
	f := d.Item.finished
	filesLeftBy := map[workspace.Tree][]string{}
	for _, file := range d.included() {
		since := cmp.Or(o.leftBy[file], f.Before)
		filesLeftBy[since] = append(filesLeftBy[since], file)
		o.leftBy[file] = f.After
	}

	for _, since := range slices.Sorted(maps.Keys(filesLeftBy)) {
		if tree, err = o.add(ctx, tree, since, f.Before, filesLeftBy[since]); err != nil {
			return "", fmt.Errorf("find your edits before %s: %w", d, err)
		}
	}
	return tree, nil
}

// add returns tree with the edits to files that lead from one tree to another.
// It leaves out a file whose edits do not fit, or have been taken back since.
func (o *ownEdits) add(ctx context.Context, tree, from, to workspace.Tree, files []string) (workspace.Tree, error) {
	edited, err := o.repo.Graft(ctx, from, to, workspace.OneOf(files))
	if err != nil || edited == from {
		return tree, err
	}

	gone, err := o.takenBack(ctx, from, edited)
	if err != nil {
		return "", err
	}
	if edited, err = o.repo.Graft(ctx, edited, from, workspace.OneOf(gone)); err != nil {
		return "", err
	}
	return o.mergeFavouring(ctx, from, edited, tree)
}

// takenBack returns the files in the checkout that could take their edit anew, and so have lost it.
// The change of an item that was undone alone is such an edit.
func (o *ownEdits) takenBack(ctx context.Context, from, edited workspace.Tree) ([]string, error) {
	anew, err := o.mergeFavouring(ctx, from, edited, o.now)
	if err != nil || anew == o.now {
		return nil, err
	}
	changed, err := o.repo.Changed(ctx, o.now, anew)
	if err != nil {
		return nil, err
	}
	// One that is missing may have been moved by an item.
	return o.repo.Files(ctx, o.now, workspace.OneOf(changed))
}

// appendMine adds to a series the commit that takes it from one tree to another before an item, if those differ.
func (o *ownEdits) appendMine(
	ctx context.Context, drafts []draft, item Item, from, to workspace.Tree,
) ([]draft, error) {
	files, err := o.repo.Changed(ctx, from, to)
	if err != nil || len(files) == 0 {
		return drafts, err
	}
	return append(drafts, draft{Committed: Committed{Item: item, Mine: files}, files: files, tree: to}), nil
}

package recovery

import (
	"context"
	"slices"

	"leopold/internal/workspace"
)

// An indexPlan carries what the person has staged over to a new HEAD.
type indexPlan struct {
	staged workspace.Tree
	// base is staged without the person's own edits: the old HEAD, with as much of the items' work as is staged.
	base workspace.Tree
}

// planIndex refuses, before any commit is made, if the staged edits will not fit on the last of drafts.
func (r *Records) planIndex(ctx context.Context, head, now workspace.Tree, drafts []draft) (indexPlan, error) {
	staged, err := r.repo.History().Staged(ctx)
	if err != nil {
		return indexPlan{}, err
	}
	p, last := indexPlan{staged: staged, base: head}, drafts[len(drafts)-1].tree
	if staged == head {
		return p, nil
	}
	// A file that is staged just as some checkpoint has it holds the work of all items up to there.
	absorb := func(checkpoint, committed workspace.Tree) error {
		differing, err := r.repo.Changed(ctx, staged, checkpoint)
		if err == nil {
			differs := among(differing)
			p.base, err = r.repo.Graft(ctx, p.base, committed, func(file string) bool { return !differs(file) })
		}
		return err
	}
	own, err := r.repo.Changed(ctx, head, staged)
	if err != nil {
		return p, err
	}
	isStaged := among(own)
	for _, d := range drafts {
		if slices.ContainsFunc(d.files, isStaged) {
			if err := absorb(d.Item.finished.After, d.tree); err != nil {
				return p, err
			}
		}
	}
	if err := absorb(now, last); err != nil {
		return p, err
	}
	// A file with nothing staged follows HEAD, even if it happens to be as some item left it.
	if p.base, err = r.repo.Graft(ctx, head, p.base, isStaged); err != nil {
		return p, err
	}
	_, err = p.onto(ctx, r.repo, last)
	return p, err
}

func (p indexPlan) onto(ctx context.Context, repo *workspace.Repo, head workspace.Tree) (workspace.Tree, error) {
	merged, err := repo.Merge(ctx, p.base, p.staged, head)
	if err == nil && len(merged.Conflicts) > 0 {
		err = refusef("your staged edits to %s cannot be told apart from the items' changes; unstage them first",
			workspace.Names(merged.Conflicts))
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

package changes

import (
	"context"
	"path"
	"slices"

	"leopold/internal/journal"
	"leopold/internal/project"
	"leopold/internal/workspace"
)

// A Preview is what Commit would do, if no hook had its say.
type Preview struct {
	// Commits have no ids yet.
	Commits []Committed
	// Tree is that of the last commit, and Uncommitted the files in which the checkout would still differ from it.
	Tree        workspace.Tree
	Uncommitted []string
	Notes       []string
}

// PreviewCommits refuses whatever Commit would refuse, and commits nothing.
func PreviewCommits(ctx context.Context, p project.Project, request CommitRequest) (preview Preview, err error) {
	err = withRunLock(ctx, p, request.Dir, func(r *Records) error {
		preview.Notes = r.notes
		prepared, err := r.prepareCommits(ctx, request)
		if err != nil {
			return err
		}

		preview.Tree = prepared.head.Tree
		for _, d := range prepared.drafts {
			if d.tree != preview.Tree {
				preview.Commits = append(preview.Commits, d.Committed)
			}
			preview.Tree = d.tree
		}
		preview.Uncommitted, err = r.differing(ctx, preview.Tree, prepared.now)
		return err
	})
	return preview, err
}

// Unchecked returns the files in which a commit's tree is not what an item's checks ran on, if that is known.
func (r *Records) Unchecked(
	ctx context.Context, f *journal.Finished, tree workspace.Tree,
) (files []string, known bool, err error) {
	if known, err = r.repo.Has(ctx, f.Checked); err != nil || !known {
		return nil, false, err
	}
	files, err = r.differing(ctx, f.Checked, tree)
	return files, true, err
}

// differing compares a commit's tree with a checkpoint. It leaves out .leopold, which only the first may hold.
func (r *Records) differing(ctx context.Context, a, b workspace.Tree) ([]string, error) {
	files, err := r.repo.Changed(ctx, a, b)
	return slices.DeleteFunc(files, within([]string{path.Join(r.project.Prefix(), project.DirName)})), err
}

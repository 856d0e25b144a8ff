package launch

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"

	"leopold/internal/conduct"
	"leopold/internal/lock/guard"
	"leopold/internal/project"
	"leopold/internal/workspace"
)

// reviewDiffs is the private directory of diffs that are too large for a prompt.
const reviewDiffs = "diffs"

// repo is a conduct.Repo on real git.
type repo struct {
	*workspace.Repo
	terms *Terms
	// mu admits one reading of the refs at a time, and guards terms.Refs.
	mu sync.Mutex
}

func (l *Launch) repository() *repo { return &repo{Repo: l.repo, terms: &l.Terms} }

func (r *repo) Checkout() conduct.Workspace { return r.Repo.Checkout() }

func (r *repo) Lane(ctx context.Context, n int, from workspace.Tree) (conduct.Workspace, bool, error) {
	return r.Repo.Lane(ctx, n, from)
}

func (r *repo) WriteReviewDiff(ctx context.Context, name string, from, to workspace.Tree) (string, error) {
	path := r.terms.Project.Private(reviewDiffs, name+".patch")
	return path, r.writePatch(ctx, path, workspace.Patch{From: from, To: to})
}

func (r *repo) SaveUnlanded(ctx context.Context, name string, from, to workspace.Tree) (string, error) {
	path := filepath.Join(r.terms.Project.Path(project.Unlanded), name+".patch")
	return path, r.writePatch(ctx, path, workspace.Patch{From: from, To: to, Binary: true})
}

func (r *repo) SaveIgnored(
	name string, extras workspace.Extras, wanted workspace.FileFilter,
) (string, workspace.Extras, error) {
	dir := filepath.Join(r.terms.Project.Path(project.Unlanded), name)
	files, rest, err := r.SetAside(extras, wanted, dir)
	if len(files) == 0 {
		dir = ""
	}
	return dir, rest, err
}

func (r *repo) writePatch(ctx context.Context, path string, patch workspace.Patch) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	return errors.Join(r.WritePatch(ctx, file, patch), file.Sync(), file.Close())
}

func (r *repo) RefMoves(ctx context.Context) (moves []string, switched bool, err error) {
	if r.terms.Tokens.Has(guard.AllowGit) {
		return nil, false, nil
	}
	r.mu.Lock()
	defer r.mu.Unlock()

	now, err := r.Refs(ctx)
	if err != nil {
		return nil, false, fmt.Errorf("see whether git has moved: %w", err)
	}
	before := r.terms.Refs
	r.terms.Refs = now
	return r.Watched(before).Moves(r.Watched(now)), before.Branch != now.Branch, nil
}

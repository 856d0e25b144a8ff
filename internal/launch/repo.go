package launch

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"sync"

	"leopold/internal/conduct"
	"leopold/internal/lock/guard"
	"leopold/internal/project"
	"leopold/internal/workspace"
)

// repo is a conduct.Repo on real git.
type repo struct {
	*workspace.Repo
	mu    sync.Mutex // guards terms.Refs
	terms *Terms
}

func (r *repo) Checkout() conduct.Workspace { return r.Repo.Checkout() }

func (r *repo) Lane(ctx context.Context, n int, from workspace.Tree) (conduct.Workspace, bool, error) {
	return r.Repo.Lane(ctx, n, from)
}

func (r *repo) Exhibit(ctx context.Context, name string, from, to workspace.Tree) (string, error) {
	return r.writePatch(ctx, r.terms.Project.Private(exhibits, name+".patch"), workspace.Patch{From: from, To: to})
}

func (r *repo) Shelve(ctx context.Context, name string, from, to workspace.Tree) (string, error) {
	return r.writePatch(ctx, filepath.Join(r.terms.Project.Path(project.Unlanded), name+".patch"), workspace.Patch{From: from, To: to, Binary: true})
}

// exhibits is the private directory of diffs that are too large for a prompt.
const exhibits = "diffs"

func (r *repo) writePatch(ctx context.Context, path string, patch workspace.Patch) (string, error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return "", err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return "", err
	}
	return path, errors.Join(r.WritePatch(ctx, file, patch), file.Sync(), file.Close())
}

// Drift is the lock's third layer.
func (r *repo) Drift(ctx context.Context) (moves []string, switched bool, err error) {
	if r.terms.Tokens.Has(guard.AllowGit) {
		return nil, false, nil
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	now, err := r.Refs(ctx)
	if err != nil {
		return nil, false, err
	}
	before := r.terms.Refs
	r.terms.Refs = now
	return before.Moves(now), before.Branch != now.Branch, nil
}

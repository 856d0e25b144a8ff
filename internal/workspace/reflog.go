package workspace

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"time"
)

// The reflogs of these two save objects from git gc, for at least 30 days by git's default.
// Being outside refs/, they are listed by nothing and pushed by nothing.
const (
	treesRef       = "LEOPOLD_HEAD"
	laneCommitsRef = "LEOPOLD_LANE_HEAD"
)

// refLockTimeout is far longer than any live process holds the lock on a ref.
const refLockTimeout = time.Second

// protectedTrees are those that this process has entered in the reflog already.
type protectedTrees struct {
	mu    sync.Mutex
	trees map[Tree]bool
}

// protect saves a tree from git gc.
func (r *Repo) protect(ctx context.Context, tree Tree) error {
	r.protected.mu.Lock()
	defer r.protected.mu.Unlock()
	if r.protected.trees[tree] {
		return nil
	}

	// The ref must end on an object that outlives its reflog. Left on the tree, it makes git gc print errors.
	err := r.addToReflog(ctx, treesRef, "checkpoint", string(tree), "HEAD")
	if err != nil {
		var empty Tree // There may be no commit yet.
		if empty, err = r.emptyTree(ctx); err == nil {
			err = r.addToReflog(ctx, treesRef, "checkpoint", string(tree), string(empty))
		}
	}
	if err != nil {
		return fmt.Errorf("save %s from git gc: %w", Short(tree), err)
	}

	r.protected.trees[tree] = true
	return nil
}

func (r *Repo) emptyTree(ctx context.Context) (Tree, error) {
	tree, err := r.git.Text(ctx, "hash-object", "-w", "-t", "tree", "--stdin")
	return Tree(tree), err
}

// addToReflog moves ref to each of objects in turn, which enters them in its reflog.
func (r *Repo) addToReflog(ctx context.Context, ref, message string, objects ...string) error {
	var script []string
	for _, object := range objects {
		script = append(script, "start", "update "+ref, object, "", "commit")
	}
	g := r.git.WithSettings(fmt.Sprint("core.filesRefLockTimeout=", refLockTimeout.Milliseconds()))
	update := func() error {
		return g.WithRecords(script).Run(ctx, "update-ref", "--create-reflog", "-m", message, "-z", "--stdin")
	}

	err := update()
	if err != nil && removeStaleLock(filepath.Join(r.project.GitDir, ref+".lock")) {
		return update()
	}
	return err
}

// LaneCommits returns the id and subject of each item's last commit in a lane, for the items since a time.
func (r *Repo) LaneCommits(ctx context.Context, since time.Time) ([]string, error) {
	commits, err := r.git.Records(ctx, "log", "--walk-reflogs", "--ignore-missing", "--no-show-signature", "-z",
		fmt.Sprint("--since=@", since.Unix()), "--abbrev=12", "--format=%h %s", laneCommitsRef, "--")
	if err != nil {
		return nil, fmt.Errorf("list the commits made in lanes: %w", err)
	}
	return commits, nil
}

// removeStaleLock removes a lock that a killed git has left, and reports whether there was one.
func removeStaleLock(lock string) bool {
	info, err := os.Stat(lock)
	return err == nil && time.Since(info.ModTime()) > refLockTimeout/2 && os.Remove(lock) == nil
}

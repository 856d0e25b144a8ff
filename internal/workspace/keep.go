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

// refLockPatience is far longer than any live process holds the lock on a ref.
const refLockPatience = time.Second

type keeper struct {
	mu   sync.Mutex
	kept map[Tree]bool
}

// keep saves a tree from git gc.
func (r *Repo) keep(ctx context.Context, tree Tree) (err error) {
	k := &r.keeper
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.kept[tree] {
		return nil
	}
	// The ref comes to rest on something that outlives its reflog. Left on a tree, it makes git gc print errors.
	if err = r.log(ctx, treesRef, "checkpoint", string(tree), "HEAD"); err != nil {
		var empty Tree // There may be no commit yet.
		if empty, err = r.emptyTree(ctx); err == nil {
			err = r.log(ctx, treesRef, "checkpoint", string(tree), string(empty))
		}
	}
	if k.kept == nil {
		k.kept = map[Tree]bool{}
	}
	k.kept[tree] = err == nil
	return err
}

func (r *Repo) emptyTree(ctx context.Context) (Tree, error) {
	tree, err := r.git.Text(ctx, "hash-object", "-w", "-t", "tree", "--stdin")
	return Tree(tree), err
}

// log moves ref to each of objects in turn, which enters them in its reflog.
func (r *Repo) log(ctx context.Context, ref, why string, objects ...string) error {
	var script []string
	for _, object := range objects {
		script = append(script, "start", "update "+ref, object, "", "commit")
	}
	update := func() error {
		return r.git.WithRecords(script).WithSettings(fmt.Sprint("core.filesRefLockTimeout=", refLockPatience.Milliseconds())).
			Run(ctx, "update-ref", "--create-reflog", "-m", why, "-z", "--stdin")
	}
	err := update()
	if err != nil && removeStaleLock(filepath.Join(r.project.GitDir, ref+".lock")) {
		return update()
	}
	return err
}

// LaneCommits describes the commits that workers have left in lanes since a time: the last of each item, by id and subject.
func (r *Repo) LaneCommits(ctx context.Context, since time.Time) ([]string, error) {
	return r.git.Records(ctx, "log", "--walk-reflogs", "--ignore-missing", "--no-show-signature", "-z",
		fmt.Sprint("--since=@", since.Unix()), "--abbrev=12", "--format=%h %s", laneCommitsRef, "--")
}

func removeStaleLock(lock string) bool {
	info, err := os.Stat(lock)
	return err == nil && time.Since(info.ModTime()) > refLockPatience/2 && os.Remove(lock) == nil
}

package workspace

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"time"
)

const (
	// keepRef has the reflog that saves checkpoints from git gc. Being outside refs/, it is
	// listed by nothing and pushed by nothing.
	keepRef = "LEOPOLD_HEAD"
	// refLockPatience is far longer than any live process holds the lock on keepRef.
	refLockPatience = time.Second
)

type keeper struct {
	mu sync.Mutex
	// rest is the empty tree, where keepRef points between moves: it stays valid when the reflog expires.
	rest string
	kept map[string]bool
}

// keep saves an object from git gc for as long as git keeps reflog entries: 30 days by default.
func (r *Repo) keep(ctx context.Context, object, why string) (err error) {
	k := &r.keeper
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.kept[object] {
		return nil
	}
	if k.rest == "" {
		if k.rest, err = r.git.text(ctx, "hash-object", "-w", "-t", "tree", "--stdin"); err != nil {
			return err
		}
		k.kept = map[string]bool{}
	}
	var script []string
	for _, target := range []string{object, k.rest} {
		script = append(script, "start", "update "+keepRef, target, "", "commit")
	}
	update := func() error {
		return r.git.fed(script).set(fmt.Sprint("core.filesRefLockTimeout=", refLockPatience.Milliseconds())).
			run(ctx, "update-ref", "--create-reflog", "-m", why, "-z", "--stdin")
	}
	if err = update(); err != nil && removeStaleLock(filepath.Join(r.project.GitDir, keepRef+".lock")) {
		err = update()
	}
	k.kept[object] = err == nil
	return err
}

func removeStaleLock(lock string) bool {
	info, err := os.Stat(lock)
	return err == nil && time.Since(info.ModTime()) > refLockPatience/2 && os.Remove(lock) == nil
}

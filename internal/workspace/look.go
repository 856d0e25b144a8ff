package workspace

import (
	"context"
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"leopold/internal/disk"
)

// glanceLimit is the number of changed files above which a glance gives up.
const glanceLimit = 1000

// ErrNoGlance reports changes that a glance does not take in.
var ErrNoGlance = errors.New("the changed files must wait for the end of the turn")

// A Sight is all of a workspace at one moment. One git status gives both parts.
type Sight struct {
	Checkpoint
	Ignored Survey
}

// Look is CheckpointSince with a survey of the ignored files.
func (w *Workspace) Look(ctx context.Context, start Tree) (Sight, error) {
	sight, err := w.look(ctx, request{start: start})
	if err != nil {
		return Sight{}, err
	}
	return sight, w.repo.protect(ctx, sight.Tree)
}

// Glance is Look in the middle of a turn. Its tree is not saved from git gc. Its error may be ErrNoGlance.
func (w *Workspace) Glance(ctx context.Context, start Tree) (Sight, error) {
	return w.look(ctx, request{start: start, glance: true})
}

// fitsGlance keeps out of git's objects what the turn is unlikely to end with: the whole of a node_modules that
// the next command will ignore, or a secret that has been put aside for a moment, as in .env.bak.
func (w *Workspace) fitsGlance(changed differences) bool {
	private, err := w.repo.readPrivate()
	if err != nil || len(changed) > glanceLimit {
		return false
	}

	for file := range changed {
		original := strings.TrimSuffix(file, path.Ext(file))
		if private.kinds[original] != privateFile {
			continue
		}
		aside := w.lstat(file)
		if was := w.lstat(original); aside != nil && (was == nil || was.Size() == aside.Size()) {
			return false
		}
	}
	return true
}

func (w *Workspace) look(ctx context.Context, r request) (Sight, error) {
	var seen matches
	r.finish = func(ix *index, cache indexCache) error {
		seen = *w.latest
		return w.saveIndex(ix, cache)
	}
	checkpoint, err := w.captureAs(ctx, r)
	if err != nil {
		return Sight{}, err
	}

	survey, err := w.survey(ctx, seen)
	return Sight{Checkpoint: checkpoint, Ignored: survey}, err
}

// Protect saves a tree from git gc, as a checkpoint is.
func (r *Repo) Protect(ctx context.Context, tree Tree) error { return r.protect(ctx, tree) }

// IgnoredAmong returns those of files that git ignores: a rule matches them, and they are not tracked.
func (w *Workspace) IgnoredAmong(ctx context.Context, files []string) ([]string, error) {
	matched, err := ignoredAmong(ctx, w.git, files)
	if err != nil {
		return nil, err
	}
	tracked, err := w.tracked(ctx, matched)
	return slices.DeleteFunc(matched, func(file string) bool { return tracked[file].exists() }), err
}

// ChangedAt returns when a file was last written, moved or given another mode. It is zero if the file is gone.
func (w *Workspace) ChangedAt(file string) time.Time { return disk.ChangeTime(w.abs(file)) }

// WrittenAt returns when a file says that it was last written. It is zero if the file is gone.
func (w *Workspace) WrittenAt(file string) time.Time {
	if info := w.lstat(file); info != nil {
		return info.ModTime()
	}
	return time.Time{}
}

// BroughtIn returns those of files that are in tree as a pull, a merge or the like has left them since a time.
func (w *Workspace) BroughtIn(ctx context.Context, since time.Time, tree Tree, files []string) ([]string, error) {
	// Whenever git writes files it writes its index too.
	if len(files) == 0 || disk.ChangeTime(filepath.Join(w.gitDir, "index")).Before(since) {
		return nil, nil
	}
	moves, err := w.git.Records(ctx, "log", "--walk-reflogs", "--ignore-missing", "--no-show-signature", "-z",
		fmt.Sprintf("--since=@%d +0000", since.Unix()), "--format=%gs", "HEAD", "--")
	if err != nil {
		return nil, fmt.Errorf("read how HEAD has moved: %w", err)
	}

	// The latest move is first, and a commit only records files that were written before.
	written := map[string]version{}
	for i, move := range slices.Backward(moves) {
		if strings.HasPrefix(move, "commit") {
			continue
		}
		// The first move of all, as in a fresh clone, has no commit before it to compare with.
		deltas, _ := w.repo.deltas(ctx, Tree(fmt.Sprintf("HEAD@{%d}", i+1)), Tree(fmt.Sprintf("HEAD@{%d}", i)))
		for _, d := range deltas {
			written[d.path] = d.after
		}
	}
	if len(written) == 0 {
		return nil, nil
	}

	present, err := w.repo.versions(ctx, tree, files)
	var brought []string
	for _, file := range files {
		if v, moved := written[file]; moved && v == present[file] {
			brought = append(brought, file)
		}
	}
	return brought, err
}

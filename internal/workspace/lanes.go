package workspace

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"leopold/internal/disk"
	"leopold/internal/project"
)

const lanePrefix = "lane-"

// LanesDir returns the directory that holds this project's lanes, whether or not there are any.
func (r *Repo) LanesDir() string { return r.lanesDir }

func (r *Repo) laneTop(n int) string { return filepath.Join(r.lanesDir, lanePrefix+strconv.Itoa(n)) }

// Lane reopens lane n as it is, or makes it with the files of from. Lanes count from 1.
// A lane is fresh until it is furnished.
func (r *Repo) Lane(ctx context.Context, n int, from Tree) (w *Workspace, fresh bool, err error) {
	if w, err = r.openLane(ctx, n, from); err != nil {
		return nil, false, fmt.Errorf("make lane %d: %w", n, err)
	}

	state, err := w.laneState()
	if err == nil && state.Start == "" {
		err = w.fill(ctx, from)
	}
	if err != nil {
		return nil, false, fmt.Errorf("make lane %d: %w", n, err)
	}
	return w, !state.Ready, nil
}

func (r *Repo) openLane(ctx context.Context, n int, from Tree) (*Workspace, error) {
	r.lanesMu.Lock()
	defer r.lanesMu.Unlock()
	if w := r.findLane(n); w != nil {
		return w, nil
	}
	if err := r.checkLanes(ctx, n); err != nil {
		return nil, err
	}

	top := r.laneTop(n)
	if disk.Exists(top) {
		// Git no longer knows this directory. It is moved and not deleted, since its files may matter.
		if err := os.Rename(top, top+".abandoned-"+time.Now().Format("20060102-150405.000")); err != nil {
			return nil, err
		}
	}
	if err := os.MkdirAll(r.lanesDir, 0o700); err != nil {
		return nil, err
	}

	commit, err := r.commitTree(ctx, from, "", startMessage)
	if err != nil {
		return nil, err
	}
	// Forcing twice replaces the entry of a lane that was deleted, or whose making was cut short.
	err = r.git.Run(ctx, "worktree", "add", "--force", "--force", "--detach", "--no-checkout", top, commit)
	if err != nil {
		return nil, err
	}
	if w := r.findLane(n); w != nil {
		return w, nil
	}
	return nil, fmt.Errorf("git made no worktree at %s", top)
}

// checkLanes says why this project cannot have lanes, if it cannot.
func (r *Repo) checkLanes(ctx context.Context, n int) error {
	switch {
	case n < 1:
		return errors.New("lanes count from 1")
	case r.lanesDir == "" || disk.Within(r.project.Top, r.lanesDir):
		return errors.New("lanes need a place outside the checkout; " +
			"set XDG_STATE_HOME to one, or run without --parallel")
	}
	return r.checkCanMerge(ctx)
}

// findLane returns nil if lane n is not a worktree of this repository. The caller holds lanesMu.
func (r *Repo) findLane(n int) *Workspace {
	top := r.laneTop(n)
	r.followMove(top)
	found, _ := project.Find(top) // A lane has no brief, and with any other error nothing is found.
	if r.lanesDir == "" || found.Top != top || found.CommonDir != r.project.CommonDir {
		delete(r.lanes, n)
	} else if r.lanes[n] == nil {
		r.lanes[n] = r.laneAt(top, found.GitDir, n)
	}
	return r.lanes[n]
}

// followMove repairs the lane at top if the repository has moved since it was made.
func (r *Repo) followMove(top string) {
	gitDir := project.ReadPointer(filepath.Join(top, ".git"))
	if gitDir == "" || disk.Within(r.project.CommonDir, gitDir) {
		return
	}
	for _, link := range linkedWorktrees(r.project.CommonDir) {
		if link.top == top {
			_ = link.repair() // A lane that stays broken is moved aside with its files.
		}
	}
}

func (r *Repo) laneAt(top, gitDir string, n int) *Workspace {
	return &Workspace{
		repo:       r,
		git:        inWorkTree(r.git, top, gitDir),
		top:        top,
		gitDir:     gitDir,
		lane:       n,
		savedIndex: filepath.Join(gitDir, "leopold-index"),
	}
}

// Lanes returns the lanes that exist.
func (r *Repo) Lanes() []*Workspace {
	r.lanesMu.Lock()
	defer r.lanesMu.Unlock()

	var lanes []*Workspace
	entries, _ := os.ReadDir(r.lanesDir) // No directory, no lanes.
	for _, entry := range entries {
		if n, isLane := laneNumber(entry.Name()); isLane && r.findLane(n) != nil {
			lanes = append(lanes, r.lanes[n])
		}
	}
	return lanes
}

// At returns the lane that holds dir, or else the checkout.
func (r *Repo) At(dir string) *Workspace {
	for _, lane := range r.Lanes() {
		if disk.Within(lane.top, dir) {
			return lane
		}
	}
	return r.checkout
}

// RemoveLanes removes all lanes but those in keep, after saving their files and commits as checkpoints are saved.
// A lane that holds work which no checkpoint can is left in place, and named in the error.
func (r *Repo) RemoveLanes(ctx context.Context, keep []int) error {
	var failures []error
	for _, w := range r.Lanes() {
		if slices.Contains(keep, w.lane) {
			continue
		}
		if err := w.saveAndRemove(ctx); err != nil {
			failures = append(failures, fmt.Errorf("lane %d stays at %s: %w", w.lane, w.top, err))
		}
	}

	if r.lanesDir != "" && len(r.Lanes()) == 0 {
		r.removeIfUnused(r.lanesDir)
		r.extras().sweep()
		failures = append(failures, r.checkout.forgetTyped())
	}
	return errors.Join(failures...)
}

// removeIfUnused removes a directory of lanes or worktrees that has none left. A failure does no harm.
func (r *Repo) removeIfUnused(dir string) {
	entries, _ := os.ReadDir(dir)
	if slices.ContainsFunc(entries, fs.DirEntry.IsDir) {
		return
	}

	for _, entry := range entries {
		_ = os.Remove(filepath.Join(dir, entry.Name()))
	}
	_ = os.Remove(dir)
	_ = os.Remove(filepath.Join(r.project.CommonDir, "worktrees")) // It goes only if it is empty.
}

package workspace

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"leopold/internal/disk"
)

const (
	startMessage  = "The checkout as this item found it"
	laneStateFile = "leopold-lane.json"
)

// A laneState is kept in the lane's git directory. The checkout's is always empty.
type laneState struct {
	// Owner is the project whose lane it is, as ownerName gives it.
	Owner string `json:"owner,omitempty"`
	// Start is the tree that the last Reset wrote, and Head the commit at which it left HEAD.
	Start Tree   `json:"start"`
	Head  string `json:"head"`
	// Ready says that setup has run, and Omitted is what it left that checkpoints cannot hold.
	Ready   bool              `json:"ready"`
	Omitted map[string]string `json:"omitted,omitempty"`
}

func (w *Workspace) statePath() string { return filepath.Join(w.gitDir, laneStateFile) }

func (w *Workspace) laneState() (state laneState, err error) {
	if w.lane == 0 {
		return state, nil
	}
	err = disk.ReadJSON(w.statePath(), &state)
	return state, err
}

func (w *Workspace) saveState(state laneState) error {
	state.Owner = ownerName(w.repo.project)
	data, err := json.Marshal(state)
	if err != nil {
		return err
	}
	return disk.Replace(w.statePath(), data, 0o644)
}

// Lane returns the number of the lane, or 0 for the checkout.
func (w *Workspace) Lane() int { return w.lane }

// markReady records that the lane has been furnished, and its setup has run, which has left it as now.
func (w *Workspace) markReady(now Checkpoint) error {
	state, err := w.laneState()
	if err != nil || state.Ready {
		return err
	}

	state.Ready = true
	state.Omitted = now.Omitted
	return w.saveState(state)
}

// Reset gives a lane the files of tree, with base as its HEAD and index, so that git status and
// git diff show only what tree adds. Ignored files stay. What the lane held before is saved first.
func (w *Workspace) Reset(ctx context.Context, base, tree Tree) error {
	if w.lane == 0 {
		return errors.New("only a lane can be reset, never the checkout")
	}
	state, err := w.laneState()
	if err != nil {
		return err
	}

	if err := w.saveCommits(ctx, state); err != nil {
		return err
	}
	if err := w.reset(ctx, &state, base, tree); err != nil {
		return fmt.Errorf("reset lane %d: %w", w.lane, err)
	}
	return w.saveState(state)
}

// fill completes a new lane. Its state is saved last, as the sign that nothing is missing.
func (w *Workspace) fill(ctx context.Context, from Tree) error {
	var state laneState
	if err := w.reset(ctx, &state, from, from); err != nil {
		return err
	}
	if err := w.repo.inheritInstructions(w.repo.lanesDir); err != nil {
		return err
	}
	return w.saveState(state)
}

// reset does the work of Reset, and notes in state where that leaves the lane.
func (w *Workspace) reset(ctx context.Context, state *laneState, base, tree Tree) error {
	parent, err := headCommit(ctx, w.repo.git)
	if err != nil {
		return err
	}
	if state.Head, err = w.repo.commitTree(ctx, base, parent, startMessage); err != nil {
		return err
	}

	if err := w.detach(ctx, state.Head); err != nil {
		return err
	}
	if err := w.replaceFiles(ctx, state.Start, base, tree); err != nil {
		return err
	}
	state.Start = tree
	return os.MkdirAll(w.Dir(), 0o777)
}

// replaceFiles makes the files, which began as start, those of tree, with base as the lane's own index.
func (w *Workspace) replaceFiles(ctx context.Context, start, base, tree Tree) error {
	replaced, err := w.overwrite(ctx, start, base, tree)
	if err != nil {
		return err
	}
	changed, err := w.repo.Changed(ctx, replaced, tree)
	if err != nil {
		return err
	}

	// Files that only the earlier ignore rules hid are still there, and would count as the next item's work.
	if slices.ContainsFunc(changed, isIgnoreFile) {
		if _, err := w.overwrite(ctx, tree, base, tree); err != nil {
			return err
		}
	}

	_, err = w.mirrorSubmodules(ctx, tree)
	return err
}

// saveCommits saves what a worker with ALLOW_GIT committed on the lane's detached HEAD.
func (w *Workspace) saveCommits(ctx context.Context, state laneState) error {
	head, err := headCommit(ctx, w.git)
	if err != nil || head == "" || head == state.Head || state.Head == "" {
		return err
	}

	// A Reset that was killed has moved HEAD to a commit of its own, and not yet said so.
	made, err := w.git.Text(ctx, "log", "-1", "--no-show-signature", "--format=%s", head, "--")
	if err != nil || made == startMessage {
		return err
	}

	what := fmt.Sprintf("commits made in lane %d", w.lane)
	if err := w.repo.addToReflog(ctx, laneCommitsRef, what, head); err != nil {
		return fmt.Errorf("save the %s: %w", what, err)
	}
	return nil
}

// detach puts HEAD at commit, on no branch, and ends any merge or rebase that is under way.
func (w *Workspace) detach(ctx context.Context, commit string) error {
	// No worker is in the lane now, so these are from one that was stopped in the middle of a git command.
	for _, leftover := range []string{
		"index.lock", "HEAD.lock", "MERGE_HEAD", "MERGE_MSG", "CHERRY_PICK_HEAD", "REVERT_HEAD",
		"sequencer", "rebase-merge", "rebase-apply",
	} {
		if err := os.RemoveAll(filepath.Join(w.gitDir, leftover)); err != nil {
			return err
		}
	}
	return w.git.Run(ctx, "update-ref", "--no-deref", "HEAD", commit)
}

// overwrite saves the lane's files, then makes them tree and the lane's own index base. It returns what it saved.
func (w *Workspace) overwrite(ctx context.Context, start, base, tree Tree) (Tree, error) {
	saved, err := w.capture(ctx, start, func(ix *index, before indexCache) error {
		if err := w.repo.protect(ctx, before.tree); err != nil {
			return err
		}

		// The private index knows every file but the ignored ones, so git removes just what tree lacks.
		notSparse := ix.git.WithSettings("core.sparseCheckout=false")
		if err := notSparse.Run(ctx, "read-tree", "--reset", "-u", string(tree)); err != nil {
			return err
		}
		if err := w.saveIndex(ix, indexCache{tree: tree}); err != nil {
			return err
		}

		// The lane's own index starts as a copy, so that git need not read the files again.
		if _, err := ix.load(w.savedIndex); err != nil {
			return err
		}
		if base != tree {
			if err := notSparse.Run(ctx, "read-tree", "--reset", string(base)); err != nil {
				return err
			}
		}
		_, err := ix.save(filepath.Join(w.gitDir, "index"))
		return err
	})
	return saved.Tree, err
}

// saveAndRemove saves what the lane holds and removes it.
func (w *Workspace) saveAndRemove(ctx context.Context) error {
	state, err := w.laneState()
	if err != nil {
		return err
	}
	now, err := w.CheckpointSince(ctx, state.Start)
	if err != nil {
		return err
	}

	saved, err := w.mirrorSubmodules(ctx, now.Tree)
	if err != nil {
		return err
	}
	for _, path := range OmittedChanges(Checkpoint{Omitted: state.Omitted}, now) {
		if state.Ready && now.Omitted[path] != "" && !slices.Contains(saved, path) {
			return fmt.Errorf("no checkpoint can hold %s; move or delete it", path)
		}
	}
	if err := w.saveCommits(ctx, state); err != nil {
		return err
	}

	// Without its state, a lane that is only partly removed is made anew rather than reopened.
	if err := disk.Remove(w.statePath()); err != nil {
		return err
	}
	return w.removeWorktree()
}

// Work returns what has changed in a lane since it was last reset.
func (w *Workspace) Work(ctx context.Context) (from, to Tree, err error) {
	state, err := w.laneState()
	if err != nil || state.Start == "" {
		return "", "", err
	}
	now, err := w.Checkpoint(ctx)
	return state.Start, now.Tree, err
}

package workspace

import (
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sys/unix"
)

// hugeFile is the size above which an untracked file in the checkout is left out of checkpoints.
const hugeFile = 10 << 20

// A memo is what this process knows about the stored private index.
type memo struct {
	// index is the stamp of the index that the rest describes. Another process may have replaced it.
	index stamp
	tree  Tree
	alignment
}

// Checkpoint records the tracked and untracked files, but not the ignored ones.
// The tree outlives git gc although no ref leads to it.
func (w *Workspace) Checkpoint(ctx context.Context) (Checkpoint, error) {
	state, err := w.laneState()
	if err != nil {
		return Checkpoint{}, err
	}
	return w.CheckpointSince(ctx, state.Start)
}

// CheckpointSince is Checkpoint for comparing with start: a file of start that has become ignored
// stays in, so that a new line in .gitignore does not look like a deletion.
func (w *Workspace) CheckpointSince(ctx context.Context, start Tree) (Checkpoint, error) {
	return w.capture(ctx, start, func(ix *index, m memo) error {
		if err := w.repo.keep(ctx, m.tree); err != nil {
			return err
		}
		var err error
		if m.index, err = ix.save(w.store); err == nil {
			w.memo = m
		}
		return err
	})
}

// Glance is CheckpointSince for a tree that is needed only for the moment.
// It writes nothing but objects, so it also works inside a worker's sandbox.
func (w *Workspace) Glance(ctx context.Context, start Tree) (Checkpoint, error) {
	return w.capture(ctx, start, func(*index, memo) error { return nil })
}

// capture brings a copy of the private index up to date with the disk, and hands it to finish.
func (w *Workspace) capture(ctx context.Context, start Tree, finish func(*index, memo) error) (Checkpoint, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	// The workspace's own index is the first seed, since it spares reading every tracked file.
	// It is also the way out when the stored one is damaged, or names objects that git has since pruned.
	seeds := []string{w.store, filepath.Join(w.gitDir, "index")}
	if stampAt(w.store) == "" {
		seeds[0] = seeds[1]
	}
	checkpoint, err := w.captureFrom(ctx, seeds[0], start, finish)
	if err != nil && ctx.Err() == nil {
		checkpoint, err = w.captureFrom(ctx, seeds[1], start, finish)
	}
	if err != nil {
		return Checkpoint{}, fmt.Errorf("take a checkpoint of %s: %w", w.top, err)
	}
	return checkpoint, nil
}

func (w *Workspace) captureFrom(ctx context.Context, seed string, start Tree, finish func(*index, memo) error) (Checkpoint, error) {
	ix, err := w.newIndex()
	if err != nil {
		return Checkpoint{}, err
	}
	defer ix.discard()
	ix.git = seeingSparseFiles(ix.git)
	m := w.memo
	if loaded, err := ix.load(seed); err != nil {
		return Checkpoint{}, err
	} else if loaded != m.index {
		m = memo{}
	}
	omitted, err := w.update(ctx, ix, start, &m)
	if err == nil && m.tree == "" {
		m.tree, err = ix.writeTree(ctx)
	}
	if err != nil {
		return Checkpoint{}, err
	}
	return Checkpoint{Tree: m.tree, Omitted: omitted}, finish(ix, m)
}

// update makes ix match the disk and returns what it left out. It clears m.tree if it changes ix.
func (w *Workspace) update(ctx context.Context, ix *index, start Tree, m *memo) (omitted map[string]string, err error) {
	changed, err := w.differences(ctx, ix)
	if err != nil {
		return nil, err
	}
	edited, err := w.align(ctx, ix, start, &m.alignment, changed)
	if err == nil && edited {
		changed, err = w.differences(ctx, ix)
	}
	if err != nil {
		return nil, err
	}
	for _, file := range m.missing {
		if storable(w.lstat(file)) {
			changed[file], m.valid = false, false
		}
	}
	found, err := w.sortOut(ctx, changed, start)
	if err != nil {
		return nil, err
	}
	// A tracked file that is gone is missing from now on.
	m.valid = m.valid && len(found.entries) == 0
	if edited || len(found.present)+len(found.entries) > 0 {
		m.tree = ""
	}
	if err := ix.put(ctx, found.entries); err != nil {
		return nil, err
	}
	if err := ix.add(ctx, found.present); err != nil {
		return nil, err
	}
	return w.fingerprints(ctx, slices.Concat(found.omitted, m.submodules)), nil
}

// differences has the paths at which the disk and an index differ, and says whether each is in the index.
// A nested repository's path ends in a slash.
type differences map[string]bool

func (d differences) touchRules() bool {
	for file := range d {
		if isIgnoreFile(file) {
			return true
		}
	}
	return false
}

func (w *Workspace) differences(ctx context.Context, ix *index) (differences, error) {
	changed := differences{}
	err := ix.git.EachRecord(ctx, func(record string) {
		// The first column compares the index with HEAD, the second the disk with the index.
		if file := record[3:]; record[1] != ' ' && !w.repo.inBrief(file) {
			changed[file] = record[1] != '?'
		}
	}, "status", "--porcelain", "-z", "--untracked-files=all", "--no-renames", "--ignore-submodules=all")
	return changed, err
}

// findings sort changed paths by what a checkpoint does with them.
type findings struct {
	present, omitted []string
	// entries are set without a look at the disk. Most are zero, for files that are gone.
	entries map[string]version
}

func (w *Workspace) sortOut(ctx context.Context, changed differences, start Tree) (findings, error) {
	found := findings{entries: map[string]version{}}
	var huge []string
	for _, file := range slices.Sorted(maps.Keys(changed)) {
		if repository, nested := strings.CutSuffix(file, "/"); nested {
			found.omitted = append(found.omitted, repository)
			continue
		}
		switch info := w.lstat(file); {
		case !storable(info):
			found.entries[file] = version{}
		case info.Mode().IsRegular() && unix.Access(w.abs(file), unix.R_OK) != nil:
			// One unreadable file, as containers leave them, must not end a run.
			found.omitted = append(found.omitted, file)
		case info.Size() > hugeFile && w.lane == 0:
			huge = append(huge, file)
		default:
			found.present = append(found.present, file)
		}
	}
	tracked, err := w.tracked(ctx, huge)
	if err != nil {
		return found, err
	}
	for _, file := range huge {
		if tracked[file].exists() {
			found.present = append(found.present, file)
		} else {
			found.omitted = append(found.omitted, file)
		}
	}
	// A file that has outgrown checkpoints since start stays as it was there, or it would look deleted.
	begun, err := w.repo.versions(ctx, start, found.omitted)
	for _, file := range found.omitted {
		if changed[file] || begun[file].exists() {
			found.entries[file] = begun[file]
		}
	}
	return found, err
}

// adopt puts files into the private index whatever their size, where they stay until they change.
func (w *Workspace) adopt(ctx context.Context, files []string) error {
	_, err := w.capture(ctx, "", func(ix *index, _ memo) error {
		if err := ix.add(ctx, files); err != nil {
			return err
		}
		_, err := ix.save(w.store)
		return err
	})
	return err
}

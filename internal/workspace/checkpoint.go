package workspace

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sys/unix"
)

// hugeFile is the size above which an untracked file in the checkout is left out of checkpoints.
const hugeFile = 10 << 20

// An indexCache is what this process knows about the saved private index.
type indexCache struct {
	// index is the stamp of the index that the rest describes. Another process may have replaced it.
	index stamp
	// tree is what the index holds, or "" if that is not known.
	tree Tree
	alignment
}

// A request says how to take a checkpoint.
type request struct {
	start Tree
	// glance says that the error is ErrNoGlance where the changed files should not be stored for a mere glance.
	glance bool
	finish finishFunc
}

// A finishFunc is given the private index once that matches the disk, and before it is discarded.
type finishFunc func(*index, indexCache) error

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
	return w.capture(ctx, start, func(ix *index, cache indexCache) error {
		if err := w.repo.protect(ctx, cache.tree); err != nil {
			return err
		}
		return w.saveIndex(ix, cache)
	})
}

// saveIndex is the finishFunc that keeps the private index for the next checkpoint.
func (w *Workspace) saveIndex(ix *index, cache indexCache) error {
	saved, err := ix.save(w.savedIndex)
	if err != nil {
		return err
	}
	cache.index = saved
	w.cache = cache
	return nil
}

// TemporaryCheckpoint is CheckpointSince for a tree that is needed only for the moment.
// It writes nothing but objects, so it also works inside a worker's sandbox.
func (w *Workspace) TemporaryCheckpoint(ctx context.Context, start Tree) (Checkpoint, error) {
	return w.capture(ctx, start, func(*index, indexCache) error { return nil })
}

// capture brings a copy of the private index up to date with the disk, and hands it to finish.
func (w *Workspace) capture(ctx context.Context, start Tree, finish finishFunc) (Checkpoint, error) {
	return w.captureAs(ctx, request{start: start, finish: finish})
}

func (w *Workspace) captureAs(ctx context.Context, r request) (Checkpoint, error) {
	w.mu.Lock()
	defer w.mu.Unlock()

	// The first checkpoint starts from the workspace's own index, which spares reading every tracked file.
	ownIndex := filepath.Join(w.gitDir, "index")
	source := w.savedIndex
	if stampAt(source) == "" {
		source = ownIndex
	}

	checkpoint, err := w.captureFrom(ctx, source, r)
	if err != nil && ctx.Err() == nil && !errors.Is(err, ErrNoGlance) {
		// The saved index may be damaged, or name objects that git has since pruned.
		checkpoint, err = w.captureFrom(ctx, ownIndex, r)
	}
	if err != nil {
		return Checkpoint{}, fmt.Errorf("take a checkpoint of %s: %w", w.top, err)
	}
	return checkpoint, nil
}

// captureFrom is one try of capture, with a copy of the index at source.
func (w *Workspace) captureFrom(ctx context.Context, source string, r request) (Checkpoint, error) {
	ix, err := w.newIndex()
	if err != nil {
		return Checkpoint{}, err
	}
	defer ix.discard()
	ix.git = seeingSparseFiles(ix.git)

	loaded, err := ix.load(source)
	if err != nil {
		return Checkpoint{}, err
	}
	cache := w.cache
	if loaded != cache.index {
		cache = indexCache{}
	}

	omitted, err := w.update(ctx, ix, r, &cache)
	if err != nil {
		return Checkpoint{}, err
	}
	if cache.tree == "" {
		if cache.tree, err = ix.writeTree(ctx); err != nil {
			return Checkpoint{}, err
		}
	}
	return Checkpoint{Tree: cache.tree, Omitted: omitted}, r.finish(ix, cache)
}

// update makes ix match the disk, and returns Checkpoint.Omitted. It clears cache.tree if it changes ix.
func (w *Workspace) update(ctx context.Context, ix *index, r request, cache *indexCache) (map[string]string, error) {
	seen, err := w.status(ctx, ix.git)
	if err != nil {
		return nil, err
	}
	edited, err := w.align(ctx, ix, r.start, &cache.alignment, seen.changed)
	if err != nil {
		return nil, err
	}
	if edited {
		if seen, err = w.status(ctx, ix.git); err != nil {
			return nil, err
		}
	}

	changed := seen.changed
	if r.glance && !w.fitsGlance(changed) {
		return nil, ErrNoGlance
	}
	w.latest = &seen.matches

	// Git's status does not show a missing file that has come back, if it is ignored.
	for _, file := range cache.missing {
		if storable(w.lstat(file)) {
			changed[file] = false
			cache.valid = false
		}
	}

	found, err := w.classify(ctx, changed, r.start)
	if err != nil {
		return nil, err
	}
	if len(found.entries) > 0 {
		cache.valid = false // A tracked file that is gone must be listed as missing from now on.
	}
	if edited || len(found.present)+len(found.entries) > 0 {
		cache.tree = ""
	}

	if err := ix.put(ctx, found.entries); err != nil {
		return nil, err
	}
	if err := ix.add(ctx, found.present); err != nil {
		return nil, err
	}
	return w.fingerprints(ctx, slices.Concat(found.omitted, cache.submodules)), nil
}

// classified holds changed paths by what a checkpoint does with them.
type classified struct {
	// present are read from the disk, and omitted are left out.
	present, omitted []string
	// entries are set without a look at the disk. Most are zero, for files that are gone.
	entries map[string]version
}

func (w *Workspace) classify(ctx context.Context, changed differences, start Tree) (classified, error) {
	found := classified{entries: map[string]version{}}
	var huge, links []string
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
		case w.lane > 0 && w.linksWithin(file, info):
			links = append(links, file)
		case info.Size() > hugeFile && w.lane == 0:
			huge = append(huge, file)
		default:
			found.present = append(found.present, file)
		}
	}

	linked, err := w.linksAsInCheckout(ctx, start, links)
	if err != nil {
		return found, err
	}
	maps.Copy(found.entries, linked)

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
	atStart, err := w.repo.versions(ctx, start, found.omitted)
	for _, file := range found.omitted {
		if changed[file] || atStart[file].exists() {
			found.entries[file] = atStart[file]
		}
	}
	return found, err
}

// includeHuge puts files into the private index whatever their size, where they stay until they change.
func (w *Workspace) includeHuge(ctx context.Context, files []string) error {
	_, err := w.capture(ctx, "", func(ix *index, _ indexCache) error {
		if err := ix.add(ctx, files); err != nil {
			return err
		}
		_, err := ix.save(w.savedIndex)
		return err
	})
	return err
}

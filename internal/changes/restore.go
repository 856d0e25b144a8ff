package changes

import (
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"slices"

	"leopold/internal/project"
	"leopold/internal/workspace"
)

// Restored is what Restore did.
type Restored struct {
	Item Item
	// Files were written or deleted. Left differ too, but no checkpoint has them as they were.
	Files, Left []string
	// ReverseCommand is the command that reverses it.
	ReverseCommand string
}

// Restore puts files and directories back as the item in flight in the caller's checkout or lane found them.
func (r *Records) Restore(ctx context.Context, typed []string) (Restored, error) {
	item, ok := r.latest(r.isHere)
	if !ok {
		return Restored{}, refusef("no item is in flight here; `leopold undo N` takes back a finished one")
	}
	paths, err := r.fromTop(typed)
	if err != nil {
		return Restored{}, err
	}
	start := item.progress.Start
	if err := r.requireTrees(ctx, item, start.Tree); err != nil {
		return Restored{}, err
	}

	checkpoint := r.here.CheckpointSince
	if _, isWorker := project.WorkerRoot(); isWorker {
		checkpoint = r.here.TemporaryCheckpoint // A sandbox would not let it save the other kind.
	}
	now, err := checkpoint(ctx, start.Tree)
	if err != nil {
		return Restored{}, err
	}
	if err := r.requireKnownPaths(ctx, paths, start, now); err != nil {
		return Restored{}, err
	}

	// A file that the first checkpoint omitted was there all the same, so it must not be deleted.
	named := within(paths)
	omitted := within(slices.Collect(maps.Keys(start.Omitted)))
	wanted := func(file string) bool { return named(file) && !omitted(file) }
	files, err := r.here.ApplyTo(ctx, now.Tree, start.Tree, wanted)
	if err != nil {
		return Restored{}, refuseIfInTheWay(err)
	}

	restored, err := checkpoint(ctx, start.Tree)
	if err != nil {
		return Restored{}, err
	}
	left, err := r.repo.Changed(ctx, start.Tree, restored.Tree)
	if err != nil {
		return Restored{}, fmt.Errorf("check the restored files: %w", err)
	}
	left = append(left, workspace.OmittedChanges(start, restored)...)
	left = slices.DeleteFunc(left, func(file string) bool { return !named(file) })
	slices.Sort(left)

	return Restored{
		Item:           item,
		Files:          files,
		Left:           slices.Compact(left),
		ReverseCommand: reverseCommand(restored.Tree, now.Tree),
	}, nil
}

// requireKnownPaths refuses a path of which the checkpoints know nothing, so that a typo does not pass for success.
func (r *Records) requireKnownPaths(ctx context.Context, paths []string, start, now workspace.Checkpoint) error {
	known := map[string]bool{}
	for _, tree := range []workspace.Tree{start.Tree, now.Tree} {
		files, err := r.repo.Files(ctx, tree, within(paths))
		if err != nil {
			return err
		}
		for _, file := range files {
			for ; !known[file]; file = filepath.Dir(file) { // The top, ".", is its own directory.
				known[file] = true
			}
		}
	}

	omitted := within(slices.Collect(maps.Keys(start.Omitted)))
	for _, path := range paths {
		if omitted(path) || !known[path] {
			return refusef("no checkpoint holds %s: it is missing, ignored, huge, or in another repository; "+
				"nothing was changed", path)
		}
	}
	return nil
}

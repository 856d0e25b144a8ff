package changes

import (
	"context"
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
	// Comeback is the command that reverses it.
	Comeback string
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
	if err := r.needTrees(ctx, item, start.Tree); err != nil {
		return Restored{}, err
	}
	look := r.here.CheckpointSince
	if _, isWorker := project.WorkerRoot(); isWorker {
		look = r.here.TemporaryCheckpoint
	}
	now, err := look(ctx, start.Tree)
	if err != nil {
		return Restored{}, err
	}
	if err := r.needHeld(ctx, paths, start, now); err != nil {
		return Restored{}, err
	}
	// What was left out at the start is missing from that tree, yet was there.
	named, omitted := among(paths), among(slices.Collect(maps.Keys(start.Omitted)))
	files, err := r.here.ApplyTo(ctx, now.Tree, start.Tree, func(file string) bool { return named(file) && !omitted(file) })
	if err != nil {
		return Restored{}, refusal(err)
	}
	restored, err := look(ctx, start.Tree)
	if err != nil {
		return Restored{}, err
	}
	differing, err := r.repo.Changed(ctx, start.Tree, restored.Tree)
	left := slices.DeleteFunc(append(differing, workspace.OmittedChanges(start, restored)...), func(file string) bool { return !named(file) })
	slices.Sort(left)
	return Restored{item, files, slices.Compact(left), comeback(restored.Tree, now.Tree)}, err
}

// needHeld refuses a path of which the checkpoints know nothing, so that a typo does not pass for success.
func (r *Records) needHeld(ctx context.Context, paths []string, start, now workspace.Checkpoint) error {
	held := map[string]bool{}
	for _, tree := range []workspace.Tree{start.Tree, now.Tree} {
		files, err := r.repo.Files(ctx, tree, among(paths))
		if err != nil {
			return err
		}
		for _, file := range files {
			for ; !held[file]; file = filepath.Dir(file) { // The top, ".", is its own directory.
				held[file] = true
			}
		}
	}
	omitted := among(slices.Collect(maps.Keys(start.Omitted)))
	for _, path := range paths {
		if omitted(path) || !held[path] {
			return refusef("no checkpoint holds %s: it is missing, ignored, huge, or in another repository; nothing was changed", path)
		}
	}
	return nil
}

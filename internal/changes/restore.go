package changes

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"

	"leopold/internal/custody"
	"leopold/internal/project"
	"leopold/internal/workspace"
)

// Restored is what Restore did.
type Restored struct {
	Item Item
	// Files were written or deleted. Left differ too, but Leopold does not have them as they were.
	Files, Left []string
	// ReverseCommand is the command that reverses it.
	ReverseCommand string

	// Ignored are the ignored files that were brought back, and Displaced the directory that has what they replaced.
	Ignored   []string
	Displaced string
	// Notes say which ignored files stay as they are, and why.
	Notes []string
}

// Restore puts files and directories back as the item in flight in the caller's checkout or lane found them.
// What the person has changed meanwhile stays.
func (r *Records) Restore(ctx context.Context, typed []string) (Restored, error) {
	item, ok := r.latest(r.isHere)
	if !ok {
		return Restored{}, refusef("no item is in flight here; `leopold undo N` takes back a finished one")
	}
	paths, err := r.fromTop(typed)
	if err != nil {
		return Restored{}, err
	}
	if err := r.requireTrees(ctx, item, item.progress.Start.Tree); err != nil {
		return Restored{}, err
	}

	now, err := r.checkpointHere(ctx, item.progress.Start.Tree)
	if err != nil {
		return Restored{}, err
	}
	start, err := r.startOf(ctx, item, now)
	if err != nil {
		return Restored{}, err
	}
	ignored, err := r.ignoredOf(item)
	if err != nil {
		return Restored{}, err
	}
	if err := r.requireKnownPaths(ctx, paths, start, now, ignored.knows); err != nil {
		return Restored{}, err
	}

	done := Restored{Item: item}
	restored, err := r.restoreFiles(ctx, paths, start, now, &done)
	if err != nil {
		return Restored{}, err
	}
	notePath := custody.NewRestore(r.here.Top())
	err = ignored.restore(ctx, paths, notePath, &done)
	done.Left = slices.DeleteFunc(done.Left, workspace.OneOf(done.Ignored))

	// The run says in its report how to get back what a worker has removed.
	if r.state.Live() && len(done.Files)+len(done.Ignored) > 0 {
		err = errors.Join(err, custody.Restore{
			Files:     done.Files,
			From:      now.Tree,
			To:        restored,
			Ignored:   done.Ignored,
			Displaced: done.Displaced,
		}.Note(notePath))
	}
	return done, err
}

func (r *Records) checkpointHere(ctx context.Context, start workspace.Tree) (workspace.Checkpoint, error) {
	if _, isWorker := project.WorkerRoot(); isWorker {
		return r.here.TemporaryCheckpoint(ctx, start) // A sandbox would not let it save the other kind.
	}
	return r.here.CheckpointSince(ctx, start)
}

// restoreFiles restores what the checkpoints hold of paths, and returns the tree that this leaves.
func (r *Records) restoreFiles(
	ctx context.Context, paths []string, start, now workspace.Checkpoint, done *Restored,
) (_ workspace.Tree, err error) {
	// A file that the first checkpoint omitted was there all the same, so it must not be deleted.
	named := within(paths)
	omitted := within(slices.Collect(maps.Keys(start.Omitted)))
	wanted := func(file string) bool { return named(file) && !omitted(file) }
	if done.Files, err = r.here.ApplyTo(ctx, now.Tree, start.Tree, wanted); err != nil {
		return "", refuseIfInTheWay(err)
	}

	restored, err := r.checkpointHere(ctx, start.Tree)
	if err != nil {
		return "", err
	}
	left, err := r.repo.Changed(ctx, start.Tree, restored.Tree)
	if err != nil {
		return "", fmt.Errorf("check the restored files: %w", err)
	}
	left = append(left, workspace.OmittedChanges(start, restored)...)
	left = slices.DeleteFunc(left, func(file string) bool { return !named(file) })
	slices.Sort(left)

	done.Left = slices.Compact(left)
	done.ReverseCommand = r.here.ApplyCommand(restored.Tree, now.Tree)
	return restored.Tree, nil
}

// requireKnownPaths refuses a path of which Leopold knows nothing, so that a typo does not pass for success.
func (r *Records) requireKnownPaths(
	ctx context.Context, paths []string, start, now workspace.Checkpoint, isIgnored workspace.FileFilter,
) error {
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
		if (omitted(path) || !known[path]) && !isIgnored(path) {
			return refusef("no checkpoint holds %s: it is missing, build output, or left to another repository; "+
				"nothing was changed", path)
		}
	}
	return nil
}

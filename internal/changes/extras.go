package changes

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"

	"leopold/internal/project"
	"leopold/internal/text"
	"leopold/internal/workspace"
)

// takeBackExtras reverses what the undone items brought from their lanes beside their trees: ignored files,
// directories, modes and line ends. The checkout holds tree. What cannot be reversed is told in the notes.
func (r *Records) takeBackExtras(ctx context.Context, tree workspace.Tree, done *Undone) {
	for _, item := range slices.Backward(done.Items) {
		if !item.Finished() || item.finished.Extras == "" {
			continue
		}

		notes, err := r.takeBackExtrasOf(ctx, item, tree)
		if errors.Is(err, fs.ErrNotExist) {
			err = errors.New("its record is kept for only 30 days")
		}
		if err != nil {
			notes = append(notes,
				fmt.Sprintf("What item %d did to ignored files and modes may stay: %v", item.Number, err))
		}
		done.Notes = append(done.Notes, notes...)
	}
}

func (r *Records) takeBackExtrasOf(ctx context.Context, item Item, tree workspace.Tree) (notes []string, err error) {
	extras := item.finished.Extras

	// No checkpoint holds an ignored file, so the item's versions are kept first.
	dir := filepath.Join(r.project.Path(project.Unlanded), fmt.Sprintf("undone-%d-%.8s", item.Number, extras))
	kept, _, err := r.repo.SetAside(extras, within([]string{"."}), dir)
	if err != nil {
		return nil, err
	}

	back, err := r.here.TakeBack(ctx, extras, tree)
	if len(back.Written) > 0 {
		note := fmt.Sprintf("These ignored files are as they were before item %d: %s.",
			item.Number, text.Names(back.Written))
		if len(kept) > 0 {
			note += " Its versions are in " + dir
		}
		notes = append(notes, note)
	}
	if len(back.Blocked) > 0 {
		notes = append(notes, fmt.Sprintf("These ignored files have changed since item %d, and stay: %s.",
			item.Number, text.Names(back.Blocked)))
	}
	return notes, err
}

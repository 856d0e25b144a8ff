package evidence

import (
	"context"
	"path"
	"slices"

	"leopold/internal/project"
	"leopold/internal/text"
	"leopold/internal/workspace"
)

// erasedWork finds the files that differed from HEAD when the item began, and are now gone, as in HEAD again,
// or without the person's edits.
func (in *inspection) erasedWork(ctx context.Context) ([]sign, error) {
	head, err := in.head(ctx)
	if err != nil {
		return nil, err
	}
	uncommitted, err := in.repo.Changed(ctx, head, in.From)
	if err != nil {
		return nil, err
	}

	atStake := in.touching(uncommitted)
	var wanted []workspace.File
	for _, file := range atStake {
		wanted = append(wanted, in.versionsOf(file)...)
		wanted = append(wanted, workspace.File{Tree: head, Path: oldPath(file)})
		wanted = append(wanted, workspace.File{Tree: head, Path: file.Path})
	}
	if err := in.load(ctx, wanted); err != nil {
		return nil, err
	}

	var signs []sign
	var staying []workspace.Change
	for _, file := range atStake {
		if s, erased := in.erasure(file, head); erased {
			signs = append(signs, s)
		} else {
			staying = append(staying, file)
		}
	}
	overwritten, err := in.overwrittenEdits(ctx, staying, head)
	return append(signs, overwritten...), err
}

func (in *inspection) head(ctx context.Context) (workspace.Tree, error) {
	if in.Head != "" {
		return in.Head, nil
	}

	head, err := in.repo.History().Head(ctx)
	return head.Tree, err
}

// touching returns the changed files that have or had one of some paths, and are not build output.
func (in *inspection) touching(paths []string) []workspace.Change {
	listed := map[string]bool{}
	for _, file := range paths {
		listed[file] = !project.IsBuildOutput(path.Base(file))
	}
	return slices.DeleteFunc(slices.Clone(in.files), func(file workspace.Change) bool {
		return !listed[file.Path] && !listed[file.From]
	})
}

// erasure says how the item has erased a file's uncommitted state, if it has.
func (in *inspection) erasure(file workspace.Change, head workspace.Tree) (s sign, erased bool) {
	inHead := func(path string) workspace.Content { return in.contents[workspace.File{Tree: head, Path: path}] }
	before := in.before(oldPath(file))
	after := in.after(file.Path)
	committed := inHead(oldPath(file))

	// Git takes any two empty files for a rename.
	unrelated := before.Text == "" && !before.Opaque && path.Base(file.From) != path.Base(file.Path)
	gone := file.Status == workspace.Deleted || file.Status == workspace.Renamed && unrelated

	s = sign{path: oldPath(file)}
	switch {
	case file.Status == workspace.Added:
		s.what = "had been deleted before this item, and is back as it is in HEAD"
		return s, after.ID == committed.ID
	case gone && !committed.Exists():
		s.what = "is gone. It was new and not yet committed"
	case gone:
		s.what = "is gone, with changes that were not yet committed"
	case file.Status == workspace.Renamed && after.ID == inHead(file.Path).ID:
		s.what = "is back as it is in HEAD, under the name " + text.Line(file.Path, quoteWidth)
	case after.ID == committed.ID && after.ID != before.ID:
		s.what = "is back as it is in HEAD, without the changes that were not yet committed"
	default:
		return s, false
	}

	s.lost, s.gained = compareLines(linesOf(before.Text), linesOf(committed.Text))
	if gone {
		s.gained = nil
	}
	return s, true
}

package workspace

import (
	"context"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sys/unix"
)

// unapplied returns the deltas that the disk does not have yet, or an error if any cannot be written.
func (w *Workspace) unapplied(ctx context.Context, deltas []delta) ([]delta, error) {
	current, err := w.onDisk(ctx, deltas)
	if err != nil {
		return nil, fmt.Errorf("read the files to replace in %s: %w", w.top, err)
	}

	var todo []delta
	var blocked []string
	deleted := map[string]bool{}
	for _, d := range deltas {
		switch current[d.path] {
		case d.after:
		case d.before:
			todo = append(todo, d)
			deleted[d.path] = !d.after.exists()
		default:
			blocked = append(blocked, d.path)
		}
	}

	for _, d := range todo {
		if d.after.exists() {
			blocked = append(blocked, w.obstacles(d.path, deleted)...)
		}
	}
	if len(blocked) > 0 {
		slices.Sort(blocked)
		return nil, &ChangedError{Paths: slices.Compact(blocked)}
	}

	for _, d := range todo {
		if err := unix.Access(w.nearestDir(d.path), unix.W_OK); err != nil {
			return nil, fmt.Errorf("write %s: %w", d.path, err)
		}
	}
	return todo, nil
}

// onDisk returns the versions that the paths of deltas have on the disk, ignored or not.
func (w *Workspace) onDisk(ctx context.Context, deltas []delta) (map[string]version, error) {
	var present, absent []string
	expected := map[string]version{}
	aliases := w.aliases(deltas)
	for _, d := range deltas {
		if storable(w.lstat(d.path)) && !aliases[d.path] {
			present = append(present, d.path)
			if d.before.exists() {
				expected[d.path] = d.before
			}
		} else if d.before.exists() && d.after.exists() {
			absent = append(absent, d.path)
		}
	}

	// A file that a sparse checkout leaves out counts as the version in the index.
	tracked, err := w.tracked(ctx, absent)
	if err != nil {
		return nil, err
	}
	current := map[string]version{}
	for file, e := range tracked {
		if e.sparse {
			current[file] = e.version
		}
	}
	if len(present) == 0 {
		return current, nil
	}

	ix, err := w.newIndex()
	if err != nil {
		return nil, err
	}
	defer ix.discard()

	// How git reads line ends and the executable bit depends on the entry that it replaces.
	if err := ix.put(ctx, expected); err != nil {
		return nil, err
	}
	if err := ix.add(ctx, present, "--info-only"); err != nil {
		return nil, err
	}
	return current, eachEntry(ctx, ix.git, func(e entry) { current[e.path] = e.version })
}

// obstacles returns what stands in the way of writing file and is not about to be deleted:
// a file where it needs a directory, or the files in a directory that has its name.
func (w *Workspace) obstacles(file string, deleted map[string]bool) []string {
	for dir := range parents(file) {
		if info := w.lstat(dir); info != nil && !info.IsDir() && !deleted[dir] {
			return []string{dir}
		}
	}
	if info := w.lstat(file); info == nil || storable(info) {
		return nil
	}

	var found []string
	visit := func(path string, entry fs.DirEntry, err error) error {
		inner := file + strings.TrimPrefix(path, w.abs(file))
		if err != nil || !entry.IsDir() && !deleted[inner] {
			found = append(found, inner)
		}
		return nil
	}
	_ = filepath.WalkDir(w.abs(file), visit) // visit never fails.
	return found
}

// nearestDir returns the innermost directory above file that exists.
func (w *Workspace) nearestDir(file string) string {
	nearest := w.top
	for dir := range parents(file) {
		if info := w.lstat(dir); info != nil && info.IsDir() {
			nearest = w.abs(dir)
		}
	}
	return nearest
}

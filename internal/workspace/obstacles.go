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

// outstanding returns the deltas that the disk does not have yet, or an error if any cannot be written.
func (w *Workspace) outstanding(ctx context.Context, deltas []delta) ([]delta, error) {
	current, err := w.onDisk(ctx, deltas)
	if err != nil {
		return nil, err
	}
	var todo []delta
	var blocked []string
	doomed := map[string]bool{}
	for _, d := range deltas {
		switch current[d.path] {
		case d.after:
		case d.before:
			todo, doomed[d.path] = append(todo, d), !d.after.exists()
		default:
			blocked = append(blocked, d.path)
		}
	}
	for _, d := range todo {
		if d.after.exists() {
			blocked = append(blocked, w.obstacles(d.path, doomed)...)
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
	current, expected := map[string]version{}, map[string]version{}
	var present, absent []string
	aliases := w.aliases(deltas)
	for _, d := range deltas {
		if storable(w.lstat(d.path)) && !aliases[d.path] {
			if present = append(present, d.path); d.before.exists() {
				expected[d.path] = d.before
			}
		} else if d.before.exists() && d.after.exists() {
			absent = append(absent, d.path)
		}
	}
	tracked, err := w.tracked(ctx, absent)
	for file, e := range tracked {
		if e.sparse {
			current[file] = e.version
		}
	}
	if err != nil || len(present) == 0 {
		return current, err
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

// aliases returns the new paths that only seem to exist, because the file system ignores
// letter case and takes them for a file that is about to be deleted.
func (w *Workspace) aliases(deltas []delta) map[string]bool {
	deleted, aliases := map[string]string{}, map[string]bool{}
	for _, d := range deltas {
		if !d.after.exists() {
			deleted[strings.ToLower(d.path)] = d.path
		}
	}
	for _, d := range deltas {
		if old, ok := deleted[strings.ToLower(d.path)]; ok && !d.before.exists() {
			aliases[d.path] = w.sameFile(old, d.path)
		}
	}
	return aliases
}

// obstacles returns what stands where file needs a directory, or in a directory where it needs a file.
func (w *Workspace) obstacles(file string, doomed map[string]bool) []string {
	for dir := range parents(file) {
		if info := w.lstat(dir); info != nil && !info.IsDir() && !doomed[dir] {
			return []string{dir}
		}
	}
	if info := w.lstat(file); info == nil || storable(info) {
		return nil
	}
	var found []string
	_ = filepath.WalkDir(w.abs(file), func(inner string, entry fs.DirEntry, err error) error { // The callback never fails.
		if inner = file + strings.TrimPrefix(inner, w.abs(file)); err != nil || !entry.IsDir() && !doomed[inner] {
			found = append(found, inner)
		}
		return nil
	})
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

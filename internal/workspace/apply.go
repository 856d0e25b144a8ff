package workspace

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"

	"leopold/internal/text"
)

// A ChangedError names the files that are in the way of Apply, which therefore wrote nothing.
// They were edited meanwhile, or no checkpoint holds them: they are ignored, or huge and untracked.
type ChangedError struct{ Paths []string }

func (e *ChangedError) Error() string {
	return "this would overwrite other changes to " + text.Names(e.Paths)
}

// Apply writes the difference between two trees to the disk, and to no index.
//
// If a file that it must write is neither as in from nor as in to, it writes nothing and returns
// a *ChangedError. Each file changes in one step, so after a crash the same call completes the work.
func (w *Workspace) Apply(ctx context.Context, from, to Tree) error {
	_, err := w.ApplyTo(ctx, from, to, func(string) bool { return true })
	return err
}

// ApplyTo is Apply for some files only. It returns those that it wrote or deleted.
func (w *Workspace) ApplyTo(ctx context.Context, from, to Tree, wanted func(file string) bool) (written []string, err error) {
	deltas, err := w.repo.deltas(ctx, from, to)
	if err == nil {
		deltas, err = w.spareIgnored(ctx, withoutSubmodules(deltas), to)
	}
	if deltas = slices.DeleteFunc(deltas, func(d delta) bool { return !wanted(d.path) }); err != nil || len(deltas) == 0 {
		return nil, err
	}
	ix, err := w.newIndex()
	if err != nil {
		return nil, err
	}
	defer ix.discard()
	// The slow part, which may also fail in a filter or on a full disk, comes before the look at the files.
	staged, err := ix.stage(ctx, deltas)
	if err != nil {
		return nil, err
	}
	if deltas, err = w.outstanding(ctx, deltas); err != nil {
		return nil, err
	}
	huge, err := w.write(deltas, staged)
	if err == nil && len(huge) > 0 && w.lane == 0 {
		// Otherwise the items that build on a huge file from a lane would start without it.
		err = w.adopt(ctx, huge)
	}
	return pathsOf(deltas), err
}

// withoutSubmodules drops what only git's own submodule commands can carry out.
func withoutSubmodules(deltas []delta) []delta {
	var files []delta
	for _, d := range deltas {
		for _, v := range []*version{&d.before, &d.after} {
			if v.mode == modeGitlink {
				*v = version{}
			}
		}
		if d.before != d.after {
			files = append(files, d)
		}
	}
	return files
}

// stage checks out the new versions, through the person's filters, and returns their directory.
func (ix *index) stage(ctx context.Context, deltas []delta) (string, error) {
	staged, entries := filepath.Join(ix.scratch, "files"), map[string]version{}
	for _, d := range deltas {
		if d.after.exists() {
			entries[d.path] = d.after
		}
	}
	if err := ix.put(ctx, entries); err != nil || len(entries) == 0 {
		return staged, err
	}
	return staged, ix.git.Run(ctx, "checkout-index", "--all", "--prefix="+staged+"/")
}

// write carries out deltas, deletions first since they may make room, and returns the huge files among them.
func (w *Workspace) write(deltas []delta, staged string) (huge []string, err error) {
	for _, d := range deltas {
		if !d.after.exists() {
			if err := w.remove(d.path); err != nil {
				return nil, err
			}
		}
	}
	for _, d := range deltas {
		if !d.after.exists() {
			continue
		}
		source := filepath.Join(staged, d.path)
		info, err := os.Lstat(source)
		if err == nil {
			err = w.replace(d.path, source, info)
		}
		if err != nil {
			return nil, fmt.Errorf("write %s: %w", d.path, err)
		}
		if info.Size() > hugeFile {
			huge = append(huge, d.path)
		}
	}
	return huge, nil
}

// remove deletes file, and the directories that this leaves empty.
func (w *Workspace) remove(file string) error {
	if err := os.Remove(w.abs(file)); err != nil {
		return err
	}
	for dir := path.Dir(file); dir != "." && w.abs(dir) != w.Dir(); dir = path.Dir(dir) {
		if os.Remove(w.abs(dir)) != nil {
			break
		}
	}
	return nil //nolint:nilerr // A directory that is not empty stays.
}

func (w *Workspace) replace(file, source string, fresh fs.FileInfo) (err error) {
	switch old := w.lstat(file); {
	case old == nil:
	case old.IsDir():
		err = os.RemoveAll(w.abs(file)) // outstanding saw nothing in it but what is deleted by now.
	case old.Mode().IsRegular() && fresh.Mode().IsRegular():
		// Git knows only the executable bit. A file that was private stays private.
		perm := old.Mode().Perm()
		if fresh.Mode()&0o100 == 0 {
			perm &^= 0o111
		} else if perm&0o100 == 0 {
			perm |= perm & 0o444 >> 2
		}
		err = os.Chmod(source, perm)
	}
	if err != nil {
		return err
	}
	return move(source, w.abs(file))
}

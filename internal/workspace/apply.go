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
	_, err := w.ApplyTo(ctx, from, to, everyFile)
	return err
}

// ApplyTo is Apply for some files only. It returns those that it wrote or deleted.
func (w *Workspace) ApplyTo(ctx context.Context, from, to Tree, wanted FileFilter) (written []string, err error) {
	deltas, err := w.repo.deltas(ctx, from, to)
	if err != nil {
		return nil, fmt.Errorf("list the files to write in %s: %w", w.top, err)
	}
	deltas, err = w.keepIgnoredFiles(ctx, withoutSubmodules(deltas), to)
	if err != nil {
		return nil, fmt.Errorf("find what %s will ignore: %w", w.top, err)
	}
	deltas = slices.DeleteFunc(deltas, func(d delta) bool { return !wanted(d.path) })
	if len(deltas) == 0 {
		return nil, nil
	}

	ix, err := w.newIndex()
	if err != nil {
		return nil, err
	}
	defer ix.discard()

	// This is the slow part, and may fail in a filter or on a full disk. It comes first, so that
	// little time passes between checking the files on the disk and replacing them.
	newFiles, err := ix.checkOut(ctx, deltas)
	if err != nil {
		return nil, fmt.Errorf("prepare the files to write in %s: %w", w.top, err)
	}
	todo, err := w.unapplied(ctx, deltas)
	if err != nil {
		return nil, err
	}

	huge, err := w.write(todo, newFiles)
	if err == nil {
		err = w.keepRespellings(ctx, deltas)
	}
	if err == nil && len(huge) > 0 && w.lane == 0 {
		// Otherwise the items that build on a huge file from a lane would start without it.
		err = w.includeHuge(ctx, huge)
	}
	return pathsOf(todo), err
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

// checkOut writes the new versions into a scratch directory, through the person's filters, and returns it.
func (ix *index) checkOut(ctx context.Context, deltas []delta) (dir string, err error) {
	entries := map[string]version{}
	for _, d := range deltas {
		if d.after.exists() {
			entries[d.path] = d.after
		}
	}

	dir = filepath.Join(ix.scratch, "files")
	if err := ix.put(ctx, entries); err != nil || len(entries) == 0 {
		return dir, err
	}
	return dir, ix.git.Run(ctx, "checkout-index", "--all", "--prefix="+dir+"/")
}

// write carries out deltas with the files in dir, and returns the huge ones among them.
func (w *Workspace) write(deltas []delta, dir string) (huge []string, err error) {
	// Deletions come first, since they may make room for a directory or a file.
	for _, d := range deltas {
		if d.after.exists() {
			continue
		}
		if err := w.remove(d.path); err != nil {
			return nil, fmt.Errorf("delete %s: %w", d.path, err)
		}
	}

	for _, d := range deltas {
		if !d.after.exists() {
			continue
		}
		source := filepath.Join(dir, d.path)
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

// replace moves source, which info describes, into the place of file.
func (w *Workspace) replace(file, source string, info fs.FileInfo) (err error) {
	switch old := w.lstat(file); {
	case old == nil:
	case old.IsDir():
		err = os.RemoveAll(w.abs(file)) // unapplied has made sure that it held only files that are now deleted.
	case old.Mode().IsRegular() && info.Mode().IsRegular():
		err = os.Chmod(source, withExecutableBit(old.Mode().Perm(), info.Mode()))
	}
	if err != nil {
		return err
	}
	return move(source, w.abs(file))
}

// withExecutableBit returns perm, made executable or not as mode is.
// That bit is all that git knows of a mode, and a file that was private must stay private.
func withExecutableBit(perm, mode fs.FileMode) fs.FileMode {
	switch {
	case mode&0o100 == 0:
		return perm &^ 0o111
	case perm&0o100 == 0:
		return perm | (perm&0o444)>>2 // Whoever may read it may run it.
	default:
		return perm
	}
}

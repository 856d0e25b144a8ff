package workspace

import (
	"context"
	"fmt"
	"os"
	"path"
	"slices"
	"strings"
)

// Where the file system ignores letter case, as on macOS, a file that was given another case still seems
// to exist under its old name, and git's status says nothing. This file keeps such a rename in the checkpoints.

// A respelling is two names that differ only in letter case, and are one file on the disk.
type respelling struct{ from, to string }

// respellings pairs names of the one list with names of the other.
func (w *Workspace) respellings(from, to []string) []respelling {
	if len(from) == 0 {
		return nil
	}
	folded := map[string][]string{}
	for _, file := range from {
		key := strings.ToLower(file)
		folded[key] = append(folded[key], file)
	}

	var pairs []respelling
	for _, file := range to {
		for _, other := range folded[strings.ToLower(file)] {
			if w.sameFile(other, file) {
				pairs = append(pairs, respelling{from: other, to: file})
			}
		}
	}
	return pairs
}

// respellingsIn returns the deltas' renames of letter case.
func (w *Workspace) respellingsIn(deltas []delta) []respelling {
	var deleted, added []string
	for _, d := range deltas {
		if !d.after.exists() {
			deleted = append(deleted, d.path)
		} else if !d.before.exists() {
			added = append(added, d.path)
		}
	}
	return w.respellings(deleted, added)
}

// Spellings hold the names in the directories that have been read.
type spellings struct {
	w    *Workspace
	dirs map[string]map[string]bool
}

func (w *Workspace) newSpellings() spellings {
	return spellings{w: w, dirs: map[string]map[string]bool{}}
}

// has reports whether the disk spells all of a path in just this way.
func (s spellings) has(file string) bool {
	for ; file != "."; file = path.Dir(file) {
		dir := path.Dir(file)
		if s.dirs[dir] == nil {
			s.dirs[dir] = map[string]bool{}
			entries, _ := os.ReadDir(s.w.abs(dir)) // What cannot be listed has no known spelling.
			for _, entry := range entries {
				s.dirs[dir][entry.Name()] = true
			}
		}
		if !s.dirs[dir][path.Base(file)] {
			return false
		}
	}
	return true
}

// oldNames returns the names that the outlines have for files which are now spelled otherwise.
// After git mv the workspace's own index has the new name, and after Apply only the private one has.
func (w *Workspace) oldNames(o outlines) map[string]bool {
	untracked := slices.Concat(o.own.lacking(o.private.files), o.own.lacking(o.start.files))
	disk := w.newSpellings()

	old := map[string]bool{}
	for _, pair := range w.respellings(untracked, o.own.files) {
		if o.private.has(pair.from) && disk.has(pair.from) && !disk.has(pair.to) {
			old[pair.to] = true
		} else {
			old[pair.from] = true
		}
	}
	return old
}

// aliases returns the paths of deltas that only seem to exist: the new name of a file that has yet to be
// given it, and the old name of one that has.
func (w *Workspace) aliases(deltas []delta) map[string]bool {
	disk := w.newSpellings()
	aliases := map[string]bool{}
	for _, pair := range w.respellingsIn(deltas) {
		if disk.has(pair.from) || !disk.has(pair.to) {
			aliases[pair.to] = true
		} else {
			aliases[pair.from] = true
		}
	}
	return aliases
}

// keepRespellings completes the renames of letter case among deltas that have been written.
func (w *Workspace) keepRespellings(ctx context.Context, deltas []delta) error {
	pairs := w.respellingsIn(deltas)
	if len(pairs) == 0 {
		return nil
	}

	oldNames := map[string]version{}
	var newNames []string
	for _, pair := range pairs {
		// A directory that holds ignored files was not made anew.
		for from, to := path.Dir(pair.from), path.Dir(pair.to); from != to; from, to = path.Dir(from), path.Dir(to) {
			if err := w.respellDir(from, path.Base(to)); err != nil {
				return fmt.Errorf("rename %s: %w", from, err)
			}
		}
		oldNames[pair.from] = version{}
		newNames = append(newNames, pair.to)
	}

	_, err := w.capture(ctx, "", func(ix *index, _ indexCache) error {
		if err := ix.put(ctx, oldNames); err != nil {
			return err
		}
		// Otherwise git would spell the new names' directories like others that it knows.
		ix.git = ix.git.WithSettings("core.ignoreCase=false")
		if err := ix.add(ctx, newNames); err != nil {
			return err
		}
		_, err := ix.save(w.savedIndex)
		return err
	})
	return err
}

func (w *Workspace) respellDir(dir, name string) error {
	if name == path.Base(dir) {
		return nil
	}
	return os.Rename(w.abs(dir), w.abs(path.Join(path.Dir(dir), name)))
}

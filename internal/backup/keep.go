package backup

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
)

const (
	// largestFile and allFiles bound what is copied.
	largestFile = 100 << 20
	allFiles    = 1 << 30
	// allKeepsakes bounds the copies of keepsakes, most of which nobody will miss.
	allKeepsakes = 100 << 20
	// smallFile is the size up to which a file is copied again whenever the person changes it. A larger one is
	// not, once the owner has changed it too: it is a database that something keeps writing.
	smallFile = 1 << 20
	// tries is how often a file is copied if it changes while that is done.
	tries = 3
)

// LeftOut are files that have no copy, by the reason. Each list is in order.
type LeftOut struct {
	// TooLarge are over the limit for one file, and NoRoom over that for all.
	TooLarge, NoRoom []string
	// Failed could not be read or written.
	Failed []string
}

// Keep copies the files that have changed since they were last copied, unless the owner changed them.
// The smallest go first, so that one large file cannot crowd out a hundred settings.
// It returns those that it leaves out for the first time. The records must have been saved.
func (s *Store) Keep() (left LeftOut, err error) {
	wanted, rooms := s.uncopied()
	for _, path := range wanted {
		known := s.files[path]
		s.dirty = true

		room := rooms.of(known)
		var reason *[]string
		switch {
		case known.Size > largestFile:
			reason = &left.TooLarge
		case known.Size > *room:
			reason = &left.NoRoom
		case s.copy(path) != nil:
			reason = &left.Failed
		default:
			*room -= known.Size
			known.Copy = known.Stamp
			known.Refused = ""
			continue
		}

		if known.Refused == "" && known.Kind != keepsake {
			*reason = append(*reason, path)
		}
		known.Refused = known.Stamp
		known.Copy = ""
		s.dropped = append(s.dropped, path)
	}

	for _, paths := range [][]string{left.TooLarge, left.NoRoom, left.Failed} {
		slices.Sort(paths)
	}
	return left, s.Save()
}

// rooms are the bytes that may yet be copied.
type rooms struct{ files, keepsakes int64 }

func (r *rooms) of(known *file) *int64 {
	if known.Kind == keepsake {
		return &r.keepsakes
	}
	return &r.files
}

// uncopied returns the files to copy, the smallest first, and the room that the other copies leave.
func (s *Store) uncopied() (wanted []string, room rooms) {
	room = rooms{files: allFiles, keepsakes: allKeepsakes}
	for path, known := range s.files {
		c := s.changes[path]
		ownerChanged := c != nil && !c.Same
		switch {
		case (known.Stamp == "" || known.Rebuilt) && c == nil:
			s.forget(path) // An earlier owner deleted or replaced it, and has its own copy.
		case known.Stamp == "", known.Stamp == known.Copy, known.Stamp == known.Refused,
			ownerChanged && (known.Stamp == c.After || known.Size > smallFile):
			if known.Copy != "" {
				*room.of(known) -= known.Size
			}
		default:
			wanted = append(wanted, path)
		}
	}

	slices.SortFunc(wanted, func(a, b string) int {
		return cmp.Or(cmp.Compare(s.files[a].Size, s.files[b].Size), cmp.Compare(a, b))
	})
	return wanted, room
}

// copy makes a file's latest copy. If the file will not hold still, the last try stands.
func (s *Store) copy(path string) error {
	original := s.original(path)
	dir, err := os.Stat(filepath.Dir(original))
	if err != nil {
		return err
	}
	s.files[path].DirMode = dir.Mode().Perm()
	if err := removeDirectory(s.latestCopy(path)); err != nil {
		return err
	}

	for range tries {
		before, _ := stampAt(original)
		err = replaceWithCopy(original, s.latestCopy(path), s.scratch())
		if after, _ := stampAt(original); after == before {
			break
		}
	}
	return err
}

// removeDirectory clears the way for a file that has taken the name of a directory.
func removeDirectory(path string) error {
	if info, err := os.Lstat(path); err == nil && info.IsDir() {
		return os.RemoveAll(path)
	}
	return nil
}

func (s *Store) scratch() string { return filepath.Join(s.dir, "scratch") }

// DropCopies removes the copies that no change needs. The next Keep makes them again.
func (s *Store) DropCopies() error {
	for _, known := range s.files {
		known.Copy = ""
		known.Refused = ""
		s.dirty = true
	}
	if err := s.Save(); err != nil {
		return err
	}

	if err := errors.Join(os.RemoveAll(s.latestCopy("")), os.RemoveAll(s.scratch())); err != nil {
		return fmt.Errorf("remove the copies of the ignored files: %w", err)
	}
	return nil
}

// Forget is DropCopies for a run that is over. Nothing is left of a project in which no item changed an ignored file.
func (s *Store) Forget() error {
	s.dirty = s.dirty || len(s.files) > 0
	clear(s.files)
	if err := s.DropCopies(); err != nil {
		return err
	}
	_ = os.Remove(s.dir) // It goes only if it is empty.
	return nil
}

// eachFile visits the files under dir, as far as they can be read.
func eachFile(dir string, visit func(path string, info fs.FileInfo)) {
	_ = filepath.Walk(dir, func(path string, info fs.FileInfo, err error) error {
		if err == nil && !info.IsDir() {
			visit(path, info)
		}
		return nil
	})
}

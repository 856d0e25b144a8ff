package backup

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"leopold/internal/disk"
)

// PutBack puts back the files that the owner has deleted, and returns them. A worker that deletes one again after
// it has been told means it. One that cannot be put back, because something else has its place, stays deleted.
func (s *Store) PutBack() (restored []string, err error) {
	var deleted []string
	for path, c := range s.changes {
		known := s.files[path]
		if known != nil && known.Kind != keepsake && known.Stamp == "" && known.Copy != "" && (c.ByCheck || !c.Told) {
			deleted = append(deleted, path)
			c.PutBack = c.PutBack || !c.ByCheck
			s.dirty = true
		}
	}
	// This is saved first, so that the worker is told even if the process dies now.
	if err := s.Save(); err != nil {
		return nil, err
	}

	slices.Sort(deleted)
	for _, path := range deleted {
		if !disk.Exists(s.original(path)) && s.write(s.latestCopy(path), path) == nil {
			s.compare(path, Check)
			restored = append(restored, path)
		}
	}
	return restored, s.Save()
}

// Told notes that the worker has heard of all that was put back.
func (s *Store) Told() error {
	for _, c := range s.changes {
		if c.isUntold() {
			c.Told = true
			s.dirty = true
		}
	}
	return s.Save()
}

// write gives a file of the checkout the content of a copy.
func (s *Store) write(source, path string) error {
	target := s.original(path)
	dir := filepath.Dir(target)
	if disk.Resolve(dir) != dir {
		return errors.New("its directory has become a symlink")
	}

	if !disk.Exists(dir) {
		mode := os.FileMode(0o777)
		if known := s.files[path]; known != nil {
			mode = cmp.Or(known.DirMode, mode)
		}
		if err := errors.Join(os.MkdirAll(filepath.Dir(dir), 0o777), os.Mkdir(dir, mode)); err != nil {
			return err
		}
	}
	if err := replaceWithCopy(source, target, s.staging); err != nil {
		return fmt.Errorf("write %s: %w", path, err)
	}
	return nil
}

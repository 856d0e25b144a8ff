package workspace

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"slices"
	"sync"
	"time"
)

// matchCheckout gives the workspace the checkout's empty directories, modes and exact bytes.
// It returns the workspace's inventory, or nil if it has changed anything.
func (s *stocking) matchCheckout(ctx context.Context, survey Survey) (inventory, error) {
	m := matching{stocking: s}
	var walks sync.WaitGroup
	walks.Go(func() { m.ours = s.inventory(survey) })
	walks.Go(func() { m.theirs = s.repo.checkout.inventory(s.source) })
	walks.Wait()

	if err := m.matchDirectories(); err != nil {
		return nil, err
	}
	if err := m.matchFiles(ctx); err != nil || m.changed {
		return nil, err
	}
	return m.ours, nil
}

// A matching is one call of matchCheckout.
type matching struct {
	*stocking
	// ours is the workspace's inventory, and theirs the checkout's.
	ours, theirs inventory
	changed      bool
}

func (m *matching) matchDirectories() error {
	for _, dir := range m.record.SetupDirs {
		if _, found := m.theirs[dir]; !found {
			m.theirs[dir] = fileState{Mode: fs.ModeDir | 0o755, Empty: true}
		}
	}

	var extra []string
	for dir, ours := range m.ours {
		if ours.Mode.IsDir() && !m.theirs[dir].Mode.IsDir() && !m.inTree(dir) && m.abs(dir) != m.Dir() {
			extra = append(extra, dir)
		}
	}
	slices.Sort(extra)
	for _, dir := range slices.Backward(extra) {
		if os.Remove(m.abs(dir)) == nil { // One that is not empty stays.
			m.changed = true
		}
	}

	for dir, theirs := range m.theirs {
		if !theirs.Mode.IsDir() {
			continue
		}
		mode := theirs.Mode | 0o700
		ours, found := m.ours[dir]
		otherMode := ours.Mode.IsDir() && ours.Mode != mode
		missing := !found && theirs.Empty && m.lstat(dir) == nil && len(m.obstacles(dir, nil)) == 0
		if !otherMode && !missing {
			continue
		}

		m.changed = true
		if err := errors.Join(os.MkdirAll(m.abs(dir), 0o777), os.Chmod(m.abs(dir), mode.Perm())); err != nil {
			return err
		}
	}
	return nil
}

// matchFiles also dates the sources after the build output that was copied,
// or a build tool would take output from other sources for up to date.
func (m *matching) matchFiles(ctx context.Context) error {
	now := time.Now()
	otherSize := map[string]version{}
	for file, v := range m.files {
		ours, found := m.ours[file]
		if !found || !ours.Mode.IsRegular() {
			continue
		}
		if time.Unix(0, ours.Time).Before(m.newest) {
			m.changed = true
			if err := os.Chtimes(m.abs(file), now, now); err != nil {
				return err
			}
		}

		theirs, found := m.theirs[file]
		if !found || !theirs.Mode.IsRegular() {
			continue
		}
		if mode := withExecutableBit(theirs.Mode, ours.Mode) | 0o400; mode != ours.Mode {
			m.changed = true
			if err := os.Chmod(m.abs(file), mode); err != nil {
				return err
			}
		}
		if theirs.Size != ours.Size && theirs.Mode&0o400 != 0 {
			otherSize[file] = v
		}
	}
	return m.matchBytes(ctx, otherSize)
}

// matchBytes copies the files that git takes for the same version although their bytes differ, as line ends may.
func (m *matching) matchBytes(ctx context.Context, candidates map[string]version) error {
	files, err := m.repo.checkout.stillAt(ctx, candidates)
	if err != nil {
		return err
	}
	for _, file := range files {
		m.changed = true
		if err := copyFile(m.repo.checkout.abs(file), m.abs(file)); err != nil {
			return err
		}
	}
	return m.rereadInIndex(ctx, files)
}

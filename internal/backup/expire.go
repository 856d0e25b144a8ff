package backup

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"leopold/internal/disk"
)

// Lifetime is how long a copy that a change needs is kept. It is as long as git keeps checkpoints.
const Lifetime = 30 * 24 * time.Hour

// Expire removes what has outlived Lifetime, also for projects that are no longer run or no longer there.
func (s *Store) Expire() error {
	projects := filepath.Dir(s.dir)
	entries, _ := os.ReadDir(projects) // No directory, no copies.

	var failures []error
	for _, entry := range entries {
		dir := filepath.Join(projects, entry.Name())
		for _, kept := range []string{"changes", "before"} {
			failures = append(failures, RemoveExpired(filepath.Join(dir, kept)))
		}

		// A run that crashed has left its latest copies. A live one rewrites their list.
		if dir != s.dir && isExpired(dir) {
			failures = append(failures, os.RemoveAll(dir))
		}
	}
	if err := errors.Join(failures...); err != nil {
		return fmt.Errorf("remove old copies of ignored files: %w", err)
	}
	return nil
}

// RemoveExpired removes the entries of dir that have outlived Lifetime.
func RemoveExpired(dir string) error {
	entries, _ := os.ReadDir(dir) // No directory, nothing to remove.
	for _, entry := range entries {
		if path := filepath.Join(dir, entry.Name()); isExpired(path) {
			if err := os.RemoveAll(path); err != nil {
				return err
			}
		}
	}
	return nil
}

func isExpired(path string) bool {
	info, err := os.Lstat(path)
	return err == nil && time.Since(info.ModTime()) > Lifetime
}

// A version is one copy that a change needs.
type version struct {
	// path is the file's in the checkout, and copy is where this version of it is.
	path, copy string
	size       int64
	keptAt     time.Time
}

// Trim keeps the copies that changes need within the limit for all files. A database that every item writes would
// otherwise fill the disk. Those of earlier runs go first, and then the later versions of large files.
// The version with which the run that began at since found each file always stays.
func (s *Store) Trim(since time.Time) error {
	versions, total := s.versions()
	first := map[string]bool{}
	for _, v := range versions {
		if total <= allFiles {
			break
		}
		inThisRun := !v.keptAt.Before(since)
		if inThisRun && !first[v.path] {
			first[v.path] = true
			continue
		}
		if v.size <= smallFile {
			continue
		}

		if err := removeParts(v.copy); err != nil {
			return fmt.Errorf("remove an old copy of %s: %w", v.path, err)
		}
		total -= v.size
	}
	return nil
}

// versions returns the copies that changes need, the oldest first, and their size.
func (s *Store) versions() (versions []version, total int64) {
	owners, _ := os.ReadDir(s.beforeDir("")) // No directory, no copies.
	for _, owner := range owners {
		dir := s.beforeDir(Owner(owner.Name()))
		keptAt := disk.ChangeTime(dir)
		eachFile(dir, func(kept string, _ fs.FileInfo) {
			if whole := disk.DatabaseOf(kept); whole == "" || !disk.Exists(whole) {
				_, size := stampAt(kept)
				path := strings.TrimPrefix(kept, dir+"/")
				versions = append(versions, version{path: path, copy: kept, size: size, keptAt: keptAt})
				total += size
			}
		})
	}

	slices.SortStableFunc(versions, func(a, b version) int { return a.keptAt.Compare(b.keptAt) })
	return versions, total
}

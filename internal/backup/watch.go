package backup

import (
	"slices"
	"unicode/utf8"

	"leopold/internal/disk"
	"leopold/internal/workspace"
)

// A kind says why a file is watched. One that a survey lists has none.
type kind string

const (
	// unsaved is huge, or in another repository.
	unsaved kind = "unsaved"
	// keepsake lies in build output. It may be deleted, so it is never put back unasked.
	keepsake kind = "keepsake"
)

// WatchUnsaved begins to watch files that no checkpoint holds although no survey lists them.
// It returns the new ones that are the person's.
func (s *Store) WatchUnsaved(files []string, authorOf func(path string) Author) (persons []string) {
	for _, path := range s.unwatched(files) {
		by := authorOf(path)
		s.files[path] = &file{Kind: unsaved}
		s.compare(path, by)
		if by == Person {
			persons = append(persons, path)
		}
	}
	return persons
}

// WatchKeepsakes begins to watch files of the person's that lie in build output.
func (s *Store) WatchKeepsakes(files []string) {
	for _, path := range s.unwatched(files) {
		s.files[path] = &file{Kind: keepsake}
		s.compare(path, Person)
	}
}

// unwatched returns those of files that are new, and no part of another.
func (s *Store) unwatched(files []string) []string {
	isListed := workspace.OneOf(files)
	return slices.DeleteFunc(slices.Clone(files), func(path string) bool {
		whole := disk.DatabaseOf(path)
		// JSON cannot hold a name that is not UTF-8.
		return s.files[path] != nil || !utf8.ValidString(path) || isListed(whole) || s.files[whole] != nil
	})
}

// IsAsFound reports whether the owner has touched a file, and left it with the content that it had.
func (s *Store) IsAsFound(path string) bool {
	c := s.changes[path]
	return c != nil && c.Same
}

// LostKeepsakes returns, in order, those that the owner has deleted or replaced: with a copy, and without.
func (s *Store) LostKeepsakes() (copied, noCopy []string) {
	for path, c := range s.changes {
		switch {
		case c.Kind != keepsake || c.Same:
		case c.Copied:
			copied = append(copied, path)
		default:
			noCopy = append(noCopy, path)
		}
	}
	slices.Sort(copied)
	slices.Sort(noCopy)
	return copied, noCopy
}

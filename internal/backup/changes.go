package backup

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"leopold/internal/disk"
	"leopold/internal/workspace"
)

// A change is what an owner did to one file. An empty stamp stands for no file.
type change struct {
	Kind   kind  `json:"kind,omitempty"`
	Before stamp `json:"before"`
	After  stamp `json:"after"`
	// Same says that the file has the content that it had before all the same.
	Same bool `json:"same,omitempty"`
	// Copied says that there is a copy of Before.
	Copied bool `json:"copied,omitempty"`
	// ByCheck says that the latest change was a check's, and not the worker's.
	ByCheck bool `json:"by_check,omitempty"`
	// PutBack says that the worker deleted it and it was put back, and Told that the worker knows.
	PutBack bool `json:"put_back,omitempty"`
	Told    bool `json:"told,omitempty"`

	// unsaved says that the copy of Before has yet to be made from the file's latest copy, or to be removed.
	unsaved bool
}

func (c *change) isUntold() bool { return c.PutBack && c.After != "" && !c.Told }

// An Author is who could have made a change.
type Author int

// The authors.
const (
	Person Author = iota
	Worker
	// Check is any command that Leopold runs itself.
	Check
)

// Compare looks at each file that is known, and puts whatever has changed down to an author.
func (s *Store) Compare(by Author) {
	for path := range s.files {
		s.compare(path, by)
	}
}

func (s *Store) compare(path string, by Author) {
	known := s.files[path]
	now, size := stampAt(s.original(path))
	if now == known.Stamp {
		return
	}
	s.dirty = true

	c := s.changes[path]
	if by != Person {
		c = s.beginChange(path)
		c.After = now
		c.ByCheck = by == Check
	}
	if c != nil && !c.Same && c.Copied && sameContent(s.original(path), s.copyBefore(path)) {
		c.After = now
		c.Same = true
		c.unsaved = true
		if known.Copy == c.Before {
			known.Copy = now
		}
	}

	known.Stamp = now
	known.Size = size
	known.Rebuilt = known.Kind == keepsake && c != nil && !c.Same
	wasMade := c != nil && c.Before == ""
	if now == "" && wasMade {
		delete(s.changes, path)
	}
	if now == "" && (wasMade || by == Person) {
		s.forget(path)
	}
}

// beginChange returns the owner's change to a file, which starts from the file as last seen unless it has begun.
func (s *Store) beginChange(path string) *change {
	c := s.changes[path]
	if c == nil {
		c = &change{Kind: s.files[path].Kind, Same: true}
		s.changes[path] = c
	}

	if known := s.files[path]; c.Same {
		if c.After != known.Stamp {
			c.Before = known.Stamp // The person has changed it since, or the change is new.
		}
		c.Same = false
		c.Copied = known.Stamp != "" && known.Copy == known.Stamp
		c.unsaved = c.Copied
	}
	return c
}

// copyBefore returns where the copy of a file is, as the owner found it.
func (s *Store) copyBefore(path string) string {
	if s.changes[path].unsaved {
		return s.latestCopy(path)
	}
	return filepath.Join(s.beforeDir(s.owner), path)
}

// saveChanges gives each copy that a change needs a second name, which outlives the first, and then writes the record.
func (s *Store) saveChanges() error {
	for path, c := range s.changes {
		if !c.unsaved {
			continue
		}
		source := s.latestCopy(path)
		c.unsaved = false
		target := s.copyBefore(path)
		if err := removeParts(target); err != nil {
			return err
		}

		if c.Copied = !c.Same && disk.Exists(source); c.Copied {
			if err := link(source, target); err != nil {
				return fmt.Errorf("keep the copy of %s: %w", path, err)
			}
		}
	}
	return writeRecords(s.changesPath(s.owner), s.changes)
}

func link(source, target string) error {
	if err := os.MkdirAll(filepath.Dir(target), 0o700); err != nil {
		return err
	}
	return eachPart(source, func(suffix string) error {
		// macOS would follow a symlink, and some file systems have no links.
		if !disk.IsLink(source+suffix) && os.Link(source+suffix, target+suffix) == nil {
			return nil
		}
		return disk.Copy(source+suffix, target+suffix)
	})
}

// Notice begins to watch the files of a survey that are new, and stops watching those that are no longer ignored.
// It returns the new ones that are the person's.
func (s *Store) Notice(survey workspace.Survey, authorOf func(path string) Author) (persons []string) {
	for path, known := range s.files {
		_, listed := survey.Files[path]
		inUnlisted := func(dir string) bool { return strings.HasPrefix(path, dir+"/") }
		if listed || known.Kind != "" || known.Stamp == "" || slices.ContainsFunc(survey.Unlisted, inUnlisted) {
			continue
		}
		// One that has only just gone is for the next comparison to find.
		if disk.Exists(s.original(path)) {
			s.forget(path)
			if c := s.changes[path]; c != nil && c.Before == "" {
				delete(s.changes, path)
			}
		}
	}

	for _, path := range s.unwatched(slices.Collect(maps.Keys(survey.Files))) {
		by := authorOf(path)
		s.files[path] = &file{}
		s.compare(path, by)
		if by == Person {
			persons = append(persons, path)
		}
	}
	return persons
}

// Changes are what an owner has done to ignored files. Each list is in order.
type Changes struct {
	Made, Changed, Deleted []string
	// Untold have been put back, and the worker that deleted them has not heard of it.
	Untold []string
	// NoCopy are those of Changed and Deleted that cannot be brought back.
	NoCopy []string
}

// Changes returns what the owner has done so far.
func (s *Store) Changes() (all Changes) {
	for _, path := range slices.Sorted(maps.Keys(s.changes)) {
		c := s.changes[path]
		if c.isUntold() {
			all.Untold = append(all.Untold, path)
		}

		switch {
		case c.Same, c.Kind == keepsake:
			continue
		case c.Before == "" && c.Kind == unsaved:
			continue // In a nested repository it may only have been as committed.
		case c.Before == "":
			all.Made = append(all.Made, path)
			continue
		case c.After == "":
			all.Deleted = append(all.Deleted, path)
		default:
			all.Changed = append(all.Changed, path)
		}
		if !c.Copied {
			all.NoCopy = append(all.NoCopy, path)
		}
	}
	return all
}

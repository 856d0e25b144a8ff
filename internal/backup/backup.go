// Package backup keeps private copies of the files in the person's checkout that no checkpoint holds, and a record of
// which item changed which, so that they can be brought back. Most are ignored ones; the rest are huge, or uncommitted
// in a nested repository. No copy ever enters git's objects.
//
// The copies lie outside the checkout, where no project-wide rewrite, archive or image build can reach them:
//
//	files.json            each file as it was last seen
//	now/PATH              its latest copy
//	changes/OWNER.json    what one item did
//	before/OWNER/PATH     each file as that item found it
package backup

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"

	"leopold/internal/disk"
	"leopold/internal/project"
)

// An Owner names whose changes are being recorded: an item, or a run between its items. It is safe in a file name.
type Owner string

// A Store is the copies of one project, and one owner's changes. Nothing is written to its records until Save.
// The caller keeps two from being saved at once.
type Store struct {
	top, dir string
	// staging is where a file is prepared on its way to the checkout. Git's directory is on the same
	// file system as a rule, and even a sandboxed worker may write there.
	staging string
	owner   Owner

	files   map[string]*file
	changes map[string]*change
	// dirty says that there is something to save, and dropped has the files whose copies go when it is.
	dirty   bool
	dropped []string
}

// A file is what is known of one watched file.
type file struct {
	Kind kind `json:"kind,omitempty"`
	// Rebuilt says that a keepsake has been replaced, so that what has its name now is only build output.
	Rebuilt bool `json:"rebuilt,omitempty"`
	// Stamp is the file as it was last seen. It is empty once the owner has deleted it.
	Stamp stamp `json:"stamp"`
	Size  int64 `json:"size"`
	// Copy is the version that its latest copy holds, if it has one.
	Copy stamp `json:"copy,omitempty"`
	// DirMode is the mode of its directory, which may be all that keeps it private.
	DirMode os.FileMode `json:"dir_mode,omitempty"`
	// Refused is a version that could not be copied. That is reported for the first, and not tried twice for any.
	Refused stamp `json:"refused,omitempty"`
}

// Open reads the records of a project.
func Open(p project.Project, owner Owner) *Store {
	s := &Store{top: p.Top, dir: dirOf(p), staging: p.GitDir, owner: owner}
	s.files = readRecords[file](s.filesPath())
	s.changes = readRecords[change](s.changesPath(owner))
	return s
}

func dirOf(p project.Project) string {
	state := project.StateDir(os.Getenv)
	if state == "" || disk.Within(p.Top, disk.Resolve(state)) {
		return p.Private("ignored", "copies")
	}
	sum := sha256.Sum256([]byte(p.Root))
	return filepath.Join(state, "ignored", fmt.Sprintf("%s-%x", filepath.Base(p.Root), sum[:4]))
}

// readRecords takes a file that is missing or damaged for an empty one. The files are then simply copied again.
func readRecords[T any](path string) map[string]*T {
	var stored map[string]T
	if disk.ReadJSON(path, &stored) != nil {
		stored = nil
	}

	records := make(map[string]*T, len(stored))
	for name, record := range stored {
		records[name] = &record
	}
	return records
}

func (s *Store) filesPath() string { return filepath.Join(s.dir, "files.json") }

func (s *Store) changesPath(owner Owner) string {
	return filepath.Join(s.dir, "changes", string(owner)+".json")
}

func (s *Store) original(path string) string { return filepath.Join(s.top, path) }

func (s *Store) latestCopy(path string) string { return filepath.Join(s.dir, "now", path) }

func (s *Store) beforeDir(owner Owner) string { return filepath.Join(s.dir, "before", string(owner)) }

// Before returns the directory that has the files which the owner changed, as it found them.
func (s *Store) Before() string { return s.beforeDir(s.owner) }

// Save writes the records. The owner's come first, so that no change is ever forgotten: after a crash
// between the two, the same change is only noticed again.
func (s *Store) Save() error {
	if !s.dirty {
		return nil
	}
	if err := os.MkdirAll(s.dir, 0o700); err != nil {
		return fmt.Errorf("make room for copies of the ignored files: %w; XDG_STATE_HOME can name another place", err)
	}

	if err := s.saveChanges(); err != nil {
		return err
	}
	if err := writeRecords(s.filesPath(), s.files); err != nil {
		return err
	}
	s.dirty = false
	return s.removeDropped()
}

func writeRecords[T any](path string, records map[string]*T) error {
	if len(records) == 0 {
		return disk.Remove(path)
	}
	data, err := json.Marshal(records)
	if err != nil {
		return err
	}
	return disk.Replace(path, data, 0o600)
}

// forget stops watching a file.
func (s *Store) forget(path string) {
	delete(s.files, path)
	s.dropped = append(s.dropped, path)
	s.dirty = true
}

func (s *Store) removeDropped() error {
	for _, path := range s.dropped {
		if err := removeParts(s.latestCopy(path)); err != nil {
			return fmt.Errorf("remove the copy of %s: %w", path, err)
		}
	}
	s.dropped = nil
	return nil
}

package workspace

import (
	"encoding/gob"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/google/renameio/v2"
)

// A baseline is how a lane stood when it was last furnished. What differs from it is the item's doing.
type baseline struct {
	Files inventory
	// Unlisted has a fingerprint for each of the survey's unlisted directories.
	Unlisted map[string]string
	// Sources are the checkout's ignored files when they were copied, and Ahead those that came from unlanded work.
	Sources map[string]IgnoredFile
	Ahead   map[string]content
	// Own are the item's extras that were in the lane already.
	Own Extras
}

func (w *Workspace) baselinePath() string { return filepath.Join(w.gitDir, "leopold-baseline") }

// baseline is empty for a lane that was never furnished, in which every ignored file is then new.
func (w *Workspace) baseline() (b baseline, err error) {
	file, err := os.Open(w.baselinePath())
	if errors.Is(err, fs.ErrNotExist) {
		return b, nil
	}
	if err != nil {
		return b, err
	}
	defer file.Close()

	err = gob.NewDecoder(file).Decode(&b)
	return b, err
}

func (w *Workspace) saveBaseline(b baseline) error {
	file, err := renameio.NewPendingFile(w.baselinePath(), renameio.WithTempDir(w.gitDir))
	if err != nil {
		return err
	}
	defer file.Cleanup() //nolint:errcheck // It has work to do only after another error.

	if err := gob.NewEncoder(file).Encode(b); err != nil {
		return err
	}
	return file.CloseAtomicallyReplace()
}

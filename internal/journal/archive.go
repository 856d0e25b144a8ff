package journal

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"leopold/internal/disk"
	"leopold/internal/project"
)

// Archive moves the decisions and events of a finished run, and a copy of its plan, to .leopold/runs.
func (j *Journal) Archive() error {
	j.mu.Lock()
	defer j.mu.Unlock()

	j.protecting = false
	if err := j.archiveTo(j.newArchive()); err != nil {
		return fmt.Errorf("archive the run: %w", err)
	}
	return nil
}

// newArchive names a directory by the time, and later than any that is there.
func (j *Journal) newArchive() string {
	for at := time.Now(); ; at = at.Add(time.Second) {
		dir := filepath.Join(j.project.Path(project.Archive), stamp(at))
		if !disk.Exists(dir) && !disk.Exists(dir+project.MissionSuffix) {
			return dir
		}
	}
}

func (j *Journal) archiveTo(dir string) error {
	if err := j.events.close(); err != nil {
		return err
	}
	if err := disk.Replace(filepath.Join(dir, string(project.Plan)), KeptPlan(j.project), 0o644); err != nil {
		return err
	}

	return j.moveTo(dir, project.Decisions, project.Events)
}

// moveTo moves those of the files that exist into dir.
func (j *Journal) moveTo(dir string, files ...project.File) error {
	for _, file := range files {
		err := os.Rename(j.project.Path(file), filepath.Join(dir, string(file)))
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}

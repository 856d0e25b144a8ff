package journal

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"leopold/internal/disk"
	"leopold/internal/project"
)

// While a run lasts it keeps a spare of each of these files in the git directory, and puts back any that is deleted.
var spared = []project.File{project.Mission, project.Charter, project.Guardrails, project.Plan, project.Decisions, project.State}

func (j *Journal) spare(file project.File) string { return j.project.Private("spare", string(file)) }

// Protect begins putting back what is deleted from .leopold. With renew, the files as they are now become the spares.
func (j *Journal) Protect(renew bool) error {
	j.mu.Lock()
	j.kept = true
	j.mu.Unlock()
	if renew {
		for _, file := range spared {
			// The spare plan is the record of Leopold's own ticks, so only KeepPlan writes it.
			if file == project.Plan {
				continue
			}
			if err := j.Keep(file); err != nil {
				return err
			}
		}
	}
	j.mu.Lock()
	defer j.mu.Unlock()
	for _, log := range []*lines{j.events, j.ledger} {
		if !renew && !disk.Exists(log.path) && os.MkdirAll(j.project.Dir(), 0o755) == nil {
			_ = os.Link(j.spareLog(log), log.path) // Without a spare the log starts again.
		}
		if err := j.openSpared(log); err != nil {
			return err
		}
	}
	return j.mend()
}

func (j *Journal) spareLog(log *lines) string { return j.spare(project.File(filepath.Base(log.path))) }

// openSpared opens a log and gives it a second name, which costs nothing however long it is.
// Where links cannot be made, the open file still serves this process.
func (j *Journal) openSpared(log *lines) error {
	if err := log.open(); err != nil {
		return err
	}
	_ = disk.Remove(j.spareLog(log))
	_ = os.Link(log.path, j.spareLog(log))
	return nil
}

// Keep renews the spare of one file.
func (j *Journal) Keep(file project.File) error {
	data, err := disk.Read(j.project.Path(file))
	if err != nil {
		return err
	}
	if data == nil {
		return disk.Remove(j.spare(file))
	}
	return disk.Replace(j.spare(file), data, 0o600)
}

// KeepPlan stores the plan that is in force, ticks and all.
func (j *Journal) KeepPlan(source []byte) error {
	return disk.Replace(j.spare(project.Plan), source, 0o600)
}

// KeptPlan returns the plan that was last in force, or nil.
func (j *Journal) KeptPlan() []byte {
	source, _ := os.ReadFile(j.spare(project.Plan)) // With no spare, the file in .leopold is all there is.
	return source
}

// Mend puts back what has been deleted.
func (j *Journal) Mend() error {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.mend()
}

func (j *Journal) mend() (err error) {
	// A recursive delete that is still at work can take the directory away again under a write.
	for range 3 {
		if err = j.mendOnce(); !errors.Is(err, fs.ErrNotExist) {
			break
		}
	}
	return err
}

func (j *Journal) mendOnce() error {
	if err := ignoreRuntimeFiles(j.project); err != nil || !j.kept {
		return err
	}
	for _, file := range spared {
		if disk.Exists(j.project.Path(file)) {
			continue
		}
		data, err := os.ReadFile(j.spare(file))
		if file == project.State && j.saved != nil {
			data, err = j.saved, nil
		}
		if err != nil {
			continue // The brief never had this file.
		}
		if err := disk.WriteIfMissing(j.project.Path(file), data); err != nil {
			return err
		}
	}
	return errors.Join(j.putBack(j.events), j.putBack(j.ledger))
}

// putBack writes a deleted log again from the file that is still open.
func (j *Journal) putBack(l *lines) error {
	if l.file == nil || disk.Exists(l.path) {
		return nil
	}
	deleted := l.file
	defer deleted.Close()
	*l = lines{path: l.path}
	if err := j.openSpared(l); err != nil {
		return err
	}
	_, err := io.Copy(l.file, io.NewSectionReader(deleted, 0, 1<<62))
	return err
}

// Archive moves the decisions and events of a finished run, and a copy of its plan, to .leopold/runs.
func (j *Journal) Archive() error {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.kept = false
	dir := filepath.Join(j.project.Path(project.Archive), stamp(time.Now()))
	for later := time.Second; disk.Exists(dir); later += time.Second {
		dir = filepath.Join(filepath.Dir(dir), stamp(time.Now().Add(later)))
	}
	err := errors.Join(j.events.close(), disk.Replace(filepath.Join(dir, string(project.Plan)), j.KeptPlan(), 0o644))
	for _, file := range []project.File{project.Decisions, project.Events} {
		if err == nil && disk.Exists(j.project.Path(file)) {
			err = os.Rename(j.project.Path(file), filepath.Join(dir, string(file)))
		}
	}
	if err != nil {
		return fmt.Errorf("archive the run: %w", err)
	}
	return nil
}

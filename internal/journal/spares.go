package journal

import (
	"errors"
	"fmt"
	"io/fs"
	"os"

	"leopold/internal/disk"
	"leopold/internal/project"
)

// While a run lasts it keeps a spare of each of these files in the git directory, and puts back any that is deleted.
var spared = []project.File{
	project.Mission, project.Charter, project.Guardrails, project.MissionGuardrails, project.Plan, project.Decisions,
}

func sparePath(p project.Project, file project.File) string { return p.Private("spare", string(file)) }

// Protect begins putting back what is deleted from .leopold, as it is now.
func (j *Journal) Protect() error {
	// Some tools walk git's directory too, and would find the spares.
	if err := errors.Join(project.OptOut(j.project.Dir()), project.OptOut(j.project.Private())); err != nil {
		return err
	}

	for _, file := range spared {
		// The spare plan is the record of Leopold's own ticks, so only KeepPlan writes it.
		if file == project.Plan {
			continue
		}
		if err := j.RenewSpare(file); err != nil {
			return err
		}
	}
	if err := errors.Join(j.events.renewSpare(), j.ledger.renewSpare()); err != nil {
		return err
	}
	return j.beginProtecting()
}

// ResumeProtecting is Protect for a run that another process began. It puts back what has been deleted since.
func (j *Journal) ResumeProtecting() error {
	if s, _ := decodeState(j.project.Private(resumeFile), verbatim); s != nil {
		view, err := encode(s.Public, "  ")
		if err != nil {
			return err
		}
		j.view = view
	}

	return j.beginProtecting()
}

func (j *Journal) beginProtecting() error {
	j.mu.Lock()
	defer j.mu.Unlock()

	j.protecting = true
	return j.restoreDeleted()
}

// RenewSpare makes one file, as it is now, its spare.
func (j *Journal) RenewSpare(file project.File) error {
	data, err := disk.Read(j.project.Path(file))
	if err != nil {
		return fmt.Errorf("keep a spare of %s: %w", file.Name(), err)
	}
	if data == nil {
		return disk.Remove(sparePath(j.project, file))
	}
	return disk.Replace(sparePath(j.project, file), data, 0o600)
}

// KeepPlan stores the plan that is in force, ticks and all.
func (j *Journal) KeepPlan(source []byte) error {
	return disk.Replace(KeptPlanPath(j.project), source, 0o600)
}

// KeptPlanPath returns where KeepPlan stores it.
func KeptPlanPath(p project.Project) string { return sparePath(p, project.Plan) }

// KeptPlan returns the plan that was last in force, or nil.
func KeptPlan(p project.Project) []byte {
	source, _ := os.ReadFile(KeptPlanPath(p)) // With no spare, the file in .leopold is all there is.
	return source
}

// RestoreDeleted puts back what has been deleted from .leopold, and a log that has been rewritten.
func (j *Journal) RestoreDeleted() error {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.restoreDeleted()
}

func (j *Journal) restoreDeleted() (err error) {
	// A recursive delete that is still at work can take the directory away again under a write.
	for range 3 {
		if err = j.restoreOnce(); !errors.Is(err, fs.ErrNotExist) {
			break
		}
	}
	return err
}

func (j *Journal) restoreOnce() error {
	if err := IgnoreRuntimeFiles(j.project); err != nil || !j.protecting {
		return err
	}

	for _, file := range spared {
		if disk.Exists(j.project.Path(file)) {
			continue
		}
		spare, err := os.ReadFile(sparePath(j.project, file))
		if err != nil {
			continue // The brief never had this file.
		}
		if err := disk.WriteIfMissing(j.project.Path(file), spare); err != nil {
			return err
		}
	}

	if path := j.project.Path(project.State); j.view != nil && !disk.Exists(path) {
		if err := disk.WriteIfMissing(path, j.view); err != nil {
			return err
		}
	}
	return errors.Join(j.events.mend(), j.ledger.mend())
}

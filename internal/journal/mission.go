package journal

import (
	"bytes"
	"fmt"
	"os"

	"leopold/internal/disk"
	"leopold/internal/project"
)

// missionEnd is the ledger's line between two missions. It has no key, so no reader takes it for an item.
const missionEnd = `{"mission_archived":true}`

func isMissionEnd(line []byte) bool { return bytes.Equal(line, []byte(missionEnd)) }

// ArchiveMission moves all that a mission's runs have left, and then the given files of its brief, to a directory
// in .leopold/runs, which it returns. The ledger stays, so that the mission's items can still be committed.
func (j *Journal) ArchiveMission(brief ...project.File) (dir string, err error) {
	j.mu.Lock()
	defer j.mu.Unlock()

	dir = j.newArchive() + project.MissionSuffix
	if err := j.archiveMissionTo(dir, brief); err != nil {
		return "", fmt.Errorf("archive the last mission: %w", err)
	}
	return dir, nil
}

func (j *Journal) archiveMissionTo(dir string, brief []project.File) error {
	if err := IgnoreRuntimeFiles(j.project); err != nil {
		return err
	}
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}

	if disk.Exists(j.ledger.path) {
		if err := j.ledger.append(func([]byte) ([]byte, error) { return []byte(missionEnd + "\n"), nil }); err != nil {
			return err
		}
	}

	left := []project.File{
		project.Inbox, project.Stop, project.Decisions, project.Events, project.State, project.WorkflowArgs,
	}
	if err := j.moveTo(dir, append(left, brief...)...); err != nil {
		return err
	}
	return j.archiveState(j.project.ArchivedIn(dir))
}

// archiveState keeps what the mission's pull request may yet have to tell, such as red checks and the audit.
func (j *Journal) archiveState(archived project.Project) error {
	state := j.project.Private(resumeFile)
	if !disk.Exists(state) {
		return nil
	}
	if err := os.MkdirAll(archived.Private(), 0o700); err != nil {
		return err
	}
	return os.Rename(state, archived.Private(resumeFile))
}

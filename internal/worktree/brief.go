package worktree

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"slices"

	"leopold/internal/disk"
	"leopold/internal/journal"
	"leopold/internal/project"
	"leopold/internal/text"
)

// standingFiles are the part of a brief that outlasts a mission.
func standingFiles() []project.File { return []project.File{project.Charter, project.Guardrails} }

func briefFiles() []project.File {
	return append(standingFiles(), project.Mission, project.MissionGuardrails, project.Plan, project.Decisions)
}

// A briefCopy has the sum of each file that a worktree was given. That of one which the checkout lacked is "".
type briefCopy map[project.File]string

func copyRecord(p project.Project) string { return p.Private("brief-copy.json") }

// copyBrief makes a worktree's brief those files of the checkout's, in place of any that it had.
func copyBrief(from, to project.Project, files []project.File) error {
	// What git has put there may be symlinks, which lead to the person's own brief.
	if disk.IsLink(to.Dir()) {
		if err := os.Remove(to.Dir()); err != nil {
			return err
		}
	}
	if err := os.MkdirAll(to.Dir(), 0o755); err != nil {
		return err
	}

	copied := briefCopy{}
	for _, file := range briefFiles() {
		if err := disk.Remove(to.Path(file)); err != nil {
			return err
		}
		if !slices.Contains(files, file) {
			continue
		}

		content, err := disk.Read(from.Path(file))
		if err == nil && content != nil {
			err = disk.Replace(to.Path(file), content, 0o644)
		}
		if err != nil {
			return fmt.Errorf("copy %s: %w", file.Name(), err)
		}
		copied[file] = sumOf(to, file)
	}

	record, err := json.Marshal(copied)
	if err != nil {
		return err
	}
	return disk.Replace(copyRecord(to), record, 0o644)
}

func sumOf(p project.Project, file project.File) string {
	content, err := os.ReadFile(p.Path(file))
	if err != nil {
		return ""
	}
	return fmt.Sprintf("%x", sha256.Sum256(content))
}

// followBrief deals with a checkout whose brief has changed since the worktree was given it. Until the worktree has
// been used, the change is a correction. After that it may as well be the next mission, and is only pointed out.
func followBrief(from, to project.Project, tell func(string)) error {
	var copied briefCopy
	if err := disk.ReadJSON(copyRecord(to), &copied); err != nil {
		return err
	}

	edited := func(file project.File) bool { return sumOf(to, file) != copied[file] }
	if state, err := journal.ReadState(to); state == nil && err == nil && !slices.ContainsFunc(briefFiles(), edited) {
		return copyBrief(from, to, briefFiles())
	}

	var changed []string
	for _, file := range briefFiles() {
		sum, wasCopied := copied[file]
		if now := sumOf(from, file); wasCopied && file != project.Decisions && now != sum && now != sumOf(to, file) {
			changed = append(changed, string(file))
		}
	}
	if len(changed) > 0 {
		tell(fmt.Sprintf("Your checkout's %s changed after this worktree was made. "+
			"Its run goes by its own brief, in %s.", text.Names(changed), to.Dir()))
	}
	return nil
}

package custody

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"time"
	"unicode"

	"leopold/internal/disk"
	"leopold/internal/journal"
	"leopold/internal/journal/event"
	"leopold/internal/lazy"
	"leopold/internal/markdown"
	"leopold/internal/plan"
	"leopold/internal/project"
	"leopold/internal/text"
)

// A wording is the text of the brief's files, by their paths. On disk it is in base64, so that a rename
// which strays into git's directory does not find its word there too.
type wording map[string][]byte

// readWording leaves out the files that are missing or cannot be read. The journal puts back those that are deleted.
func readWording(p project.Project) wording {
	paths := []string{journal.KeptPlanPath(p)}
	for _, file := range []project.File{
		project.Mission, project.Charter, project.Guardrails, project.MissionGuardrails, project.Plan,
		project.Decisions, project.Amendments, project.WorkflowArgs,
	} {
		paths = append(paths, p.Path(file))
	}

	found := wording{}
	for _, path := range paths {
		if source, err := markdown.ReadFile(path); err == nil {
			found[path] = source
		}
	}
	return found
}

// rememberBrief notes the brief's wording, before a command can change it.
func (u *update) rememberBrief() error {
	data, err := json.Marshal(readWording(u.project))
	if err != nil {
		return err
	}
	return disk.ReplaceUnsynced(u.project.Private(briefFile), data, 0o600)
}

// GuardBrief takes back the rewording of a command that is still running. It comes before Leopold reads or adds to
// the brief, and again after it has added to it.
func (k *Keeper) GuardBrief() error {
	if !readState(k.project).commandRuns() {
		return nil
	}
	return k.update(func(u *update) error {
		// Only a hook's call can have been interrupted unseen, and then the person may have done anything since.
		if !slices.ContainsFunc(u.Calls, func(c call) bool { return c.Command && c.Tracker.Alive() }) {
			return nil
		}
		return u.guardBrief(u.now)
	})
}

// RecoverBrief does the same for a run that was killed in the middle of a command. It reports whether it had to.
func (k *Keeper) RecoverBrief() (reworded bool, err error) {
	if !slices.ContainsFunc(readState(k.project).Calls, call.isAbandoned) {
		return false, nil
	}

	before := readWording(k.project)
	err = k.update(func(*update) error { return nil }) // Every update begins by ending the calls that were abandoned.
	return !maps.EqualFunc(before, readWording(k.project), bytes.Equal), err
}

// guardBrief takes back each rewording that a command can have made since rememberBrief, and no later than until.
func (u *update) guardBrief(until time.Time) error {
	var before wording
	_ = disk.ReadJSON(u.project.Private(briefFile), &before) // After a power cut there is nothing to go by.
	now := readWording(u.project)
	if maps.EqualFunc(before, now, bytes.Equal) {
		return nil
	}

	displaced := filepath.Join(u.project.Path(project.Displaced), time.Now().UTC().Format("20060102T150405.000Z"))
	var kept []string
	for _, path := range slices.Sorted(maps.Keys(before)) {
		after, exists := now[path]
		wanted := withoutRewording(path, before[path], after)
		if !exists || bytes.Equal(wanted, after) || disk.ChangeTime(disk.Resolve(path)).After(until) {
			continue
		}
		if !hasSameWords(before[path], after) {
			if u.onlyHarmlessChecksRun() {
				continue
			}
			for _, c := range u.Calls {
				u.noteRewording(c, true)
			}
		}

		if path != journal.KeptPlanPath(u.project) {
			// The ending keeps formatters away from it.
			copyPath := filepath.Join(displaced, filepath.Base(path)+".txt")
			if err := u.keepDisplaced(copyPath, after); err != nil {
				return err
			}
			name, _ := filepath.Rel(u.project.Root, copyPath) // It lies under the root.
			kept = append(kept, name)
		}
		// If the person has saved again meanwhile, their text stands.
		if err := disk.ReplaceIfUnchanged(path, after, wanted); err != nil && !errors.Is(err, disk.ErrChanged) {
			return fmt.Errorf("put back the brief: %w", err)
		}
	}

	if len(kept) > 0 {
		u.tell(event.Warningf("The brief was reworded while a command ran, so its wording was put back. "+
			"If that edit was yours, make it again while no command runs. The displaced text is in %s",
			text.Names(kept)))
	}
	return u.rememberBrief()
}

// noteRewording notes that a call has run, if it is a check, and whether it has ever changed the brief's words.
func (s *state) noteRewording(c call, reworded bool) {
	if c.Check == "" {
		return
	}
	if s.Rewords == nil {
		s.Rewords = map[string]bool{}
	}
	s.Rewords[c.Check] = s.Rewords[c.Check] || reworded
}

// onlyHarmlessChecksRun reports whether each running command is a check that has so far left the brief's words alone.
// Other words are then the person's, who would otherwise be locked out of their brief for as long as the tests take.
func (s *state) onlyHarmlessChecksRun() bool {
	return !slices.ContainsFunc(s.Calls, func(c call) bool {
		return c.Command && !c.lingers() && (!c.Routine || s.Rewords[c.Check])
	})
}

// hasSameWords reports whether two texts differ only as a formatter would make them: in spaces, marks,
// and the numbers of a list.
func hasSameWords(a, b []byte) bool {
	words := func(source []byte) [][]byte {
		source = listNumber().ReplaceAll(source, nil)
		return bytes.FieldsFunc(source, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsNumber(r) })
	}
	return slices.EqualFunc(words(a), words(b), bytes.Equal)
}

var listNumber = lazy.Regexp(`(?m)^[ \t>]*\d+[.)][ \t]`)

// withoutRewording returns what is to stand of a file that has changed.
func withoutRewording(path string, before, after []byte) []byte {
	switch file := project.File(filepath.Base(path)); {
	case bytes.Equal(before, after), file == project.Decisions && bytes.HasPrefix(after, before):
		return after
	case file == project.Plan:
		return plan.WithoutRewording(before, after)
	default:
		return before
	}
}

func (u *update) keepDisplaced(path string, content []byte) error {
	ignoreAll := filepath.Join(u.project.Path(project.Displaced), ".gitignore")
	err := errors.Join(disk.WriteIfMissing(ignoreAll, []byte("*\n")), disk.Replace(path, content, 0o644))
	if err != nil {
		return fmt.Errorf("keep the displaced text of the brief: %w", err)
	}
	return nil
}

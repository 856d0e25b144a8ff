package draft

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"leopold/internal/brief"
	"leopold/internal/disk"
	"leopold/internal/journal"
	"leopold/internal/launch"
	"leopold/internal/plan"
	"leopold/internal/project"
	"leopold/internal/text"
)

// A predecessor is the mission that a project has now, if it has one.
type predecessor struct {
	project project.Project
	state   *journal.State
	// exists says that there is a plan, or has been a run.
	exists bool
	// kept are the files of its brief that outlive it.
	kept []project.File
}

// readPredecessor fails if a run is live, or if the mission is unfinished and is not to be replaced.
func readPredecessor(r Request) (predecessor, error) {
	state, err := journal.ReadState(r.Project)
	if err != nil && !errors.Is(err, journal.ErrUnreadable) {
		return predecessor{}, err
	}
	if state.Live() {
		return predecessor{}, journal.ErrLive
	}

	// A plan that has never run may itself be what is drafted from.
	planned := !brief.IsBlank(r.Project, project.Plan) && !r.Source.IsPlanOf(r.Project)
	last := predecessor{project: r.Project, state: state, exists: planned || state != nil}

	// A mission that the person has written, and that has no plan yet, is the new plan's.
	last.kept = []project.File{project.Charter, project.Guardrails}
	if !last.exists {
		last.kept = append(last.kept, project.Mission)
	}
	last.kept = slices.DeleteFunc(last.kept, func(file project.File) bool { return brief.IsBlank(r.Project, file) })

	if r.Replace || !planned && !state.Continues(false) {
		return last, nil
	}
	if left := whatIsLeft(r.Project, state); left != "" {
		return last, fmt.Errorf("the mission in %s is not finished: %s\n"+
			"Go on with it by `leopold run` alone, or add --replace to archive it and begin this one",
			project.DirName, left)
	}
	return last, nil
}

func whatIsLeft(p project.Project, state *journal.State) string {
	current, err := journal.ReadPlan(p, state)
	if err != nil || current.Err() != nil {
		return "its plan does not read"
	}

	var flow *plan.Flow
	if state != nil {
		flow = &state.Flow
	}
	pending := slices.DeleteFunc(current.Standings(flow), func(s plan.Standing) bool { return !s.State.Pending() })
	switch {
	case len(pending) > 0:
		return fmt.Sprintf("it has %s, from %s", text.Count(len(pending), "open item"), pending[0].Item)
	case state.Continues(false):
		return "every item is ticked, but its run has not completed"
	default:
		return ""
	}
}

// archive moves the mission out of the way, with any template that was never filled in, and says what became of it.
func (last predecessor) archive(j *journal.Journal) (notes []string, err error) {
	// The plan is last: while it is there, a crash has left a mission that the next try archives.
	files := []project.File{
		project.Charter, project.Guardrails, project.MissionGuardrails, project.Mission, project.Plan,
	}
	files = slices.DeleteFunc(files, func(file project.File) bool {
		return slices.Contains(last.kept, file) || !disk.Exists(last.project.Path(file))
	})
	if len(files) == 0 && !last.exists {
		return nil, nil
	}

	if err := launch.PutAwayCrash(last.project, last.state); err != nil {
		return nil, err
	}
	dir, err := j.ArchiveMission(files...)
	if err != nil || !last.exists {
		return nil, err
	}
	return last.notes(filepath.Join(project.Archive.Name(), filepath.Base(dir))), nil
}

// notes say what became of it, once it is archived in dir.
func (last predecessor) notes(dir string) []string {
	notes := []string{"The last mission is archived in " + dir + "."}

	ledger, _ := journal.ReadLedger(last.project) // `leopold commit` reports one that does not read.
	needsNoCommit := func(f journal.Finished) bool { return f.Commit != "" || f.After == f.Before }
	uncommitted := slices.DeleteFunc(ledger, needsNoCommit)
	if len(uncommitted) > 0 {
		notes[0] += " `leopold commit` can still commit " + text.Count(len(uncommitted), "finished item") + "."
	}

	if last.state == nil {
		return notes
	}
	inLanes := false
	for _, id := range last.state.Unfinished() {
		item := last.state.Items[id]
		inLanes = inLanes || item.Lane > 0
		if item.UsesCheckout() {
			notes = append(notes, fmt.Sprintf("What its item %d had begun is still in your files.", item.Number))
		}
	}
	if inLanes {
		notes = append(notes, "The next run saves any unfinished work in its lanes as patches.")
	}
	return notes
}

// Package report reads what a project's runs have left in .leopold, and sums it up:
// as a Mission, which status, the morning report and the dashboard show, and as insights.
// It writes nothing, and works alike for a run that is live, paused, crashed, finished or archived.
package report

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	"leopold/internal/journal"
	"leopold/internal/journal/inbox"
	"leopold/internal/project"
)

// A Condition is how a project's run stands.
type Condition string

// The conditions.
const (
	Unstarted  Condition = "unstarted"
	Running    Condition = "running"
	Waiting    Condition = "waiting" // live, and held by a usage limit or an outage
	Stopped    Condition = "stopped"
	Crashed    Condition = "crashed"
	Complete   Condition = "complete"
	Unreadable Condition = "unreadable"
)

// An Overview is a project as it stands now. It comes from state.json and PLAN.md, whatever the length of the journal.
type Overview struct {
	Condition Condition
	// State is empty, never nil, where there is no run to read.
	State *journal.State
	Plan  *Survey
	// Inbox is what the person has said and the run has not taken yet.
	Inbox []inbox.Note

	worktree project.Worktree
}

// ReadOverview reads a project's overview.
func ReadOverview(p project.Project) (Overview, error) {
	o, err := ReadRunOverview(p)
	if err != nil {
		return o, err
	}
	o.Plan = ReadSurvey(p, o.State)
	o.State.Renumber(o.Plan.items())
	o.Inbox = inbox.Read(p)
	return o, nil
}

// ReadRunOverview is ReadOverview without the Plan and the Inbox, for a caller that keeps its own.
func ReadRunOverview(p project.Project) (Overview, error) {
	state, err := journal.ReadState(p)
	o := Overview{State: cmp.Or(state, &journal.State{}), worktree: p.Worktree}

	switch live := state.Live(); {
	case errors.Is(err, journal.ErrUnreadable):
		o.Condition = Unreadable
	case err != nil:
		return o, fmt.Errorf("read how the run stands: %w", err)
	case state == nil:
		o.Condition = Unstarted
	case live && state.Wait != nil:
		o.Condition = Waiting
	case live:
		o.Condition = Running
	case state.Active:
		o.Condition = Crashed
	case state.StoppedReason == journal.PlanComplete:
		o.Condition = Complete
	default:
		o.Condition = Stopped
	}
	return o, nil
}

// Live reports whether the run is going on now.
func (o Overview) Live() bool { return o.Condition == Running || o.Condition == Waiting }

// HasRun reports whether there is a run to describe.
func (o Overview) HasRun() bool { return o.Condition != Unstarted && o.Condition != Unreadable }

// Working reports whether the run's clock is going.
// It is stopped during a wait, and while every item in progress waits for the person.
func (o Overview) Working() bool {
	asking := len(o.State.Asking())
	return o.Condition == Running && (asking == 0 || asking < len(o.State.Items))
}

// Elapsed is the run's working time in seconds, as of now.
func (o Overview) Elapsed(now time.Time) float64 {
	if o.Working() {
		return o.State.ElapsedSeconds + max(now.Sub(o.State.UpdatedAt).Seconds(), 0)
	}
	return o.State.ElapsedSeconds
}

// ShownPhase is the phase to show for an item: while the run waits, whatever needs the model waits too.
func (o Overview) ShownPhase(phase journal.Phase) journal.Phase {
	if o.Condition == Waiting && needsModel(phase) {
		return journal.Waiting
	}
	return phase
}

// Spend is the run's dollars and tokens in words.
func (o Overview) Spend() string {
	return o.State.Spend()
}

package report

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"reflect"
	"slices"
	"time"

	"leopold/internal/brief"
	"leopold/internal/journal"
	"leopold/internal/journal/inbox"
	"leopold/internal/plan"
	"leopold/internal/project"
)

// A Mission is how a project stands: its run, each item, the decisions, and what needs the person.
// The report, the status and the dashboard all show this and work nothing out for themselves.
// It comes from every file but events.jsonl, so reading it takes no longer as that grows.
type Mission struct {
	Overview
	// Items are those of the plan, and then the finished ones that have left it.
	Items []Item
	// Decisions are those of the work under review, riskiest first.
	Decisions []Decision
	// Edition changes whenever Items or Decisions may have.
	Edition int

	// finished is the work under review: this run's, and what earlier runs left uncommitted.
	finished []journal.Finished
	// usual is how long an item of this run takes, or 0 until one has finished.
	usual      time.Duration
	amendments int
}

// ReadMission reads how a project stands.
func ReadMission(p project.Project) (*Mission, error) { return NewFollower(p).Read() }

// A Follower reads a mission again and again, and each time only the files that have changed.
type Follower struct {
	project project.Project
	seen    map[project.File]fs.FileInfo
	mission Mission
	failure error
}

// NewFollower returns a follower that has read nothing yet.
func NewFollower(p project.Project) *Follower {
	f := &Follower{project: p, seen: map[project.File]fs.FileInfo{}}
	f.mission.State = &journal.State{}
	return f
}

// Read returns the mission as it is now. With an error it returns what could be read.
func (f *Follower) Read() (*Mission, error) {
	if f.failure != nil {
		clear(f.seen)
	}

	m := &f.mission
	before := m.State
	edited := f.changed(project.Plan, project.Ledger)
	stateErr := f.readState(edited)

	var itemsErr, decisionsErr, amendmentsErr error
	replanned := edited || !samePlanState(before, m.State)
	if replanned {
		itemsErr = f.readItems()
	}
	if m.State != before {
		m.State.Renumber(m.Plan.items())
	}
	// The decisions are read after the state, since a run logs an answer before it closes the question.
	if f.changed(project.Decisions) || replanned {
		m.Decisions, decisionsErr = ReadDecisions(f.project, m.began())
		m.Edition++
	}
	if f.changed(project.Amendments) {
		var amendments []brief.Amendment
		amendments, amendmentsErr = brief.ReadAmendments(f.project)
		m.amendments = len(amendments)
	}
	m.Inbox = inbox.Read(f.project)

	f.failure = errors.Join(stateErr, itemsErr, decisionsErr, amendmentsErr)
	read := *m
	return &read, f.failure
}

// changed reports whether any of the files is other than it was when last asked about.
func (f *Follower) changed(files ...project.File) (changed bool) {
	for _, file := range files {
		now, _ := os.Stat(f.project.Path(file)) // Whoever reads it reports why it cannot be read.
		before, looked := f.seen[file]
		f.seen[file] = now
		changed = changed || !looked || !sameFile(before, now)
	}
	return changed
}

func sameFile(a, b fs.FileInfo) bool {
	if a == nil || b == nil {
		return a == b
	}
	return os.SameFile(a, b) && a.Size() == b.Size() && a.ModTime().Equal(b.ModTime())
}

// readState reads it anew also if the plan was edited, since the one to renumber must be no earlier Mission's.
func (f *Follower) readState(edited bool) error {
	m := &f.mission
	ownerDied := m.Live() && !m.State.Live()
	if !f.changed(project.State) && !ownerDied && !edited {
		return nil
	}

	read, err := ReadRunOverview(f.project)
	if err != nil {
		read.Condition = Unreadable
	}
	read.Plan = m.Plan
	m.Overview = read
	return err
}

// samePlanState reports whether two states agree on all that decides how the plan and the ledger are read.
func samePlanState(a, b *journal.State) bool {
	parts := func(s *journal.State) []any {
		return []any{s.Run, s.StartedAt, s.Active, s.Parallel, s.Flow, s.Order, s.Bindings}
	}
	return a == b || reflect.DeepEqual(parts(a), parts(b))
}

func (f *Follower) readItems() error {
	m := &f.mission
	m.Plan = ReadSurvey(f.project, m.State)
	ledger, err := journal.ReadLedger(f.project)
	m.listItems(ledger)
	if err != nil {
		return fmt.Errorf("read the finished items: %w", err)
	}
	return nil
}

// began returns when the work under review began.
func (m *Mission) began() time.Time {
	began := m.State.StartedAt
	for _, f := range m.finished {
		if f.Began.Before(began) {
			began = f.Began
		}
	}
	return began
}

// SecondsLeft estimates the working time to come, or is 0 where nothing honest can be said:
// before an item has finished, while one waits for the person, and while one takes far longer than is usual.
func (m *Mission) SecondsLeft(now time.Time) float64 {
	overdue := func(id plan.ID) bool { return now.Sub(m.State.Items[id].Began) > 2*m.usual+time.Minute }
	if m.usual == 0 || len(m.State.Asking()) > 0 || slices.ContainsFunc(m.State.Unfinished(), overdue) {
		return 0
	}

	longest := 0
	for _, standing := range m.Plan.Standings {
		longest = max(longest, standing.Height)
	}
	// Lanes share out the open items, but cannot shorten their longest chain.
	rounds := max(float64(m.Plan.Progress.Open)/float64(max(m.State.Parallel, 1)), float64(longest))
	if len(m.State.Items) > 0 {
		rounds = max(rounds-0.5, 0) // Those in progress are half done, on average.
	}
	return rounds * m.usual.Seconds()
}

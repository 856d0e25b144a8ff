package dashboard

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"time"

	"leopold/internal/agent/adapters"
	"leopold/internal/journal"
	"leopold/internal/journal/inbox"
	"leopold/internal/plan"
	"leopold/internal/project"
	"leopold/internal/text"
	"leopold/internal/view/report"
)

// A model is what the pages know of a project.
// Refreshing it reads only the files that changed, and only the new events.
type model struct {
	project project.Project
	seen    map[project.File]fs.FileInfo

	overview               report.Overview
	stateErr, decisionsErr error
	history                *history

	status    *status
	items     []item
	decisions []decision
}

func newModel(p project.Project) *model {
	return &model{
		project:  p,
		seen:     map[project.File]fs.FileInfo{},
		overview: report.Overview{State: &journal.State{}},
	}
}

// whole returns everything, as of the last refresh.
func (m *model) whole() update {
	u := update{Whole: true, Status: m.status, Replanned: true, Items: m.items, Decisions: &m.decisions}
	u.Spend, u.Spans = m.history.whole()
	return u
}

// refresh returns what has changed since the last time, and whether anything has.
func (m *model) refresh() (update, bool) {
	var u update
	before := m.overview.State
	m.readState()
	state := m.overview.State

	if m.changed(project.Plan) || state != before && !samePlanState(before, state) {
		m.readPlan(&u)
	}
	if m.changed(project.Decisions) || !state.StartedAt.Equal(before.StartedAt) {
		m.readDecisions(state.StartedAt)
		u.Decisions = &m.decisions
	}

	if m.history == nil || m.history.reader.Stale() {
		m.history = newHistory(m.project)
	}
	eventsErr := m.history.read(&u, m.overview.Condition == report.Crashed)

	status := m.currentStatus(errors.Join(m.stateErr, m.decisionsErr, eventsErr))
	if !reflect.DeepEqual(status, m.status) {
		m.status = status
		u.Status = status
	}
	if u.Whole {
		return m.whole(), true
	}
	return u, !reflect.ValueOf(u).IsZero()
}

// changed reports whether a file is other than it was at the last call.
func (m *model) changed(file project.File) bool {
	now, _ := os.Stat(m.project.Path(file)) // Whoever reads it reports why it cannot be read.
	before, looked := m.seen[file]
	m.seen[file] = now
	if now == nil || before == nil {
		return !looked || now != before
	}
	return !os.SameFile(before, now) || before.Size() != now.Size() || !before.ModTime().Equal(now.ModTime())
}

func (m *model) readState() {
	ownerDied := m.overview.Live() && !m.overview.State.Live()
	if !m.changed(project.State) && m.stateErr == nil && !ownerDied {
		return
	}

	survey := m.overview.Plan
	m.overview, m.stateErr = report.ReadRunOverview(m.project)
	if m.stateErr != nil {
		m.overview.Condition = report.Unreadable
	}
	m.overview.Plan = survey
}

// samePlanState reports whether two states agree on all that decides how the plan is read.
func samePlanState(a, b *journal.State) bool {
	return reflect.DeepEqual(a.Flow, b.Flow) &&
		reflect.DeepEqual(a.Order, b.Order) &&
		reflect.DeepEqual(a.Bindings, b.Bindings)
}

func (m *model) readPlan(u *update) {
	m.overview.Plan = report.ReadSurvey(m.project, m.overview.State)
	items := make([]item, len(m.overview.Plan.Standings))
	for i, standing := range m.overview.Plan.Standings {
		items[i] = itemOf(standing)
	}

	if slices.EqualFunc(m.items, items, func(a, b item) bool { return a.ID == b.ID }) {
		for i := range items {
			if !reflect.DeepEqual(&items[i], &m.items[i]) {
				u.Items = append(u.Items, items[i])
			}
		}
	} else {
		u.Replanned = true
		u.Items = items
	}
	m.items = items
}

func itemOf(standing plan.Standing) item {
	planned := standing.Item
	shown := item{
		ID:     planned.ID,
		Number: planned.Number,
		Title:  text.Line(text.Safe(planned.Title), 200),
		Kind:   planned.Kind,
		State:  standing.State,
		After:  planned.After,
	}
	for _, route := range planned.Routes {
		shown.Routes = append(shown.Routes, route.Target)
	}
	return shown
}

func (m *model) readDecisions(since time.Time) {
	var read []report.Decision
	read, m.decisionsErr = report.ReadDecisions(m.project, since)

	m.decisions = make([]decision, len(read))
	for i, d := range read {
		m.decisions[i] = decision{
			Number:   d.Number,
			Title:    d.Title,
			Risk:     d.Risk.String(),
			Fork:     d.Fork,
			Charter:  d.Charter,
			Decision: d.Decision.Decision,
			Why:      d.Why,
			Reversal: d.Reversal,
		}
	}
}

func (m *model) currentStatus(failure error) *status {
	h := m.history
	o := m.overview
	o.Inbox = inbox.Read(m.project)

	s := &status{
		Status:      o.Status(h.actions),
		Project:     text.Safe(filepath.Base(m.project.Root)),
		Verdict:     o.Verdict(),
		Working:     o.Working(),
		SecondsLeft: o.SecondsLeft(h.tally),
		SpentByRole: maps.Clone(h.tally.SpentByRole),
		Tokens:      tokensToShow(o.State.Public, h.tally),
		Zero:        h.zero,
		Open:        h.openSpans(),
		Stopping:    o.Live() && inbox.StopRequested(m.project),
	}

	for _, note := range o.Inbox {
		if note.Steers() {
			s.Steering++
		}
	}
	if failure != nil {
		s.Failure = text.Safe(failure.Error())
	}
	return s
}

func tokensToShow(totals journal.Public, tally *report.Tally) map[string]int64 {
	if totals.CountsDollars() && totals.UnpricedTokens == 0 && totals.BudgetTokens == 0 {
		return nil
	}

	tokens := map[string]int64{}
	for name, roles := range tally.Tokens {
		for role, used := range roles {
			tokens[text.Safe(adapters.Title(name)+" "+role)] = used
		}
	}
	return tokens
}

package dashboard

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"path/filepath"
	"reflect"
	"slices"
	"time"

	"leopold/internal/brief"
	"leopold/internal/journal/inbox"
	"leopold/internal/project"
	"leopold/internal/text"
	"leopold/internal/view/feed"
	"leopold/internal/view/report"
)

// A model is what the pages have been told of a project, from which it works out what is news to them.
type model struct {
	project  project.Project
	follower *report.Follower
	// inWorkflow reports whether a session runs the plan as a workflow, of which the project keeps no record.
	inWorkflow func() bool
	history    *history

	mission   *report.Mission
	status    *status
	needs     []report.Need
	decisions []decision
}

func newModel(p project.Project) *model {
	return &model{
		project:    p,
		follower:   report.NewFollower(p),
		inWorkflow: func() bool { return false },
		history:    newHistory(nil),
		mission:    &report.Mission{},
	}
}

// whole returns everything, as of the last refresh.
func (m *model) whole() update {
	return update{
		Whole:     true,
		Status:    m.status,
		Replanned: true,
		Items:     m.mission.Items,
		Needs:     m.needs,
		Decisions: m.decisions,
		Retimed:   true,
		Spans:     m.history.lastSpans(keptSpans),
	}
}

// refresh returns what has changed since the last time.
func (m *model) refresh() (u update) {
	before := m.mission
	var readErr, eventsErr error
	m.mission, readErr = m.follower.Read()

	if m.mission.Edition != before.Edition {
		u.Replanned, u.Items = changedItems(before.Items, m.mission.Items)
		if decisions := decisionsOf(m.mission); !reflect.DeepEqual(decisions, m.decisions) {
			m.decisions = decisions
			u.Decisions = decisions
		}
	}
	if m.history.reader != nil {
		eventsErr = m.history.read(&u, m.mission.Condition == report.Crashed)
	}

	status := m.currentStatus(errors.Join(readErr, eventsErr))
	if !reflect.DeepEqual(status.Needs, m.needs) {
		m.needs = status.Needs
		u.Needs = m.needs
	}
	status.Needs = nil // They can be many, and seldom change.
	if m.status == nil || !slices.Equal(encode(update{Status: status}), encode(update{Status: m.status})) {
		m.status = status
		u.Status = status
	}
	return u
}

// changedItems returns those that differ, or all of them if the list itself is another.
func changedItems(before, now []report.Item) (replanned bool, changed []report.Item) {
	if !slices.EqualFunc(before, now, func(a, b report.Item) bool { return a.ID == b.ID }) {
		return true, now
	}

	for i := range now {
		if !reflect.DeepEqual(&before[i], &now[i]) {
			changed = append(changed, now[i])
		}
	}
	return false, changed
}

func decisionsOf(mission *report.Mission) []decision {
	given := func(field string) string {
		if text.SaysNothing(field) {
			return ""
		}
		return field
	}

	decisions := make([]decision, len(mission.Decisions))
	for i, d := range mission.Decisions {
		decisions[i] = decision{
			Number:   d.Number,
			Item:     d.Item,
			Title:    d.Title,
			Risk:     d.Risk.String(),
			Yours:    d.Risk == report.Yours,
			Answers:  d.By == brief.ByPersonAnswering,
			When:     feed.Date(d.At),
			Fork:     given(d.Fork),
			Charter:  given(d.Charter),
			Decision: d.Decision.Decision,
			Why:      given(d.Why),
			Reversal: given(d.Reversal),
		}
	}
	return decisions
}

func (m *model) currentStatus(failure error) *status {
	mission := m.mission
	h := m.history
	agents := mission.State.DescribeAgents()
	id := sha256.Sum256([]byte(m.project.Root))

	s := &status{
		Status:      mission.Status(h.actions),
		Project:     text.Safe(filepath.Base(m.project.Root)),
		ProjectID:   fmt.Sprintf("%x", id[:8]),
		Verdict:     mission.Verdict(),
		Working:     mission.Working(),
		SecondsLeft: mission.SecondsLeft(time.Now()),
		Spend:       spendMeters(mission.State.Public),
		Agents:      text.Safe(agents),
		Started:     feed.Date(mission.State.StartedAt),
		Shares:      h.shares(agents != ""),
		Zero:        h.zero,
		Open:        h.openSpans(),
		Stopping:    mission.Live() && inbox.StopRequested(m.project),
	}
	if m.inWorkflow() {
		s.Verdict = report.WorkflowVerdict()
	}

	for _, note := range mission.Inbox {
		if note.Steers() {
			s.Steering = append(s.Steering, text.Safe(note.Text))
		}
	}
	if failure != nil {
		s.Failure = text.Safe(failure.Error())
	}
	return s
}

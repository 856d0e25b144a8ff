package report

import (
	"fmt"
	"strings"
	"time"

	"leopold/internal/agent"
	"leopold/internal/agent/adapters"
	"leopold/internal/journal"
	"leopold/internal/plan"
	"leopold/internal/project"
	"leopold/internal/text"
	"leopold/internal/view/feed"
)

// Status is what `leopold status` says. As JSON it has the public fields of state.json, if there is one.
type Status struct {
	*journal.Public
	// Active is false if the run's owner is dead, whatever state.json says.
	Active     bool         `json:"active"`
	Condition  Condition    `json:"condition"`
	Progress   Progress     `json:"progress"`
	InProgress []InProgress `json:"in_progress"`
	Questions  []Question   `json:"questions"`
	// Needs has the open questions too, and all else that the report opens with.
	Needs       []Need `json:"needs,omitzero"`
	PlanProblem string `json:"plan_problem,omitempty"`
	Next        string `json:"next"`

	mission *Mission
}

// InProgress is an item that has begun and is not finished.
type InProgress struct {
	ID       plan.ID       `json:"id"`
	Number   int           `json:"index"`
	Title    string        `json:"item"`
	Phase    journal.Phase `json:"phase"`
	Lane     int           `json:"lane"`
	Attempts int           `json:"attempts"`
	Began    time.Time     `json:"began"`
	// Agent is its worker's, once it has one.
	Agent agent.Name `json:"agent,omitempty"`
	// By is that agent's name for people, if the run has any but the usual one.
	By string `json:"by,omitempty"`
	// Cost is its Spending in words, once there is any.
	journal.Spending
	Cost string `json:"cost,omitempty"`
	// Action is the latest thing that its worker did, while the run is live.
	Action string `json:"action,omitempty"`
}

// ReadStatus returns the project's status, in a time that does not grow with its journal.
func ReadStatus(p project.Project) (*Status, error) {
	m, err := ReadMission(p)
	if err != nil {
		return nil, err
	}

	actions := Actions{}
	if m.Live() {
		events, err := journal.RecentEvents(p)
		if err != nil {
			return nil, fmt.Errorf("read the latest events: %w", err)
		}
		for i := range events {
			actions.Add(&events[i])
		}
	}
	return m.Status(actions), nil
}

// Status sums the mission up.
func (m *Mission) Status(actions Actions) *Status {
	s := &Status{
		Active:      m.Live(),
		Condition:   m.Condition,
		Progress:    m.Plan.Progress,
		InProgress:  []InProgress{},
		Questions:   m.Questions(),
		PlanProblem: m.Plan.Problem,
		Next:        m.Verdict().Next,
		Needs:       m.Needs(),
		mission:     m,
	}
	if m.HasRun() {
		public := m.State.Public
		public.StoppedDetail = text.Safe(public.StoppedDetail)
		s.Public = &public
	}

	for _, id := range m.State.Unfinished() {
		item := m.State.Items[id]
		begun := InProgress{
			ID:       id,
			Number:   item.Number,
			Title:    text.Safe(item.Title),
			Phase:    m.ShownPhase(item.Phase),
			Lane:     item.Lane,
			Attempts: item.Attempts,
			Began:    item.Began,
			Spending: item.Spending,
			Cost:     feed.Cost(item.Spending),
		}
		if item.Attempt != nil {
			begun.Agent = item.Attempt.Agent
		}
		if begun.Agent != "" && m.State.DescribeAgents() != "" {
			begun.By = text.Safe(adapters.Title(begun.Agent))
		}
		if e, acted := actions[id]; acted && m.Live() {
			begun.Action = feed.Describe(e).Headline
		}
		s.InProgress = append(s.InProgress, begun)
	}
	return s
}

// Actions remembers the latest thing that each item's worker did in its present phase.
type Actions map[plan.ID]journal.Event

// Add takes an event into account.
func (a Actions) Add(e *journal.Event) {
	switch e.Name {
	case journal.Activity:
		a[e.ID] = *e
	case journal.PhaseChange, journal.ItemDone, journal.ItemIncomplete:
		delete(a, e.ID)
	default:
	}
}

// Text lays the status out for a terminal.
func (s *Status) Text(p feed.Printer) string {
	v := s.mission.Verdict()
	opening := p.Block(v.Tone, v.Tone.Mark()+" "+v.title(), 0)
	if v.Detail != "" {
		opening += p.Block(feed.Neutral, v.Detail, 2)
	}
	if v.Output != "" {
		opening += p.Block(feed.Faint, v.Output, 2)
	}

	parts := []string{opening, table(p, s.figures())}
	if items := s.items(p); items != "" {
		parts = append(parts, items)
	}
	for _, q := range s.Questions {
		parts = append(parts, questionText(p, q))
	}
	if s.PlanProblem != "" {
		title := p.Block(feed.Caution, "! The plan cannot run as it is", 0)
		parts = append(parts, title+p.Block(feed.Neutral, s.PlanProblem, 2))
	}
	if needs := s.otherNeeds(p); needs != "" {
		parts = append(parts, needs)
	}
	parts = append(parts, p.Block(feed.Neutral, v.Next, 0))
	return strings.Join(parts, "\n")
}

// otherNeeds has a line for each need that has no place of its own above.
func (s *Status) otherNeeds(p feed.Printer) string {
	const most = 5

	var lines []string
	for _, need := range s.Needs {
		if need.Kind != OpenQuestion && need.Kind != StoppedRun && need.Kind != InvalidPlan {
			lines = append(lines, text.Line(need.Title+" "+need.Text+" "+strings.Join(need.Code, ", "), 200))
		}
	}
	if len(lines) == 0 {
		return ""
	}

	if more := len(lines) - most; more > 0 {
		lines = append(lines[:most], s.mission.worktree.Advise(fmt.Sprintf("and %d more: see `leopold report`", more)))
	}
	return p.Block(feed.Caution, "! Needs you", 0) + p.Block(feed.Neutral, strings.Join(lines, "\n"), 2)
}

func questionText(p feed.Printer, q Question) string {
	if q.Answered {
		return p.Block(feed.Choice, fmt.Sprintf("◆ Your answer for item %d is saved", q.Number), 0) +
			p.Block(feed.Neutral, q.Answer, 2)
	}
	return p.Block(feed.Asking, fmt.Sprintf("? Item %d needs you", q.Number), 0) + p.Block(feed.Neutral, q.Text, 2)
}

func (s *Status) figures() []row {
	rows := []row{{"Plan", s.Progress.String()}}
	if s.Public == nil {
		return rows
	}

	now := time.Now()
	elapsed := feed.Seconds(s.mission.Elapsed(now))
	if s.TimeBudgetSeconds > 0 {
		elapsed += " of " + feed.Seconds(s.TimeBudgetSeconds)
	}
	attempts := fmt.Sprintf("%d of %d; %d of %d failures in a row",
		s.Iteration, s.MaxIterations, s.ConsecutiveFailures, s.MaxFailures)

	if agents := s.DescribeAgents(); agents != "" {
		rows = append(rows, row{"Agents", text.Line(agents, 200)})
	}
	return append(rows,
		row{"Spend", s.mission.Spend()},
		row{"Attempts", attempts},
		row{"Time", elapsed + ", since " + feed.Clock(s.StartedAt, now)},
	)
}

func (s *Status) items(p feed.Printer) string {
	var b strings.Builder
	for _, item := range s.InProgress {
		doing := []string{"unfinished"}
		if s.Active {
			doing[0] = text.Safe(string(item.Phase))
		}
		if item.Attempts > 1 {
			doing = append(doing, fmt.Sprintf("attempt %d", item.Attempts))
		}
		if item.Lane > 0 {
			doing = append(doing, fmt.Sprintf("lane %d", item.Lane))
		}
		if item.By != "" {
			doing = append(doing, item.By)
		}
		if item.Action != "" {
			doing = append(doing, item.Action)
		}

		b.WriteString(p.Block(feed.Opening, fmt.Sprintf("#%d %s", item.Number, text.Line(item.Title, 200)), 2))
		b.WriteString(p.Block(feed.Faint, strings.Join(doing, " · "), 5))
	}
	return b.String()
}

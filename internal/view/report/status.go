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
	Active      bool         `json:"active"`
	Condition   Condition    `json:"condition"`
	Progress    Progress     `json:"progress"`
	InProgress  []InProgress `json:"in_progress"`
	Questions   []Question   `json:"questions"`
	PlanProblem string       `json:"plan_problem,omitempty"`
	Next        string       `json:"next"`

	overview Overview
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
	// Action is the latest thing that its worker did, while the run is live.
	Action string `json:"action,omitempty"`
}

// ReadStatus returns the project's status, in a time that does not grow with its journal.
func ReadStatus(p project.Project) (*Status, error) {
	o, err := ReadOverview(p)
	if err != nil {
		return nil, err
	}

	actions := Actions{}
	if o.Live() {
		events, err := journal.RecentEvents(p)
		if err != nil {
			return nil, fmt.Errorf("read the latest events: %w", err)
		}
		for i := range events {
			actions.Add(&events[i])
		}
	}
	return o.Status(actions), nil
}

// Status sums the overview up.
func (o Overview) Status(actions Actions) *Status {
	s := &Status{
		Active:      o.Live(),
		Condition:   o.Condition,
		Progress:    o.Plan.Progress,
		InProgress:  []InProgress{},
		Questions:   o.Questions(),
		PlanProblem: o.Plan.Problem,
		Next:        o.Verdict().Next,
		overview:    o,
	}
	if o.HasRun() {
		public := o.State.Public
		public.StoppedDetail = text.Safe(public.StoppedDetail)
		s.Public = &public
	}

	for _, id := range o.State.Unfinished() {
		item := o.State.Items[id]
		begun := InProgress{
			ID:       id,
			Number:   item.Number,
			Title:    text.Safe(item.Title),
			Phase:    o.ShownPhase(item.Phase),
			Lane:     item.Lane,
			Attempts: item.Attempts,
			Began:    item.Began,
		}
		if item.Attempt != nil {
			begun.Agent = item.Attempt.Agent
		}
		if e, acted := actions[id]; acted && o.Live() {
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
	v := s.overview.Verdict()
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
	parts = append(parts, p.Block(feed.Neutral, v.Next, 0))
	return strings.Join(parts, "\n")
}

func questionText(p feed.Printer, q Question) string {
	if q.Answered {
		return p.Block(feed.Choice, fmt.Sprintf("◆ Your answer for item %d is saved", q.Number), 0)
	}
	return p.Block(feed.Asking, fmt.Sprintf("? Item %d needs you", q.Number), 0) + p.Block(feed.Neutral, q.Text, 2)
}

func (s *Status) figures() []row {
	rows := []row{{"Plan", s.Progress.String()}}
	if s.Public == nil {
		return rows
	}

	now := time.Now()
	elapsed := feed.Seconds(s.overview.Elapsed(now))
	if s.TimeBudgetSeconds > 0 {
		elapsed += " of " + feed.Seconds(s.TimeBudgetSeconds)
	}
	attempts := fmt.Sprintf("%d of %d; %d of %d failures in a row",
		s.Iteration, s.MaxIterations, s.ConsecutiveFailures, s.MaxFailures)

	if agents := s.DescribeAgents(); agents != "" {
		rows = append(rows, row{"Agents", text.Line(agents, 200)})
	}
	return append(rows,
		row{"Spend", s.overview.Spend()},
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
		if item.Agent != "" && s.DescribeAgents() != "" {
			doing = append(doing, adapters.Title(item.Agent))
		}
		if item.Action != "" {
			doing = append(doing, item.Action)
		}

		b.WriteString(p.Block(feed.Opening, fmt.Sprintf("#%d %s", item.Number, text.Line(item.Title, 200)), 2))
		b.WriteString(p.Block(feed.Faint, strings.Join(doing, " · "), 5))
	}
	return b.String()
}

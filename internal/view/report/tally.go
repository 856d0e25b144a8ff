package report

import (
	"cmp"

	"leopold/internal/agent"
	"leopold/internal/journal"
	"leopold/internal/plan"
)

// Figures are what a stretch of events adds up to.
type Figures struct {
	Items struct {
		Done       int `json:"done"`
		FirstTry   int `json:"done_at_first_attempt"`
		Attempts   int `json:"attempts"`
		Failed     int `json:"failed_attempts"`
		HandedOver int `json:"hand_overs"`
	} `json:"items"`
	WorkerTurns int `json:"worker_turns"`
	Decisions   int `json:"decisions"`
	Questions   int `json:"questions"`
	Denials     int `json:"denials"`
	Conflicts   int `json:"merge_conflicts"`
	Waits       int `json:"waits"`

	Checks  map[journal.Outcome]int `json:"checks"`
	Reviews map[journal.Outcome]int `json:"reviews"`
	Tools   map[string]int          `json:"tool_calls"`

	journal.Spending
	SpentByRole map[string]float64 `json:"spent_by_role"`
	// Tokens has each agent's tokens, by role.
	Tokens map[agent.Name]map[string]int64 `json:"tokens_by_agent"`
	// PhaseSeconds adds up the items' time, so with lanes it is more than the clock's.
	PhaseSeconds map[journal.Phase]float64 `json:"seconds_by_phase"`
}

// A Tally adds up events as they come.
type Tally struct {
	Figures
	// ByItem has every item that an event was about.
	ByItem map[plan.ID]*ItemTally
	*Timeline
}

// An ItemTally is one item's share.
type ItemTally struct {
	Number int    `json:"index"`
	Title  string `json:"item"`
	journal.Spending
	Attempts int `json:"attempts"`

	asking bool
}

// NewTally returns a tally of no events.
func NewTally() *Tally {
	t := &Tally{
		Figures: Figures{
			Checks:      map[journal.Outcome]int{},
			Reviews:     map[journal.Outcome]int{},
			Tools:       map[string]int{},
			SpentByRole: map[string]float64{},
			Tokens:      map[agent.Name]map[string]int64{},
		},
		ByItem:   map[plan.ID]*ItemTally{},
		Timeline: &Timeline{Open: map[plan.ID]Span{}, seconds: map[journal.Phase]float64{}},
	}
	t.PhaseSeconds = t.seconds
	return t
}

// Add counts an event.
func (t *Tally) Add(e *journal.Event) {
	t.updateSpans(e)
	item := t.item(e)

	switch e.Name {
	case journal.Activity:
		if e.Tool != "" {
			t.Tools[e.Tool]++
		}
	case journal.Cost:
		t.addCost(e)
		item.AddSpending(e.Spending())
	case journal.ItemStart:
		if e.Outcome != journal.Resumed {
			t.Items.Attempts++
			item.Attempts++
		}
	case journal.ItemDone:
		t.Items.Done++
		t.Items.FirstTry += oneIf(item.Attempts <= 1)
	case journal.ItemIncomplete:
		t.Items.HandedOver += oneIf(e.Outcome == journal.HandedOver)
		t.Items.Failed += oneIf(e.Outcome != journal.HandedOver && e.Outcome != journal.Left)
	case journal.Check:
		countOutcome(t.Checks, e.Outcome)
	case journal.Review:
		countOutcome(t.Reviews, e.Outcome)
	case journal.WorkerTurn:
		t.WorkerTurns++
	case journal.Decision:
		t.Decisions++
	case journal.Question:
		t.Questions += oneIf(!item.asking) // A run that is continued repeats its questions.
		item.asking = true
	case journal.Answer:
		item.asking = false
	case journal.GuardBlock:
		t.Denials++
	case journal.Merge:
		t.Conflicts += oneIf(e.Outcome == journal.Conflict)
	case journal.WaitBegins:
		t.Waits++
	default:
	}
}

func (t *Tally) addCost(e *journal.Event) {
	role := cmp.Or(e.Role, "other")
	t.AddSpending(e.Spending())
	t.SpentByRole[role] += e.USD

	if e.Tokens > 0 {
		if t.Tokens[e.Agent] == nil {
			t.Tokens[e.Agent] = map[string]int64{}
		}
		t.Tokens[e.Agent][role] += e.Tokens
	}
}

// item returns the share that an event adds to. For an event that is about no item, it is one that nothing keeps.
func (t *Tally) item(e *journal.Event) *ItemTally {
	item := t.ByItem[e.ID]
	if item == nil {
		item = &ItemTally{}
		if e.ID != "" {
			t.ByItem[e.ID] = item
		}
	}
	item.Number = cmp.Or(e.Index, item.Number)
	item.Title = cmp.Or(e.Item, item.Title)
	return item
}

// countOutcome skips an empty outcome, which is what the original Leopold's events have.
func countOutcome(counts map[journal.Outcome]int, outcome journal.Outcome) {
	if outcome != "" {
		counts[outcome]++
	}
}

func oneIf(condition bool) int {
	if condition {
		return 1
	}
	return 0
}

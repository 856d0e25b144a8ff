package report

import (
	"cmp"
	"time"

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

	SpentUSD    float64            `json:"spent_usd"`
	SpentByRole map[string]float64 `json:"spent_by_role"`
	// PhaseSeconds adds up the items' time, so with lanes it is more than the clock's.
	PhaseSeconds map[journal.Phase]float64 `json:"seconds_by_phase"`
}

// A Tally adds up events as they come.
type Tally struct {
	Figures
	// ByItem has every item that an event was about.
	ByItem map[plan.ID]*ItemTally
	// Open has the phase that each item is in. Closed, if set, hears of each phase as it ends.
	Open   map[plan.ID]Span
	Closed func(Span)

	doneSeconds float64
	latest      time.Time
}

// An ItemTally is one item's share.
type ItemTally struct {
	Number   int     `json:"index"`
	Title    string  `json:"item"`
	SpentUSD float64 `json:"spent_usd"`
	Attempts int     `json:"attempts"`

	asking bool
}

// A Span is the time that an item spent in one phase.
type Span struct {
	ID       plan.ID
	Number   int
	Lane     int
	Phase    journal.Phase
	From, To time.Time
}

// NewTally returns a tally of no events.
func NewTally() *Tally {
	return &Tally{
		Figures: Figures{
			Checks: map[journal.Outcome]int{}, Reviews: map[journal.Outcome]int{}, Tools: map[string]int{},
			SpentByRole: map[string]float64{}, PhaseSeconds: map[journal.Phase]float64{},
		},
		ByItem: map[plan.ID]*ItemTally{},
		Open:   map[plan.ID]Span{},
	}
}

// Add counts an event.
func (t *Tally) Add(e *journal.Event) {
	t.time(e)
	item := t.item(e)
	switch e.Name {
	case journal.Activity:
		if e.Tool != "" {
			t.Tools[e.Tool]++
		}
	case journal.Cost:
		t.SpentUSD += e.USD
		t.SpentByRole[cmp.Or(e.Role, "other")] += e.USD
		item.SpentUSD += e.USD
	case journal.ItemStart:
		if e.Outcome != journal.Resumed {
			t.Items.Attempts++
			item.Attempts++
		}
	case journal.ItemDone:
		t.Items.Done++
		t.Items.FirstTry += count(item.Attempts <= 1)
		t.doneSeconds += e.Seconds
	case journal.ItemIncomplete:
		t.Items.HandedOver += count(e.Outcome == journal.HandedOver)
		t.Items.Failed += count(e.Outcome != journal.HandedOver && e.Outcome != journal.Left)
	case journal.Check:
		t.Checks[cmp.Or(e.Outcome, journal.Missing)]++
	case journal.Review:
		t.Reviews[cmp.Or(e.Outcome, journal.Missing)]++
	case journal.WorkerTurn:
		t.WorkerTurns++
	case journal.Decision:
		t.Decisions++
	case journal.Question:
		t.Questions += count(!item.asking) // A run that is continued repeats its questions.
		item.asking = true
	case journal.Answer:
		item.asking = false
	case journal.GuardBlock:
		t.Denials++
	case journal.Merge:
		t.Conflicts += count(e.Outcome == journal.Conflict)
	case journal.Waiting:
		t.Waits++
	default:
	}
}

// item returns the share that an event adds to, which is kept only if the event is about an item.
func (t *Tally) item(e *journal.Event) *ItemTally {
	item := t.ByItem[e.ID]
	if item == nil {
		item = &ItemTally{}
		if e.ID != "" {
			t.ByItem[e.ID] = item
		}
	}
	item.Number, item.Title = cmp.Or(e.Index, item.Number), cmp.Or(e.Item, item.Title)
	return item
}

func (t *Tally) time(e *journal.Event) {
	switch e.Name {
	case journal.PhaseChange:
		t.close(e.ID, e.Time)
		t.Open[e.ID] = Span{ID: e.ID, Number: e.Index, Lane: e.Lane, Phase: e.Phase, From: e.Time}
	case journal.ItemDone, journal.ItemIncomplete, journal.ItemLeft:
		t.close(e.ID, e.Time)
	case journal.Stop:
		t.latest = e.Time
		t.CloseAll()
	case journal.RunStart:
		t.CloseAll()
	default:
	}
	t.latest = e.Time
}

// CloseAll ends the open phases at the latest event, which is all that is known of a run that died.
func (t *Tally) CloseAll() {
	for id := range t.Open {
		t.close(id, t.latest)
	}
}

func (t *Tally) close(id plan.ID, at time.Time) {
	span, open := t.Open[id]
	if !open {
		return
	}
	delete(t.Open, id)
	span.To = at
	t.PhaseSeconds[span.Phase] += max(at.Sub(span.From).Seconds(), 0)
	if t.Closed != nil {
		t.Closed(span)
	}
}

func count(counts bool) int {
	if counts {
		return 1
	}
	return 0
}

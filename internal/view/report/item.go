package report

import (
	"slices"
	"strings"
	"time"

	"leopold/internal/journal"
	"leopold/internal/plan"
	"leopold/internal/text"
	"leopold/internal/view/feed"
)

// Gone is the state of a finished item that has left the plan.
const Gone plan.State = "gone"

// An Item is one item of a mission. What changes while it is being worked on is in InProgress.
type Item struct {
	ID     plan.ID    `json:"id"`
	Number int        `json:"index"`
	Title  string     `json:"title"`
	Kind   plan.Kind  `json:"kind"`
	State  plan.State `json:"state"`
	After  []plan.ID  `json:"after,omitempty"`
	Routes []plan.ID  `json:"routes,omitempty"`
	// WaitsFor and Lacks are what keeps it from starting.
	WaitsFor []plan.ID `json:"waits_for,omitempty"`
	Lacks    []Signal  `json:"lacks,omitempty"`
	// Finish is nil unless Leopold ticked it.
	Finish *Finish `json:"finish,omitempty"`

	// Planned is nil for an item that is Gone.
	Planned *plan.Item `json:"-"`
}

// Body returns what the plan says of the item beyond its Title, and so all of a title that was too long for that.
func (i Item) Body() string {
	if i.Planned == nil {
		return ""
	}
	rest := strings.TrimPrefix(text.Safe(i.Planned.Text), i.Title)
	return text.Clip(strings.Trim(rest, "\n"), 32<<10)
}

// A Signal is one that an item needs, with the items that can set it.
type Signal struct {
	Name string    `json:"signal"`
	From []plan.ID `json:"from,omitempty"`
}

// A Finish sums up the one time that counts of an item's being done. Mission.Account has the rest.
type Finish struct {
	Key string `json:"key"`
	// ToReview says that it is of this run, or has not been committed.
	ToReview bool   `json:"to_review,omitempty"`
	Gist     string `json:"gist"`
	journal.Spending
	Cost   string `json:"cost"`
	Files  int    `json:"files"`
	Doubts int    `json:"doubts,omitempty"`

	Entry *journal.Finished `json:"-"`
}

// Item returns the item with an id, if there is one.
func (m *Mission) Item(id plan.ID) (Item, bool) {
	i := slices.IndexFunc(m.Items, func(item Item) bool { return item.ID == id })
	if i < 0 {
		return Item{}, false
	}
	return m.Items[i], true
}

// listItems joins the plan and the ledger.
func (m *Mission) listItems(ledger []journal.Finished) {
	planned := m.Plan.items()
	emitters := map[string][]plan.ID{}
	for _, standing := range m.Plan.Standings {
		for _, emit := range standing.Item.Emits {
			emitters[emit.Key] = slices.Compact(append(emitters[emit.Key], standing.Item.ID))
		}
	}

	finishes := journal.FinishedItems(planned, ledger)
	listed := map[*journal.Finished]*plan.Item{}
	m.Items = make([]Item, len(planned))
	for i, standing := range m.Plan.Standings {
		m.Items[i] = plannedItem(standing, emitters)
		if f := finishes[standing.Item.ID]; f != nil && standing.Item.Done {
			listed[f] = standing.Item
			m.Items[i].Finish = finishOf(f, f.Run == m.State.Run || f.Commit == "")
		}
	}

	m.finished = nil
	for i := range ledger {
		f := &ledger[i]
		item := listed[f]
		switch {
		case item != nil && (f.Run == m.State.Run || f.Commit == ""):
			m.finished = append(m.finished, asOfToday(*f, item))
		case f.Run == m.State.Run && finishes[f.ID] == nil:
			m.finished = append(m.finished, *f)
			m.Items = append(m.Items, goneItem(f))
		case f.Run == m.State.Run:
			m.finished = append(m.finished, *f) // Its box has been opened by hand.
		}
	}
	m.usual = usualTime(m.Items, m.State.Run)
}

// asOfToday gives an entry the words and the number that its item has now, which is what the commands take.
func asOfToday(f journal.Finished, item *plan.Item) journal.Finished {
	f.ID = item.ID
	f.Number = item.Number
	f.Title = item.Title
	return f
}

func plannedItem(standing plan.Standing, emitters map[string][]plan.ID) Item {
	planned := standing.Item
	item := Item{
		ID:       planned.ID,
		Number:   planned.Number,
		Title:    shownTitle(planned.Title),
		Kind:     planned.Kind,
		State:    standing.State,
		After:    planned.After,
		WaitsFor: standing.WaitsFor,
		Planned:  planned,
	}
	for _, route := range planned.Routes {
		item.Routes = append(item.Routes, route.Target)
	}
	for _, signal := range standing.MissingSignals {
		item.Lacks = append(item.Lacks, Signal{Name: text.Safe(signal), From: emitters[signal]})
	}
	return item
}

func goneItem(f *journal.Finished) Item {
	return Item{
		ID:     f.ID,
		Number: f.Number,
		Title:  shownTitle(f.Title),
		Kind:   plan.Work,
		State:  Gone,
		Finish: finishOf(f, true),
	}
}

func shownTitle(title string) string { return text.Line(text.Safe(title), 200) }

func finishOf(f *journal.Finished, toReview bool) *Finish {
	return &Finish{
		Key:      f.Key,
		ToReview: toReview,
		Gist:     text.Line(text.Safe(f.Summary), 200),
		Spending: f.Spending,
		Cost:     feed.Cost(f.Spending),
		Files:    f.FileCount,
		Doubts:   len(f.Doubts),
		Entry:    f,
	}
}

// usualTime is the median of a run's items, so that one which waited all night for an answer does not count for much.
func usualTime(items []Item, run string) time.Duration {
	var times []time.Duration
	for _, item := range items {
		if item.Finish != nil && item.Finish.Entry.Run == run && item.Kind != plan.Human {
			times = append(times, item.Finish.Entry.Ended.Sub(item.Finish.Entry.Began))
		}
	}
	if len(times) == 0 {
		return 0
	}

	slices.Sort(times)
	return times[(len(times)-1)/2]
}

package dashboard

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"leopold/internal/journal"
	"leopold/internal/plan"
	"leopold/internal/project"
	"leopold/internal/view/feed"
	"leopold/internal/view/report"
)

const (
	// pageSize is about three screens of the feed. Drawing its rows is the largest part of showing the page.
	pageSize = 50
	// keptSpans is how far back the timeline goes.
	keptSpans = 600
)

// A history is what the events add up to.
// It keeps where each event is in the file, not what it says, and reads it again when asked.
type history struct {
	reader    *journal.Reader
	locations []location
	// subjects has each subject once, and subjectIndex its index there.
	// That keeps pointers out of locations, so the garbage collector need not scan it.
	subjects     []subject
	subjectIndex map[subject]int
	// restarted says that the figures have started again, so the pages need the whole picture.
	restarted bool

	run     string
	tally   *report.Tally
	actions report.Actions
	// spans has the latest closed spans. unsent counts those at its end that the pages have not been sent.
	spans  []span
	unsent int
	// zero is the moment that the timeline counts from, and latest is the last moment of work.
	zero, latest time.Time
}

// A location is where an entry of the feed is in the file, and the index of its subject.
type location struct {
	at      journal.Position
	subject int
}

// A subject is what a query chooses entries by.
type subject struct {
	item  plan.ID
	topic feed.Topic
}

func newHistory(p project.Project) *history {
	h := &history{reader: journal.NewReader(p), subjectIndex: map[subject]int{}}
	h.startRun("")
	return h
}

func (h *history) startRun(run string) {
	*h = history{
		reader:       h.reader,
		locations:    h.locations,
		subjects:     h.subjects,
		subjectIndex: h.subjectIndex,
		restarted:    true,
		run:          run,
		tally:        report.NewTally(),
		actions:      report.Actions{},
	}

	h.tally.Closed = func(s report.Span) {
		if len(h.spans) == 2*keptSpans {
			h.spans = append(h.spans[:0], h.spans[keptSpans:]...)
		}
		h.spans = append(h.spans, h.span(s))
		h.unsent++
	}
}

// read adds the new events to u.
func (h *history) read(u *update, crashed bool) error {
	known := len(h.locations)
	err := h.reader.Read(func(e *journal.Event, at journal.Position) {
		h.add(e, at)
		if e.Name == journal.Cost && e.ID != "" && !h.restarted {
			if u.Spend == nil {
				u.Spend = map[plan.ID]journal.Spending{}
			}
			u.Spend[e.ID] = h.tally.ByItem[e.ID].Spending
		}
	})
	if crashed {
		h.tally.CloseAll()
	}

	if h.unsent > 0 {
		u.Spans = h.lastSpans(h.unsent)
	}
	u.Whole = h.restarted
	u.Gap = len(h.locations)-known > pageSize
	h.restarted = false
	h.unsent = 0
	if err != nil {
		return fmt.Errorf("read the new events: %w", err)
	}
	if u.Gap {
		return nil
	}

	var added []int
	for i := known; i < len(h.locations); i++ {
		added = append(added, i)
	}
	u.Entries, err = h.entries(added)
	return err
}

func (h *history) add(e *journal.Event, at journal.Position) {
	if report.BeginsRun(e, h.run) {
		h.startRun(e.Run)
	}
	h.tally.Add(e)
	h.actions.Add(e)

	if h.zero.IsZero() {
		h.zero = e.Time
		h.latest = e.Time
	} else if e.Name == journal.RunStart {
		// The pause before a continued run is left out, or a long one would fill the timeline.
		h.zero = h.zero.Add(e.Time.Sub(h.latest))
	}
	if e.Name == journal.RunStart || e.Name == journal.Stop || len(h.tally.Open) > 0 || e.Name == journal.ItemDone {
		h.latest = e.Time
	}

	if topic, described := feed.TopicOf(e.Name); described {
		h.locations = append(h.locations, location{at, h.indexOf(subject{e.ID, topic})})
	}
}

func (h *history) indexOf(k subject) int {
	i, known := h.subjectIndex[k]
	if !known {
		i = len(h.subjects)
		h.subjects = append(h.subjects, k)
		h.subjectIndex[k] = i
	}
	return i
}

func (h *history) span(s report.Span) span {
	return span{
		ID:     s.ID,
		Number: s.Number,
		Lane:   s.Lane,
		Phase:  s.Phase,
		From:   s.From.Sub(h.zero).Seconds(),
		To:     max(s.To.Sub(h.zero).Seconds(), 0),
	}
}

func (h *history) lastSpans(n int) []span {
	return h.spans[max(len(h.spans)-min(n, keptSpans), 0):]
}

func (h *history) openSpans() []span {
	spans := []span{}
	for _, s := range h.tally.Open {
		spans = append(spans, h.span(s))
	}
	slices.SortFunc(spans, func(a, b span) int { return cmp.Compare(a.ID, b.ID) })
	return spans
}

func (h *history) whole() (map[plan.ID]journal.Spending, []span) {
	spend := make(map[plan.ID]journal.Spending, len(h.tally.ByItem))
	for id, item := range h.tally.ByItem {
		spend[id] = item.Spending
	}
	return spend, h.lastSpans(keptSpans)
}

// A query asks for the latest entries before the one with that N. Its zero values match everything.
type query struct {
	item   plan.ID
	topics []feed.Topic
	before int
}

func (q query) matches(k subject) bool {
	return (q.item == "" || k.item == q.item) && (len(q.topics) == 0 || slices.Contains(q.topics, k.topic))
}

func (h *history) feedPage(q query) (feedPage, error) {
	end := len(h.locations)
	if q.before > 0 {
		end = min(q.before-1, end)
	}

	// Finding one more than fits tells that there are more.
	var found []int
	for i := end - 1; i >= 0 && len(found) <= pageSize; i-- {
		if q.matches(h.subjects[h.locations[i].subject]) {
			found = append(found, i)
		}
	}
	more := len(found) > pageSize
	found = found[:min(len(found), pageSize)]
	slices.Reverse(found)

	entries, err := h.entries(found)
	return feedPage{Entries: append([]entry{}, entries...), More: more}, err
}

// entries reads again the entries at these indexes of the feed.
func (h *history) entries(indexes []int) ([]entry, error) {
	positions := make([]journal.Position, len(indexes))
	for i, index := range indexes {
		positions[i] = h.locations[index].at
	}
	events, err := h.reader.At(positions)

	var entries []entry
	for i, e := range events {
		entries = append(entries, entry{
			Entry:  feed.Describe(e),
			N:      indexes[i] + 1,
			Time:   e.Time,
			ID:     e.ID,
			Number: e.Index,
		})
	}
	return entries, err
}

package dashboard

import (
	"cmp"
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

// A history is what the events add up to. It keeps where each one is, not what it says, and reads it again when asked.
type history struct {
	reader *journal.Reader
	places []place
	// kinds has each kind of entry once, and kindAt its index there. So places hold no pointer for the collector to follow.
	kinds  []kind
	kindAt map[kind]int
	// begun says that the figures have started again, so the pages need the whole picture.
	begun bool

	run     string
	tally   *report.Tally
	actions report.Actions
	// spans has the latest closed spans, of which the last fresh have not been sent.
	spans        []span
	fresh        int
	zero, latest time.Time
}

type place struct {
	at   journal.Position
	kind int
}

// A kind is what a query chooses entries by.
type kind struct {
	item  plan.ID
	topic feed.Topic
}

func newHistory(p project.Project) *history {
	h := &history{reader: journal.NewReader(p), kindAt: map[kind]int{}}
	h.begin("")
	return h
}

func (h *history) begin(run string) {
	*h = history{
		reader: h.reader, places: h.places, kinds: h.kinds, kindAt: h.kindAt,
		begun: true, run: run, tally: report.NewTally(), actions: report.Actions{},
	}
	h.tally.Closed = func(s report.Span) {
		if len(h.spans) == 2*keptSpans {
			h.spans = append(h.spans[:0], h.spans[keptSpans:]...)
		}
		h.spans = append(h.spans, h.span(s))
		h.fresh++
	}
}

// read adds the new events to u.
func (h *history) read(u *update, crashed bool) error {
	known := len(h.places)
	err := h.reader.Read(func(e *journal.Event, at journal.Position) {
		h.add(e, at)
		if e.Name == journal.Cost && e.ID != "" && !h.begun {
			if u.Spend == nil {
				u.Spend = map[plan.ID]float64{}
			}
			u.Spend[e.ID] = h.tally.ByItem[e.ID].SpentUSD
		}
	})
	if crashed {
		h.tally.CloseAll()
	}
	if h.fresh > 0 {
		u.Spans = h.lastSpans(h.fresh)
	}
	u.Whole, h.begun, h.fresh = h.begun, false, 0
	if u.Gap = len(h.places)-known > pageSize; u.Gap || err != nil {
		return err
	}
	var added []int
	for i := known; i < len(h.places); i++ {
		added = append(added, i)
	}
	u.Entries, err = h.entries(added)
	return err
}

func (h *history) add(e *journal.Event, at journal.Position) {
	if report.BeginsRun(e, h.run) {
		h.begin(e.Run)
	}
	h.tally.Add(e)
	h.actions.Add(e)
	if h.zero.IsZero() {
		h.zero, h.latest = e.Time, e.Time
	} else if e.Name == journal.RunStart {
		h.zero = h.zero.Add(e.Time.Sub(h.latest)) // A night's pause would leave no room for the work.
	}
	if e.Name == journal.RunStart || e.Name == journal.Stop || len(h.tally.Open) > 0 || e.Name == journal.ItemDone {
		h.latest = e.Time
	}
	if topic, told := feed.TopicOf(e.Name); told {
		h.places = append(h.places, place{at, h.indexOf(kind{e.ID, topic})})
	}
}

func (h *history) indexOf(k kind) int {
	i, known := h.kindAt[k]
	if !known {
		i = len(h.kinds)
		h.kinds, h.kindAt[k] = append(h.kinds, k), i
	}
	return i
}

func (h *history) span(s report.Span) span {
	return span{s.ID, s.Number, s.Lane, s.Phase, s.From.Sub(h.zero).Seconds(), max(s.To.Sub(h.zero).Seconds(), 0)}
}

func (h *history) lastSpans(n int) []span {
	return h.spans[max(len(h.spans)-min(n, keptSpans), 0):]
}

func (h *history) open() []span {
	open := []span{}
	for _, s := range h.tally.Open {
		open = append(open, h.span(s))
	}
	slices.SortFunc(open, func(a, b span) int { return cmp.Compare(a.ID, b.ID) })
	return open
}

func (h *history) whole() (map[plan.ID]float64, []span) {
	spend := make(map[plan.ID]float64, len(h.tally.ByItem))
	for id, item := range h.tally.ByItem {
		spend[id] = item.SpentUSD
	}
	return spend, h.lastSpans(keptSpans)
}

// A query asks for the latest entries before the one with that N. Its zero values match everything.
type query struct {
	item   plan.ID
	topics []feed.Topic
	before int
}

func (h *history) page(q query) (page, error) {
	end := len(h.places)
	if q.before > 0 {
		end = min(q.before-1, end)
	}
	var found []int
	for i := end - 1; i >= 0 && len(found) <= pageSize; i-- {
		if k := h.kinds[h.places[i].kind]; (q.item == "" || k.item == q.item) && (len(q.topics) == 0 || slices.Contains(q.topics, k.topic)) {
			found = append(found, i)
		}
	}
	more := len(found) > pageSize
	found = found[:min(len(found), pageSize)]
	slices.Reverse(found)
	entries, err := h.entries(found)
	return page{Entries: append([]entry{}, entries...), More: more}, err
}

func (h *history) entries(indexes []int) ([]entry, error) {
	positions := make([]journal.Position, len(indexes))
	for i, index := range indexes {
		positions[i] = h.places[index].at
	}
	events, err := h.reader.At(positions)
	var entries []entry
	for i, e := range events {
		entries = append(entries, entry{feed.Describe(e), indexes[i] + 1, e.Time, e.ID, e.Index})
	}
	return entries, err
}

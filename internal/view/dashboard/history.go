package dashboard

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"leopold/internal/agent/adapters"
	"leopold/internal/journal"
	"leopold/internal/text"
	"leopold/internal/view/feed"
	"leopold/internal/view/report"
)

// keptSpans is how far back the timeline goes.
const keptSpans = 600

// A history is what the events of the latest run add up to: its timeline, and what each role has spent.
type history struct {
	reader *journal.Reader

	run     string
	tally   *report.Tally
	actions report.Actions
	spent   map[journal.Part]journal.Spending
	// spans has the latest closed spans. unsent counts those at its end that the pages have not been sent.
	spans  []span
	unsent int
	// restarted says that the spans have started again, so the pages need all of them.
	restarted bool
	// zero is the moment that the timeline counts from, and latest is the last moment of work.
	zero, latest time.Time
}

func newHistory(reader *journal.Reader) *history {
	h := &history{reader: reader}
	h.startRun("")
	return h
}

func (h *history) startRun(run string) {
	*h = history{
		reader:    h.reader,
		restarted: true,
		run:       run,
		tally:     report.NewTally(),
		actions:   report.Actions{},
		spent:     map[journal.Part]journal.Spending{},
	}

	h.tally.Closed = func(s report.Span) {
		if len(h.spans) == 2*keptSpans {
			h.spans = append(h.spans[:0], h.spans[keptSpans:]...)
		}
		h.spans = append(h.spans, h.span(s))
		h.unsent++
	}
}

// catchUp takes in the events so far, which in a long run takes a while.
func (h *history) catchUp() {
	_ = h.reader.Read(func(e *journal.Event, _ journal.Position) { h.add(e) }) // The next read meets the same error.
}

// read adds the new events to u.
func (h *history) read(u *update, crashed bool) error {
	var added []journal.PlacedEvent
	err := h.reader.Read(func(e *journal.Event, at journal.Position) {
		h.add(e)
		if _, described := feed.TopicOf(e.Name); described && len(added) <= pageSize {
			added = append(added, journal.PlacedEvent{Event: *e, At: at})
		}
	})
	if crashed {
		h.tally.CloseAll()
	}

	u.Retimed = h.restarted
	if h.unsent > 0 {
		u.Spans = h.lastSpans(h.unsent)
	}
	u.Gap = h.restarted || len(added) > pageSize
	if !u.Gap {
		for _, e := range added {
			u.Entries = append(u.Entries, entryOf(e))
		}
	}

	h.restarted = false
	h.unsent = 0
	if err != nil {
		return fmt.Errorf("read the new events: %w", err)
	}
	return nil
}

func (h *history) add(e *journal.Event) {
	if report.BeginsRun(e, h.run) {
		h.startRun(e.Run)
	}
	h.tally.Add(e)
	h.actions.Add(e)

	if e.Name == journal.Cost {
		part := journal.Part{Role: cmp.Or(e.Role, "other"), Agent: e.Agent}
		spent := h.spent[part]
		spent.AddSpending(e.Spending())
		h.spent[part] = spent
	}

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

func (h *history) shares(nameAgents bool) []share {
	shares := []share{}
	for part, spent := range h.spent {
		s := share{Role: text.Safe(part.Role), Spending: spent, Cost: spent.Cost()}
		if nameAgents {
			s.Agent = text.Safe(adapters.Title(part.Agent))
		}
		shares = append(shares, s)
	}
	slices.SortFunc(shares, func(a, b share) int {
		return cmp.Or(cmp.Compare(a.Role, b.Role), cmp.Compare(a.Agent, b.Agent))
	})
	return shares
}

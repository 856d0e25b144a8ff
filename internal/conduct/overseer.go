package conduct

import (
	"context"
	"sync"
	"time"

	"leopold/internal/agent"
	"leopold/internal/journal"
	"leopold/internal/journal/event"
)

// An overseer counts what the run spends and waits, and tells the person. It is safe for concurrent use.
type overseer struct {
	books *books
	send  func(context.Context, journal.Notice) error
	// sending counts the notifications that are on their way.
	sending sync.WaitGroup
	// pauses counts the sessions that are waiting. It changes only together with the state.
	pauses int
}

// charge counts one model call, also against an item if there is one.
// It halts the run before the next call if this one spent the budget.
func (o *overseer) charge(call journal.Charge, item *journal.Progress) {
	_ = o.books.save(func(s *journal.State) { // A failure has halted the run.
		s.AddSpending(call.Spending)
		if item != nil {
			item.AddSpending(call.Spending)
			item.Parts = item.Parts.With(call.Part)
		}
		_ = o.books.must(s.OverBudget())
	})
}

// Afford returns why no more may be spent, or nil.
func (o *overseer) Afford() error { return o.books.totals().OverLimit() }

// NoteExtraUsage records that an agent's subscription bills its calls until the reset, which may be zero.
func (o *overseer) NoteExtraUsage(name agent.Name, reset time.Time) {
	_ = o.books.save(func(s *journal.State) { // A failure has halted the run.
		s.ExtraUsage = true
		s.Estimated = false
		if s.BilledUntil == nil {
			s.BilledUntil = map[agent.Name]time.Time{}
		}
		s.BilledUntil[name] = reset
	})
}

// BilledUntil returns the latest reset that NoteExtraUsage was told of, in this launch or an earlier one.
func (o *overseer) BilledUntil(name agent.Name) (reset time.Time) {
	o.books.update(func(s *journal.State) { reset = s.BilledUntil[name] })
	return reset
}

// NoteLimit records when an agent's usage limit resets.
func (o *overseer) NoteLimit(name agent.Name, reset time.Time) {
	_ = o.books.save(func(s *journal.State) { // A failure has halted the run.
		if s.LimitedUntil == nil {
			s.LimitedUntil = map[agent.Name]time.Time{}
		}
		s.LimitedUntil[name] = reset
	})
}

// LimitedUntil returns the latest reset that NoteLimit was told of, in this launch or an earlier one.
func (o *overseer) LimitedUntil(name agent.Name) (reset time.Time) {
	o.books.update(func(s *journal.State) { reset = s.LimitedUntil[name] })
	return reset
}

// Pause shows the run as waiting, which stops its clocks, until every pause has been resumed.
func (o *overseer) Pause(wait journal.Wait) (resume func()) {
	_ = o.books.save(func(s *journal.State) { // A failure has halted the run.
		o.pauses++
		s.Wait = &wait
	})

	return func() {
		_ = o.books.save(func(s *journal.State) { // Likewise.
			o.pauses--
			if o.pauses == 0 {
				s.Wait = nil
			}
		})
	}
}

func (o *overseer) Record(e journal.Event) { o.books.Record(e) }

// Notify tells the person, without holding up the run or ever failing it.
func (o *overseer) Notify(notice journal.Notice) {
	o.sending.Go(func() {
		err := o.send(context.Background(), notice)
		if err != nil {
			o.books.warn("A notification was not delivered: %v", err)
		}
		o.books.Record(event.Notify(notice, err == nil))
	})
}

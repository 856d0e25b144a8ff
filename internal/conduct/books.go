package conduct

import (
	"context"
	"sync"
	"time"

	"leopold/internal/brief"
	"leopold/internal/conduct/planfile"
	"leopold/internal/journal"
	"leopold/internal/journal/event"
	"leopold/internal/plan"
	"leopold/internal/text"
)

// The books are all that a run writes down: its state, events, decisions and ticks. They are safe for concurrent use.
//
// A write that fails calls halt, so only a caller who would act in spite of a halt needs the error.
type books struct {
	store  Store
	state  *stateFile
	plan   *planfile.File
	memory *memory
	// changed rings whenever an item might be able to go on.
	changed bell
	halt    context.CancelCauseFunc

	// runID and began are fixed once the run has begun.
	runID string
	began time.Time
}

func newBooks(records Records) *books {
	b := &books{
		store:  records.Store,
		state:  &stateFile{write: records.Store.Save},
		memory: newMemory(records.Plan, records.Finished, records.Decisions),
		halt:   func(error) {},
	}
	b.plan = planfile.New(records.Plan, records.Store, b)
	if records.State != nil {
		b.open(records.State)
	}
	return b
}

// open makes s the state that is kept. It comes before any other goroutine has the books.
func (b *books) open(s *journal.State) {
	if s.Items == nil {
		s.Items = map[plan.ID]*journal.Progress{}
	}
	b.state.state = s
	b.runID = s.Run
	b.began = s.StartedAt
}

// must halts the run if err is not nil, and returns it.
func (b *books) must(err error) error {
	if err != nil {
		b.halt(err)
	}
	return err
}

func (b *books) update(change func(*journal.State)) { b.state.update(change) }

func (b *books) save(change func(*journal.State)) error { return b.must(b.state.save(change)) }

// flush writes what update has changed.
func (b *books) flush() error { return b.save(func(*journal.State) {}) }

func (b *books) totals() (totals journal.Public) {
	b.update(func(s *journal.State) { totals = s.Public })
	return totals
}

// progress returns a copy of an unfinished item's progress.
func (b *books) progress(id plan.ID) (progress journal.Progress, unfinished bool) {
	b.update(func(s *journal.State) {
		if unfinished = s.Items[id] != nil; unfinished {
			progress = *s.Items[id]
		}
	})
	return progress, unfinished
}

// Record journals an event.
func (b *books) Record(e journal.Event) {
	e.Run = b.runID
	_ = b.must(b.store.Record(e))
}

func (b *books) warn(format string, args ...any) { b.Record(event.Warningf(format, args...)) }

// PlanChanged keeps the state in step with the plan in force.
func (b *books) PlanChanged(next *plan.Plan) {
	bindings := next.Bindings()
	b.update(func(s *journal.State) {
		s.Bindings = bindings
		s.NoteTools(next, !s.Active)
		s.Renumber(next.Items)
	})
}

// refreshPlan takes in the person's edits to PLAN.md, and returns the plan that is then in force.
func (b *books) refreshPlan() *plan.Plan {
	_ = b.must(b.plan.Refresh())
	return b.plan.Plan()
}

// decide logs a decision, for the person and for every later prompt.
func (b *books) decide(d brief.Decision) error {
	if !d.By.IsPerson() { // What the person says is bounded already, and is kept whole.
		d = d.Map(func(value string) string { return text.MaskAndClip(value, 4<<10) })
	}
	d.Turn = b.totals().Iteration
	d.At = time.Now().UTC()

	d, err := b.store.AddDecision(d)
	if err != nil {
		return b.must(err)
	}
	b.memory.addDecision(d)

	e := event.Decision(d)
	if progress, ok := b.progress(d.Item); ok {
		e = progress.About(d.Item, e)
	}
	b.Record(e)
	return nil
}

// A bell wakes all who wait on it. The zero value is ready to use.
type bell struct {
	mu   sync.Mutex
	rung chan struct{}
}

// next returns a channel that the next ring closes. Take it before looking at what the bell is about.
func (b *bell) next() <-chan struct{} {
	b.mu.Lock()
	defer b.mu.Unlock()

	if b.rung == nil {
		b.rung = make(chan struct{})
	}
	return b.rung
}

func (b *bell) ring() {
	b.mu.Lock()
	defer b.mu.Unlock()

	if b.rung != nil {
		close(b.rung)
		b.rung = nil
	}
}

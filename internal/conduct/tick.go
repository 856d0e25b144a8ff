package conduct

import (
	"fmt"
	"time"

	"leopold/internal/journal"
	"leopold/internal/journal/event"
	"leopold/internal/plan"
)

// seal completes an item's ledger entry and makes it the item's closing. From then on the run is bound to tick it.
func seal(s *journal.State, id plan.ID, closing *journal.Closing) {
	p := s.Items[id]
	p.Closing = closing

	entry := &closing.Entry
	entry.Key = p.Key(id)
	entry.Run = s.Run
	entry.ID = id
	entry.Number = p.Number
	entry.Title = p.Title
	entry.Ignored = p.Ignored
	entry.Attempts = p.Attempts
	entry.Spending = p.Spending
	entry.Parts = p.Parts
	entry.Began = p.Began
	entry.Ended = time.Now().UTC()
	entry.Notes = p.Notes
	entry.Head = p.Head
	entry.Checked = p.CheckedTree
	entry.Checks = p.Checks.WithoutOutput()
}

// ticked reports whether the plan in force has the item as done.
func (b *books) ticked(id plan.ID) bool {
	item := b.plan.Plan().Item(id)
	return item != nil && item.Done
}

// tick writes down a sealed item whose work is in the checkout: ledger, routes, box, state.
// If the process dies on the way, doing it all again does no harm.
func (b *books) tick(id plan.ID) error {
	progress, _ := b.progress(id)
	closing := progress.Closing

	if err := b.store.AddToLedger(closing.Entry); err != nil {
		return fmt.Errorf("enter item %d in the ledger: %w", progress.Number, err)
	}
	b.memory.addFinished(closing.Entry)
	if progress.Kind == plan.Work || progress.Kind == plan.Tool {
		// The next item is judged against these, so a check that has gone green must stay green.
		b.update(func(s *journal.State) {
			s.Baseline = s.Baseline.With(progress.Checks.AsBaseline())
			s.BaselineTree = closing.Entry.After
			s.Unproven = false
		})
	}

	if !b.ticked(id) {
		b.Record(progress.About(id, event.ItemDone(closing.Entry)))
		// Routes and added items are saved first, so that no tick is ever seen without them.
		if err := b.takeRoutes(id, &progress); err != nil {
			return err
		}
		if err := b.amend(closing.Append); err != nil {
			return err
		}
	}
	if err := b.plan.Tick(id); err != nil {
		return b.must(fmt.Errorf("tick item %d: %w", progress.Number, err))
	}

	defer b.changed.ring()
	return b.save(func(s *journal.State) {
		s.ConsecutiveFailures = 0
		delete(s.Items, id)
	})
}

// takeRoutes takes the routes of an item that has succeeded.
func (b *books) takeRoutes(id plan.ID, progress *journal.Progress) error {
	p := b.plan.Plan()
	item := p.Item(id)
	if item == nil {
		return nil
	}

	var routing plan.Routing
	b.update(func(s *journal.State) { routing = s.Flow.RecordEnd(item, p, true, progress.Closing.Signals) })
	b.reportRoutes(id, progress, routing, true)

	if !routing.Routed && len(routing.Signals) == 0 {
		return nil
	}
	return b.flush()
}

func (b *books) reportRoutes(id plan.ID, progress *journal.Progress, routing plan.Routing, succeeded bool) {
	for _, note := range routing.Notes {
		b.Record(progress.About(id, event.Warning(note)))
	}
	if len(routing.Targets) > 0 {
		b.Record(progress.About(id, event.RouteTaken(routing.Targets, succeeded)))
	}
}

package conduct

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"leopold/internal/journal"
	"leopold/internal/plan"
	"leopold/internal/role"
	"leopold/internal/workspace"
)

// closing returns what is to be written down if the item closes on this report.
func (it *item) closing(status journal.Status, dossier role.Dossier) *journal.Closing {
	paths := pathsOf(dossier.Diff.Files)
	return &journal.Closing{
		Entry:   journal.Finished{Summary: status.Summary, Files: firstFiles(paths), FileCount: len(paths), Omitted: firstFiles(dossier.Omitted)},
		Signals: status.Signals,
	}
}

// close commits the run to ticking the item, and does it. A *workspace.ChangedError means that nothing happened.
func (it *item) close(ctx context.Context, closing *journal.Closing) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	if !it.stillPlanned() {
		return errHeld
	}
	if err := it.run.save(func(s *journal.State) { seal(s, it.ID, closing) }); err != nil {
		return err
	}
	return it.run.finish(ctx, it.ID)
}

// seal completes an item's ledger entry and makes it the item's closing.
func seal(s *journal.State, id plan.ID, closing *journal.Closing) {
	p, entry := s.Items[id], &closing.Entry
	entry.Run, entry.ID, entry.Number, entry.Title = s.Run, id, p.Number, p.Title
	entry.Attempts, entry.SpentUSD, entry.Began, entry.Ended = p.Attempts, p.SpentUSD, p.Began, time.Now().UTC()
	entry.Key, entry.Notes, entry.Checks = fmt.Sprintf("%s-%d", id, p.Began.UnixMilli()), p.Notes, nil
	for _, result := range p.Checks {
		entry.Checks = append(entry.Checks, journal.CheckResult{Command: result.Command, Outcome: result.Outcome})
	}
	p.Closing = closing
}

// completeClosing finishes what a crash cut short. It reports false if the work must land again first.
func (r *Run) completeClosing(ctx context.Context, id plan.ID) (bool, error) {
	err := r.finish(ctx, id)
	if _, moved := errors.AsType[*workspace.ChangedError](err); moved {
		return false, nil
	}
	return true, err
}

// finish carries out an item's closing: checkout, ledger, tick, state. Once begun it is not interrupted,
// and if the process dies, doing it all again does no harm.
func (r *Run) finish(ctx context.Context, id plan.ID) error {
	ctx = context.WithoutCancel(ctx)
	_ = r.trunk.enter(ctx) // This context never ends.
	defer r.trunk.leave()
	var progress journal.Progress
	var ticked bool
	r.update(func(s *journal.State) {
		item := r.plan.Item(id)
		progress, ticked = *s.Items[id], item != nil && item.Done
	})
	entry := progress.Closing.Entry
	if progress.Lane > 0 && !ticked && entry.Before != entry.After {
		err := r.Repo.Checkout().Apply(ctx, entry.Before, entry.After)
		if _, moved := errors.AsType[*workspace.ChangedError](err); moved {
			return errors.Join(err, r.save(func(s *journal.State) { s.Items[id].Closing = nil }))
		} else if err != nil {
			return err
		}
	}
	if err := r.Store.Enter(entry); err != nil {
		return err
	}
	if !ticked {
		r.record(progress.About(id, journal.Event{
			Name: journal.ItemDone, Text: entry.Summary, Files: entry.Files, USD: entry.SpentUSD, Seconds: entry.Ended.Sub(entry.Began).Seconds(),
		}))
	}
	return r.tick(id, &progress)
}

func (r *Run) tick(id plan.ID, progress *journal.Progress) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	s, closing := r.State, progress.Closing
	if item := r.plan.Item(id); item != nil && !item.Done {
		// Routes are saved first, so that no tick is ever seen without them.
		settled := s.Flow.RecordEnd(item, r.plan, true, closing.Signals)
		r.reportRoutes(progress, id, settled, "")
		if settled.Routed || len(settled.Signals) > 0 {
			if err := r.must(r.Store.Save(s)); err != nil {
				return err
			}
		}
	}
	if err := r.revisePlan(func(p *plan.Plan) *plan.Plan {
		if item := p.Item(id); item == nil || item.Done {
			return p
		}
		return r.amend(p.Tick(id), closing.Append)
	}); err != nil {
		return err
	}
	r.memory.finish(closing.Entry)
	// Once green, a check must stay green.
	green := commandsOf(having(closing.Entry.Checks, journal.Green, journal.Flaky))
	for i, before := range s.Baseline {
		if slices.Contains(green, before.Command) {
			s.Baseline[i] = journal.CheckResult{Command: before.Command, Outcome: journal.Green}
		}
	}
	s.ConsecutiveFailures = 0
	delete(s.Items, id)
	r.announceChange()
	return r.must(r.Store.Save(s))
}

func (r *Run) reportRoutes(progress *journal.Progress, id plan.ID, settled plan.Routing, outcome journal.Outcome) {
	for _, note := range settled.Notes {
		r.record(progress.About(id, journal.Event{Name: journal.Warning, Text: note}))
	}
	var targets []string
	for _, target := range settled.Targets {
		targets = append(targets, fmt.Sprintf("item %d", target.Number))
	}
	if len(targets) > 0 {
		r.record(progress.About(id, journal.Event{Name: journal.Route, Outcome: outcome, Text: "On to " + strings.Join(targets, " and ") + "."}))
	}
}

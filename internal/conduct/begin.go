package conduct

import (
	"context"
	"crypto/rand"
	"strings"
	"time"

	"leopold/internal/journal"
	"leopold/internal/plan"
	"leopold/internal/proc"
	"leopold/internal/text"
)

// A Launch is what is particular to one start of a run.
type Launch struct {
	Owner journal.Owner
	// Fresh starts a new run even if the last one is unfinished.
	Fresh bool
	// Estimated says that a subscription pays.
	Estimated bool
	// BudgetFlags are kept for the next launch.
	BudgetFlags map[string]string
	// Terms tell the person who pays, the limits and the tokens.
	Terms    []string
	Warnings []string
}

// Continues reports whether a launch would go on with the run in s.
func Continues(s *journal.State, fresh bool) bool {
	return s != nil && !fresh && s.StoppedReason != journal.PlanComplete
}

// IterationLimit returns how many attempts the run may make. The default grows with the plan, and never shrinks with it.
func IterationLimit(c Config, fresh bool) int {
	limit := c.Brief.Settings.IterationLimit(c.Plan.Open())
	if c.Brief.Settings.MaxIterations == 0 && Continues(c.State, fresh) {
		return max(limit, c.State.MaxIterations)
	}
	return limit
}

// Begin claims the run for an owner: the unfinished one if there is one, else a new one.
func (r *Run) Begin(launch Launch) error {
	limit := IterationLimit(Config{Brief: r.Brief, Plan: r.plan, State: r.State}, launch.Fresh)
	start := journal.Event{Name: journal.RunStart, Text: strings.Join(launch.Terms, "\n")}
	if r.State != nil && r.State.Active {
		r.Lock.Sweep(r.State.Mark)
	}
	// A new run with nothing to do would only push the last one out of the report.
	r.encore = r.State != nil && !launch.Fresh && r.State.StoppedReason == journal.PlanComplete && r.board().impasse() == nil
	if r.encore || Continues(r.State, launch.Fresh) {
		start.Outcome = journal.Resumed
		if r.State.BudgetUSD > 0 && r.settings.BudgetUSD == 0 {
			launch.Warnings = append(launch.Warnings, "This run had a budget of "+text.Dollars(r.State.BudgetUSD)+" and now has none; give --budget-usd again to keep one.")
		}
	} else {
		r.State = successor(r.State)
	}
	if err := r.Store.KeepPlan(r.plan.Source()); err != nil {
		return err
	}
	err := r.save(func(s *journal.State) {
		if s.StoppedReason == journal.RepeatedFailure {
			s.ConsecutiveFailures = 0
			for _, progress := range s.Items {
				progress.Failures = 0
			}
		}
		s.Active, s.Owner, s.Mark, s.BudgetFlags = true, launch.Owner, proc.NewMark(), launch.BudgetFlags
		s.StoppedReason, s.StoppedDetail, s.Wait = "", "", nil
		s.MaxIterations, s.MaxFailures, s.Parallel = limit, r.settings.MaxFailures, r.settings.Parallel
		s.BudgetUSD, s.TimeBudgetSeconds, s.Estimated = r.settings.BudgetUSD, r.settings.TimeBudget.Seconds(), launch.Estimated
	})
	if err != nil {
		return err
	}
	r.record(start)
	for _, warning := range launch.Warnings {
		r.warn(warning)
	}
	return nil
}

// successor returns the state of a new run. Routes stay taken, and what the last run
// left unfinished is marked for prepare to put away.
func successor(last *journal.State) *journal.State {
	s := &journal.State{Items: map[plan.ID]*journal.Progress{}}
	s.Run, s.StartedAt = strings.ToLower(rand.Text()[:10]), time.Now().UTC()
	if last != nil {
		s.Flow, s.Items = last.Flow, last.Items
		for _, progress := range s.Items {
			progress.Stale = true
		}
	}
	return s
}

// prepare does what must come before the first item. On a later launch most of it is already done.
func (r *Run) prepare(ctx context.Context) error {
	// With the inbox held, nothing else changes the items or the plan.
	r.reading.Lock()
	defer r.reading.Unlock()
	r.refreshPlan()
	for _, id := range r.State.Unfinished() {
		if err := r.reconcile(ctx, id); err != nil {
			return err
		}
	}
	r.readInbox()
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	if err := r.firstChecks(ctx); err != nil {
		return err
	}
	for _, id := range r.State.Asking() {
		r.record(r.State.Items[id].About(id, journal.Event{Name: journal.Question, Text: r.State.Items[id].Question}))
	}
	return r.order(ctx)
}

// reconcile completes a tick that a crash cut short, and puts away an item that is no longer to be done.
func (r *Run) reconcile(ctx context.Context, id plan.ID) error {
	progress := r.State.Items[id]
	if progress.Closing != nil {
		if done, err := r.completeClosing(ctx, id); done || err != nil {
			return err
		}
	}
	if item := r.plan.Item(id); item == nil || item.Done || progress.Stale {
		return r.abandon(ctx, id)
	}
	return nil
}

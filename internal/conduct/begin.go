package conduct

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"leopold/internal/agent"
	"leopold/internal/brief"
	"leopold/internal/journal"
	"leopold/internal/journal/event"
	"leopold/internal/plan"
	"leopold/internal/proc"
	"leopold/internal/text"
)

// A Launch is what is particular to one start of a run.
type Launch struct {
	Owner journal.Owner
	// Fresh starts a new run even if the last one is unfinished.
	Fresh  bool
	Agents journal.Agents
	// Subscriptions are the agents for which one pays.
	Subscriptions []agent.Profile
	// Budgets are kept for the next launch.
	Budgets brief.GivenBudgets
	// Terms tell the person who pays, the limits and the tokens.
	Terms    []string
	Warnings []string
}

// IterationLimit returns how many attempts a launch after last may make.
// The default grows with the plan, and never shrinks with it.
func IterationLimit(settings brief.Settings, p *plan.Plan, last *journal.State, fresh bool) int {
	limit := settings.IterationLimit(p.Open())
	if settings.MaxIterations == 0 && last.Continues(fresh) {
		return max(limit, last.MaxIterations)
	}
	return limit
}

// Begin claims the run for an owner: the unfinished one if there is one, else a new one.
func (r *Run) Begin(launch Launch) error {
	last := r.State()
	inForce := r.books.plan.Plan()
	limit := IterationLimit(r.settings, inForce, last, launch.Fresh)
	if last != nil && last.Active {
		r.config.Lock.Sweep(last.Mark)
	}

	// A new run with nothing to do would only push the last one out of the report.
	r.alreadyComplete = last != nil && !launch.Fresh && last.StoppedReason == journal.PlanComplete &&
		r.scheduler.nothingPending() && !r.desk.holdsRevision()
	resumed := r.alreadyComplete || last.Continues(launch.Fresh)
	if !resumed {
		r.books.open(successor(last))
	} else {
		launch.Warnings = append(launch.Warnings, liftedBudgets(last.Public, r.settings)...)
	}

	if err := r.books.store.KeepPlan(inForce.Source()); err != nil {
		return fmt.Errorf("record the plan in force: %w", err)
	}
	if err := r.books.save(func(s *journal.State) { r.claim(s, launch, limit) }); err != nil {
		return err
	}

	r.books.Record(event.RunStart(launch.Terms, resumed))
	for _, warning := range launch.Warnings {
		r.books.Record(event.Warning(warning))
	}
	return nil
}

// liftedBudgets warns of each budget that a run had, and has no longer.
func liftedBudgets(last journal.Public, now brief.Settings) []string {
	var warnings []string
	warn := func(budget string) {
		warnings = append(warnings, "This run had a budget of "+budget+" and now has none.")
	}

	if last.BudgetUSD > 0 && now.BudgetUSD == 0 {
		warn(text.Dollars(last.BudgetUSD))
	}
	if last.BudgetTokens > 0 && now.BudgetTokens == 0 {
		warn(text.Tokens(last.BudgetTokens))
	}
	return warnings
}

// claim makes s the active run of this launch, on its terms.
func (r *Run) claim(s *journal.State, launch Launch, iterationLimit int) {
	// An item that was given up gets its attempts again, whatever else stopped the run.
	for _, progress := range s.Items {
		if progress.Parked || s.StoppedReason == journal.RepeatedFailure {
			progress.Parked = false
			progress.Failures = 0
			s.ConsecutiveFailures = 0
		}
	}

	// After a crash, nothing says when an item that the run had not seen was added.
	s.NoteTools(r.books.plan.Plan(), !s.Active || s.PersonsTools == nil)

	isDropped := func(known journal.CheckResult) bool { return !slices.Contains(r.config.Brief.Checks, known.Command) }
	s.Baseline = slices.DeleteFunc(s.Baseline, isDropped)

	s.Active = true
	s.Owner = launch.Owner
	s.Mark = proc.NewMark()
	s.StoppedReason = ""
	s.StoppedDetail = ""
	s.StoppedCause = journal.Cause{}
	s.Wait = nil

	s.MaxIterations = iterationLimit
	s.MaxFailures = r.settings.MaxFailures
	s.Parallel = r.settings.Parallel
	s.BudgetUSD = r.settings.BudgetUSD
	s.BudgetTokens = r.settings.BudgetTokens
	s.TimeBudgetSeconds = r.settings.TimeBudget.Seconds()
	s.GivenBudgets = launch.Budgets

	s.Agents = launch.Agents
	reportsDollars := func(p agent.Profile) bool { return p.ReportsDollars }
	s.Estimated = slices.ContainsFunc(launch.Subscriptions, reportsDollars) && !s.ExtraUsage
	maps.DeleteFunc(s.BilledUntil, func(name agent.Name, _ time.Time) bool {
		return !slices.ContainsFunc(launch.Subscriptions, func(p agent.Profile) bool { return p.Name == name })
	})
}

// successor returns the state of a new run. Routes stay taken, and what the last run left in lanes
// is marked for prepare to put away.
//
// What it left in the checkout cannot be put away. That stays its item's change, to be checked and reviewed,
// and the checks are judged as they stood before it.
func successor(last *journal.State) *journal.State {
	s := &journal.State{}
	s.Run = strings.ToLower(rand.Text()[:10])
	s.StartedAt = time.Now().UTC()
	if last == nil {
		return s
	}

	s.BilledUntil = last.BilledUntil
	s.LimitedUntil = last.LimitedUntil
	s.Flow = last.Flow
	s.Items = last.Items
	if last.HasUnprovenWork() {
		s.Baseline = last.Baseline
		s.BaselineTree = last.BaselineTree
		s.SandboxTrial = last.SandboxTrial
		s.Unproven = true
	}
	for _, progress := range s.Items {
		if progress.UsesCheckout() && progress.Closing == nil {
			progress.StartAfresh()
		} else {
			progress.Stale = true
		}
	}
	return s
}

// prepare does what must come before the first item. On a later launch most of it is already done.
func (r *Run) prepare(ctx context.Context) error {
	// With the desk held, nothing else changes the items or the plan.
	r.desk.mu.Lock()
	defer r.desk.mu.Unlock()

	r.books.refreshPlan()
	for _, id := range r.State().Unfinished() {
		if err := r.reconcile(ctx, id); err != nil {
			return err
		}
	}
	if err := cmp.Or(r.desk.read(), r.books.addRepairs(), context.Cause(ctx)); err != nil {
		return err
	}

	if r.config.TryOthers && !r.alreadyComplete {
		if err := r.crew.TryOthers(ctx, r.post(r.config.Repo.Checkout())); err != nil {
			return refuse(ctx, err)
		}
	}

	r.beginSandboxTrial()
	if err := r.readyCheckout(ctx); err != nil {
		return err
	}
	if err := r.firstChecks(ctx); err != nil {
		return err
	}
	if err := r.endSandboxTrial(); err != nil {
		return err
	}

	for _, id := range r.State().Asking() {
		it := r.begunItem(id)
		it.record(event.Question(it.progress))
	}
	r.explainWorkingAlone()
	return r.orderList(ctx)
}

// reconcile completes a tick that a crash cut short, and puts away an item that is no longer to be done.
func (r *Run) reconcile(ctx context.Context, id plan.ID) error {
	it := r.begunItem(id)
	if it.progress.Closing != nil {
		// If the checkout has changed meanwhile, the work must land again.
		if err := it.completeClosing(ctx); !isInTheWay(err) {
			return err
		}
	}

	if planned := r.books.plan.Plan().Item(id); planned == nil || planned.Done || it.progress.Stale {
		return it.abandon(ctx)
	}
	return nil
}

// explainWorkingAlone says why a parallel run begins with one item.
func (r *Run) explainWorkingAlone() {
	for _, id := range r.State().Unfinished() {
		if it := r.begunItem(id); it.progress.UsesCheckout() && r.settings.Parallel > 1 {
			it.warn("This item began in %s, so it finishes there, alone. The others then run side by side.",
				r.checkoutName())
		}
	}
}

package conduct

import (
	"context"
	"errors"
	"slices"

	"leopold/internal/conduct/checker"
	"leopold/internal/journal"
	"leopold/internal/text"
)

const (
	// repairRounds is how often a run adds repairs before it gives up, and repairsEach how many it adds at a time.
	repairRounds = 2
	repairsEach  = 5
)

// finish tries the whole, once every item is done: the checks in the person's checkout, the final checks, the mission.
// What the last two find is added to the plan as repairs.
func (r *Run) finish(ctx context.Context) error {
	// The lanes go first, so that no check passes on a path into one. The end of the run names any that must stay.
	var inUse []int
	r.books.update(func(s *journal.State) { inUse = lanesInUse(s) })
	_ = r.config.Repo.RemoveLanes(ctx, inUse)

	if err := r.catchUpCheckout(ctx); err != nil {
		return err
	}
	if err := r.requireGreenCheckout(ctx); err != nil {
		return err
	}

	results, err := r.checkCheckout(ctx, r.untried(r.job(r.config.Repo.Checkout())), r.config.Brief.FinalChecks)
	if err != nil {
		return err
	}
	if red := results.Having(journal.Red); len(red) > 0 {
		return r.planRepairs(repairsOfChecks(red), journal.ChecksFailing.Because("").Showing(red.Describe()))
	}
	if len(results) > 0 {
		// The final checks may have changed what the others depend on.
		if err := r.requireGreenCheckout(ctx); err != nil {
			return err
		}
	}

	unmet, err := r.audit(ctx)
	if err != nil {
		return err
	}
	if len(unmet) > 0 {
		return r.planRepairs(repairsOfGaps(unmet), journal.MissionUnmet.Because(describeGaps(unmet)))
	}
	if !r.config.Brief.Audited() {
		return nil
	}
	// An audit takes minutes. The checks run again only if the checkout has changed meanwhile.
	return r.requireGreenCheckout(ctx)
}

// requireGreenCheckout stops the run unless the checks pass in the person's checkout.
func (r *Run) requireGreenCheckout(ctx context.Context) error {
	results, err := r.checkCheckout(ctx, r.job(r.config.Repo.Checkout()), r.config.Brief.Checks)
	if err != nil {
		return err
	}
	if red := results.Having(journal.Red, journal.StillRed); len(red) > 0 {
		return journal.ChecksFailing.Because(r.explainRedCheckout(red)).Showing(red.Describe())
	}

	r.books.update(func(s *journal.State) {
		s.Baseline = results.AsBaseline()
		s.Unproven = false
	})
	return nil
}

// checkCheckout returns how commands come out in the person's checkout.
func (r *Run) checkCheckout(ctx context.Context, job checker.Job, commands []string) (journal.CheckResults, error) {
	if len(commands) == 0 {
		return nil, nil
	}
	checkout := r.config.Repo.Checkout()
	now, err := checkout.Checkpoint(ctx)
	if err != nil {
		return nil, err
	}

	results, fresh := r.checker.Recall(checkout.Dir(), now.Tree)
	if !fresh || !slices.Equal(results.Commands(), commands) {
		results, _, err = r.checkWorkspace(ctx, checkout, job, now.Tree, commands)
	}
	return results, err
}

// suspectCheckout adds to the stop of an item that kept failing its checks in a lane, if they are red in the checkout
// too. A check that tests the checkout from every lane lets a fault land, and then fails the items after it.
func (r *Run) suspectCheckout(ctx context.Context, err error) error {
	stop, stopped := errors.AsType[*journal.StopError](err)
	state := r.State()
	if !stopped || stop.Reason != journal.RepeatedFailure || state.HasUnprovenWork() {
		return err
	}

	var failed journal.CheckResults
	for _, id := range state.Unfinished() {
		if progress := state.Items[id]; progress.Parked && progress.Lane > 0 {
			failed = failed.With(progress.Checks.Having(journal.Red))
		}
	}
	results, checkErr := r.checkCheckout(ctx, r.job(r.config.Repo.Checkout()), failed.Commands())
	why := r.explainRedCheckout(results.Having(journal.Red))
	if checkErr != nil || why == "" {
		return err
	}

	why = "The fault may not be this item's, since the check is red without its work. " + why
	return stop.Reason.Because(paragraphs(stop.Detail, why)).Showing(stop.Output)
}

// explainRedCheckout says why checks can be red at the end that every lane saw green.
func (r *Run) explainRedCheckout(red journal.CheckResults) string {
	var passedInLanes []string
	r.books.update(func(s *journal.State) {
		if s.Parallel > 1 {
			passedInLanes = s.Baseline.Having(journal.Green).Commands()
		}
	})

	passedThere := func(command string) bool { return slices.Contains(passedInLanes, command) }
	if !slices.ContainsFunc(red.Commands(), passedThere) {
		return ""
	}
	return "This passed in each finished item's lane, and fails in " + r.checkoutName() + ". " +
		"Unless you have changed something since, " +
		"it did not test the lanes' own files, as when a container mounts the checkout; such a check needs a run " +
		"without --parallel. Or it needs what stayed in a lane: the lane's own path, or build output. " +
		"For that, put the build first among the checks in GUARDRAILS.md."
}

func repairsOfChecks(red journal.CheckResults) []journal.Repair {
	var repairs []journal.Repair
	for _, result := range red {
		repairs = append(repairs, journal.Repair{
			Title:    "Make this final check pass, without weakening it: " + text.Line(text.Mask(result.Command), 200),
			Evidence: "$ " + result.Command + "\n" + result.Output,
		})
	}
	return repairs
}

func repairsOfGaps(unmet []journal.Gap) []journal.Repair {
	var repairs []journal.Repair
	for _, gap := range unmet {
		repairs = append(repairs, journal.Repair{Title: gap.Item, Evidence: gap.String()})
	}
	return repairs
}

// planRepairs adds a round of repairs to the plan, or returns giveUp if the run has had its rounds.
func (r *Run) planRepairs(repairs []journal.Repair, giveUp *journal.StopError) error {
	allowed := false
	err := r.books.save(func(s *journal.State) {
		if allowed = s.RepairRounds < repairRounds; allowed {
			s.RepairRounds++
			s.Repairs = repairs[:min(len(repairs), repairsEach)]
		}
	})
	if err != nil {
		return err
	}
	if !allowed {
		return giveUp
	}

	r.alreadyComplete = false
	if err := r.books.addRepairs(); err != nil || !r.scheduler.nothingPending() {
		return err
	}
	return giveUp // None could be added.
}

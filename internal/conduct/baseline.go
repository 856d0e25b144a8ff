package conduct

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"leopold/internal/journal"
	"leopold/internal/workspace"
)

// firstChecks learns how each check stands before any item can be blamed for it.
// In a parallel run it also shows that a lane can be made and can run them.
func (r *Run) firstChecks(ctx context.Context) error {
	state := r.State()
	checks := r.config.Brief.Checks
	known := state.Baseline.Commands()
	unknown := slices.DeleteFunc(slices.Clone(checks), func(command string) bool { return slices.Contains(known, command) })
	firstLane := r.settings.Parallel > 1 && !state.Laned
	if state.Origin != "" && len(unknown) == 0 && !firstLane {
		return nil
	}

	tree, space, err := r.checkoutToCheck(ctx)
	if err != nil {
		if ctx.Err() != nil {
			return err
		}
		return refusal{err}
	}

	commands := unknown
	if firstLane {
		commands = checks
	}
	results, err := r.checker.Run(ctx, r.job(space), commands)
	if err != nil {
		return err
	}
	if err := r.refuseRedLane(ctx, results.Having(journal.Red)); err != nil {
		return err
	}

	if len(commands) == len(checks) && results.AllGreen() {
		r.checker.Remember(tree)
	}
	results = slices.DeleteFunc(results, func(result journal.CheckResult) bool { return slices.Contains(known, result.Command) })
	r.reportRedFromTheStart(results.Having(journal.Red))

	return r.books.save(func(s *journal.State) {
		addToBaseline(s, results)
		s.Origin = cmp.Or(s.Origin, tree)
		s.Laned = s.Laned || firstLane
	})
}

// addToBaseline notes how checks stand, and excuses the red ones for the items that have begun.
func addToBaseline(s *journal.State, results journal.CheckResults) {
	for _, result := range results {
		if result.Outcome == journal.Red {
			result.Outcome = journal.StillRed
			for _, progress := range s.Items {
				progress.Excused = append(progress.Excused, result.Command)
			}
		}
		s.Baseline = append(s.Baseline, result)
	}
}

func (r *Run) reportRedFromTheStart(red journal.CheckResults) {
	if len(red) == 0 {
		return
	}
	const title = "A check is red before any work"
	body := "It blocks no item, but the run cannot complete until it is green.\n" + red.Describe()
	r.books.warn("%s. %s", title, body)
	r.overseer.Notify(journal.Notice{Title: title, Body: body, Reason: journal.ChecksFailing})
}

// refuseRedLane refuses to run in lanes where a check fails that passes in the checkout,
// since it would be excused all night.
func (r *Run) refuseRedLane(ctx context.Context, red journal.CheckResults) error {
	if r.settings.Parallel == 1 {
		return nil
	}

	for _, result := range red {
		exit, err := r.checker.Command(ctx, r.job(r.config.Repo.Checkout()), result.Command)
		if err != nil {
			return err
		}
		if exit.Code == 0 {
			return refusal{fmt.Errorf("a check passes in your checkout but not in a lane, which has no ignored files: %s\n"+
				"Add a `setup:` command to .leopold/GUARDRAILS.md, or name the files that it needs in .worktreeinclude",
				journal.CheckResults{result}.Describe())}
		}
	}
	return nil
}

// checkoutToCheck returns the checkout's tree, and a workspace in which to check it.
func (r *Run) checkoutToCheck(ctx context.Context) (workspace.Tree, Workspace, error) {
	now, err := r.config.Repo.Checkout().Checkpoint(ctx)
	if err != nil || r.settings.Parallel == 1 {
		return now.Tree, r.config.Repo.Checkout(), err
	}

	var number int
	r.books.update(func(s *journal.State) { number = freeLane(lanesInUse(s)) })
	space, err := r.prepareLane(ctx, number, now.Tree, now.Tree, r.job)
	return now.Tree, space, err
}

// finalChecks keeps a run from completing while a check is red.
func (r *Run) finalChecks(ctx context.Context) error {
	if len(r.config.Brief.Checks) == 0 {
		return nil
	}
	now, err := r.config.Repo.Checkout().Checkpoint(ctx)
	if _, green := r.checker.Known(now.Tree); green || err != nil {
		return err
	}

	_, space, err := r.checkoutToCheck(ctx)
	if err != nil {
		return err
	}
	results, err := r.checker.Run(ctx, r.job(space), r.config.Brief.Checks)
	if red := results.Having(journal.Red); len(red) > 0 {
		return journal.ChecksFailing.Because(red.Describe())
	}
	return err
}

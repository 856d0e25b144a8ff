package conduct

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"leopold/internal/conduct/checker"
	"leopold/internal/evidence"
	"leopold/internal/journal"
	"leopold/internal/plan"
	"leopold/internal/workspace"
)

// baseline returns how the checks stand in the checkout, without the work of any unfinished item.
func (r *Run) baseline(context.Context) (results journal.CheckResults, _ error) {
	r.books.update(func(s *journal.State) { results = slices.Clone(s.Baseline) })
	return results, nil
}

// firstChecks learns how each check stands before any item can be blamed for it.
// In a parallel run it also shows that a lane can be made and can run them.
//
// It measures anew at each launch, since the person may have broken or mended what no tree shows.
// But while the checkout holds an unfinished item's work, that would excuse whatever the item broke.
func (r *Run) firstChecks(ctx context.Context) error {
	if r.alreadyComplete {
		return nil
	}
	now, err := r.config.Repo.Checkout().Checkpoint(ctx)
	if err != nil {
		return refuse(ctx, err)
	}

	state := r.State()
	commands := r.config.Brief.Checks
	if state.HasUnprovenWork() {
		if err := r.measureNewChecks(ctx, state.BaselineTree); err != nil {
			return err
		}
		commands = r.unmeasured()
	}
	firstLane := r.settings.Parallel > 1 && !state.Laned
	if state.Origin != "" && len(commands) == 0 && !firstLane {
		return nil
	}

	results, tree, err := r.measure(ctx, now.Tree, commands, firstLane)
	if err != nil {
		return err
	}
	if err := r.refuseMissingPrograms(results); err != nil {
		return err
	}

	r.addToBaseline(results)
	return r.books.save(func(s *journal.State) {
		if !s.HasUnprovenWork() || s.BaselineTree == "" {
			s.BaselineTree = tree
		}
		s.Origin = cmp.Or(s.Origin, tree)
		s.Laned = s.Laned || firstLane
	})
}

// unmeasured returns the checks whose standing is not known.
func (r *Run) unmeasured() []string {
	var known []string
	r.books.update(func(s *journal.State) { known = s.Baseline.Commands() })

	isKnown := func(command string) bool { return slices.Contains(known, command) }
	return slices.DeleteFunc(slices.Clone(r.config.Brief.Checks), isKnown)
}

// measureNewChecks learns how the checks that the person has added or reworded stood on an earlier tree,
// if one is known.
func (r *Run) measureNewChecks(ctx context.Context, tree workspace.Tree) error {
	commands := r.unmeasured()
	if len(commands) == 0 || tree == "" {
		return nil
	}

	space, err := r.spareLane(ctx, tree)
	if err != nil {
		return refuse(ctx, fmt.Errorf("try the new checks without the unfinished item's work: %w", err))
	}
	results, err := r.checker.Check(ctx, r.job(space), checker.Request{Commands: commands})
	if err != nil {
		return err
	}

	r.addToBaseline(results)
	return r.books.flush()
}

// addToBaseline notes how checks stand, and tells the person of those that were not known to be red.
func (r *Run) addToBaseline(results journal.CheckResults) {
	var knownRed []string
	r.books.update(func(s *journal.State) {
		knownRed = s.Baseline.Having(journal.StillRed).Commands()
		s.Baseline = s.Baseline.With(results.AsBaseline())
	})

	isKnown := func(result journal.CheckResult) bool { return slices.Contains(knownRed, result.Command) }
	r.reportRedFromTheStart(slices.DeleteFunc(results.Having(journal.Red), isKnown))
}

// refuseMissingPrograms refuses a check whose runner, such as npm or make, cannot find a program. It would be excused
// all night, and so prove nothing. That is only red if some open item may be the one to bring the program.
func (r *Run) refuseMissingPrograms(results journal.CheckResults) error {
	inForce := r.books.plan.Plan()
	if inForce.Open() == 0 || openItemMentions(inForce, "install") {
		return nil
	}

	for _, result := range results.Having(journal.Red) {
		program := evidence.NotInstalled(result.Output)
		if program != "" && !openItemMentions(inForce, program) {
			const remedy = "Install it, or name it in the item of the plan that does"
			shown := journal.CheckResults{result}.Describe()
			return refusal{fmt.Errorf("a check needs %s, which is not installed: %s\n%s", program, shown, remedy)}
		}
	}
	return nil
}

func openItemMentions(p *plan.Plan, word string) bool {
	return slices.ContainsFunc(p.Items, func(item *plan.Item) bool {
		return !item.Done && strings.Contains(strings.ToLower(item.Text), strings.ToLower(word))
	})
}

// measure runs commands on the checkout's tree where items will be checked, and returns the tree as that left it.
func (r *Run) measure(
	ctx context.Context, tree workspace.Tree, commands []string, firstLane bool,
) (journal.CheckResults, workspace.Tree, error) {
	if checkout := r.config.Repo.Checkout(); r.settings.Parallel == 1 {
		return r.checkWorkspace(ctx, checkout, r.job(checkout), tree, commands)
	}

	space, err := r.spareLane(ctx, tree)
	if err != nil {
		return nil, "", refuse(ctx, err)
	}
	request := checker.Request{Commands: commands}
	if firstLane {
		request.Commands = r.config.Brief.Checks
	}
	results, err := r.checker.Check(ctx, r.job(space), request)
	if err != nil {
		return nil, "", err
	}
	if err := r.refuseRedLane(ctx, results.Having(journal.Red)); err != nil {
		return nil, "", err
	}

	unwanted := func(result journal.CheckResult) bool { return !slices.Contains(commands, result.Command) }
	return slices.DeleteFunc(results, unwanted), tree, nil
}

// checkWorkspace runs checks that are no item's on a workspace that holds tree. It returns the tree that they left.
func (r *Run) checkWorkspace(
	ctx context.Context, w Workspace, job checker.Job, tree workspace.Tree, commands []string,
) (journal.CheckResults, workspace.Tree, error) {
	results, err := r.checker.Check(ctx, job, checker.Request{
		Commands: commands,
		AfterPass: func(bool) (bool, error) {
			checked := tree
			now, err := w.Checkpoint(ctx)
			tree = now.Tree
			return tree != checked, err
		},
	})
	if err == nil {
		r.checker.Remember(w.Dir(), tree, results)
	}
	return results, tree, err
}

// refuse marks an error as a set-up that cannot work, unless it only comes of the run being stopped.
func refuse(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return err
	}
	return refusal{err}
}

func (r *Run) reportRedFromTheStart(red journal.CheckResults) {
	if len(red) == 0 {
		return
	}
	const title = "A check is red before any work"
	const meaning = "It blocks no item that adds no failure to it, but the run cannot complete until it is green."
	body := lines(meaning, red.Describe(), r.sandboxHint())
	r.books.warn("%s. %s", title, body)
	r.overseer.Notify(journal.Notice{Title: title, Body: body, Reason: journal.ChecksFailing})
}

// refuseRedLane refuses to run in lanes where a check fails that passes in the checkout,
// since it would be excused all night.
func (r *Run) refuseRedLane(ctx context.Context, red journal.CheckResults) error {
	for _, result := range red {
		exit, err := r.checker.Command(ctx, r.job(r.config.Repo.Checkout()), result.Command)
		if err != nil {
			return err
		}
		if exit.Code == 0 {
			return refusal{fmt.Errorf("a check passes in %s but not in a lane: %s\n"+
				"If it needs what was left out, name that in .worktreeinclude. If it needs something outside the "+
				"project, provide that with `setup:` in .leopold/GUARDRAILS.md. Or run without --parallel",
				r.checkoutName(), journal.CheckResults{result}.Describe())}
		}
	}
	return nil
}

// spareLane returns a tree in a lane that no item has.
func (r *Run) spareLane(ctx context.Context, tree workspace.Tree) (Workspace, error) {
	var number int
	r.books.update(func(s *journal.State) { number = freeLane(lanesInUse(s)) })
	space, err := r.openLane(ctx, number, tree, tree)
	if err != nil {
		return nil, err
	}

	f := workspace.Furnishing{Base: tree, Tree: tree, Anew: true, Commands: r.commands(ctx, r.job(space))}
	if _, err := space.Furnish(ctx, f); err != nil {
		return nil, explainInstall(err, "a lane")
	}
	r.nameLeftOut(space)
	return space, nil
}

package conduct

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"leopold/internal/conduct/checker"
	"leopold/internal/journal"
	"leopold/internal/workspace"
)

// baseline returns how the checks stand in the checkout, without the work of any unfinished item.
func (r *Run) baseline(context.Context) (results journal.CheckResults, _ error) {
	r.books.update(func(s *journal.State) { results = slices.Clone(s.Baseline) })
	return results, nil
}

// firstChecks learns how each check stands before any item can be blamed for it.
// In a parallel run it also shows that a lane can be made and can run them.
func (r *Run) firstChecks(ctx context.Context) error {
	if r.alreadyComplete {
		return nil
	}
	now, err := r.config.Repo.Checkout().Checkpoint(ctx)
	if err != nil {
		return refuse(ctx, err)
	}

	state := r.State()
	commands := unmeasured(state, r.config.Brief.Checks, now.Tree)
	firstLane := r.settings.Parallel > 1 && !state.Laned
	if state.Origin != "" && len(commands) == 0 && !firstLane {
		return nil
	}

	results, tree, err := r.measure(ctx, now.Tree, commands, firstLane)
	if err != nil {
		return err
	}
	r.reportRedFromTheStart(results.Having(journal.Red))

	return r.books.save(func(s *journal.State) {
		s.Baseline = s.Baseline.With(results.AsBaseline())
		s.BaselineTree = tree
		s.Origin = cmp.Or(s.Origin, tree)
		s.Laned = s.Laned || firstLane
	})
}

// unmeasured returns the checks whose standing on tree is not known.
//
// What the person has changed between launches is measured anew, so that no item is blamed for it.
// But while the checkout holds an unfinished item's work, that would excuse whatever the item broke.
func unmeasured(s *journal.State, checks []string, tree workspace.Tree) []string {
	if !s.HasUnprovenWork() && s.BaselineTree != tree {
		return checks
	}

	known := s.Baseline.Commands()
	return slices.DeleteFunc(slices.Clone(checks), func(command string) bool { return slices.Contains(known, command) })
}

// measure runs commands on the checkout's tree where items will be checked, and returns the tree as that left it.
func (r *Run) measure(
	ctx context.Context, tree workspace.Tree, commands []string, firstLane bool,
) (journal.CheckResults, workspace.Tree, error) {
	if checkout := r.config.Repo.Checkout(); r.settings.Parallel == 1 {
		return r.checkWorkspace(ctx, checkout, r.job(checkout), tree, commands)
	}

	tree, space, err := r.spareLane(ctx)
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
	body := "It blocks no item that adds no failure to it, but the run cannot complete until it is green.\n" + red.Describe()
	body = lines(body, r.sandboxHint())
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
			return refusal{fmt.Errorf("a check passes in your checkout but not in a lane: %s\n"+
				"If it needs what was left out, name that in .worktreeinclude. If it needs something outside the "+
				"project, provide that with `setup:` in .leopold/GUARDRAILS.md. Or run without --parallel",
				journal.CheckResults{result}.Describe())}
		}
	}
	return nil
}

// spareLane returns the checkout's tree, in a lane that no item has.
func (r *Run) spareLane(ctx context.Context) (workspace.Tree, Workspace, error) {
	now, err := r.config.Repo.Checkout().Checkpoint(ctx)
	if err != nil {
		return "", nil, err
	}

	var number int
	r.books.update(func(s *journal.State) { number = freeLane(lanesInUse(s)) })
	space, err := r.openLane(ctx, number, now.Tree, now.Tree)
	if err != nil {
		return "", nil, err
	}

	f := workspace.Furnishing{Base: now.Tree, Tree: now.Tree, Anew: true, Commands: r.commands(ctx, r.job(space))}
	if err := space.Furnish(ctx, f); err != nil {
		return "", nil, explainInstall(err, "a lane")
	}
	r.nameLeftOut(space)
	return now.Tree, space, nil
}

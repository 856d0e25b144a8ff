package conduct

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"leopold/internal/journal"
	"leopold/internal/text"
	"leopold/internal/workspace"
)

// firstChecks learns how each check stands before any item can be blamed for it.
// In a parallel run it also shows that a lane can be made and can run them.
func (r *Run) firstChecks(ctx context.Context) error {
	known := commandsOf(r.State.Baseline)
	unknown := slices.DeleteFunc(slices.Clone(r.Brief.Checks), func(command string) bool { return slices.Contains(known, text.Mask(command)) })
	firstLane := r.settings.Parallel > 1 && !r.State.Laned
	if r.State.Origin != "" && len(unknown) == 0 && !firstLane {
		return nil
	}
	now, err := r.Repo.Checkout().Checkpoint(ctx)
	var space Workspace
	if err == nil {
		space, err = r.placeToCheck(ctx, now.Tree)
	}
	if err != nil {
		if ctx.Err() == nil {
			return refusal{err}
		}
		return err
	}
	commands := unknown
	if firstLane {
		commands = r.Brief.Checks
	}
	results, err := r.runChecks(ctx, nil, space, commands, nil)
	if err == nil {
		err = r.blameLane(ctx, commands, having(results, journal.Red))
	}
	if err != nil {
		return err
	}
	results = slices.DeleteFunc(results, func(result journal.CheckResult) bool { return slices.Contains(known, result.Command) })
	red := having(results, journal.Red)
	r.update(func(s *journal.State) { s.Green = nil })
	if len(unknown) == len(r.Brief.Checks) {
		r.noteGreen(now.Tree, results)
	}
	if len(red) > 0 {
		body := "It blocks no item, but the run cannot complete until it is green.\n" + describe(red)
		r.warn("A check is red before any work. " + body)
		r.notify("A check is red before any work", body, journal.ChecksFailing)
	}
	return r.save(func(s *journal.State) {
		for _, result := range results {
			if result.Outcome == journal.Red {
				result.Outcome = journal.StillRed
				for _, progress := range s.Items {
					progress.Excused = append(progress.Excused, result.Command)
				}
			}
			s.Baseline = append(s.Baseline, result)
		}
		s.Origin, s.Laned = cmp.Or(s.Origin, now.Tree), s.Laned || firstLane
	})
}

// blameLane refuses to run in lanes where a check fails that passes in the checkout, since it would be excused all night.
func (r *Run) blameLane(ctx context.Context, commands []string, red []journal.CheckResult) error {
	if r.settings.Parallel == 1 {
		return nil
	}
	for _, command := range commands {
		i := slices.Index(commandsOf(red), text.Mask(command))
		if i < 0 {
			continue
		}
		exit, err := r.shell(ctx, nil, r.Repo.Checkout(), command)
		if err != nil {
			return err
		}
		if exit.Code == 0 {
			return refusal{fmt.Errorf("a check passes in your checkout but not in a lane, which has no ignored files: %s\n"+
				"Add a `setup:` command to .leopold/GUARDRAILS.md, or name the files that it needs in .worktreeinclude", describe(red[i:i+1]))}
		}
	}
	return nil
}

// placeToCheck returns a workspace that holds tree, which is the checkout as it is now.
func (r *Run) placeToCheck(ctx context.Context, tree workspace.Tree) (Workspace, error) {
	if r.settings.Parallel == 1 {
		return r.Repo.Checkout(), nil
	}
	var number int
	r.update(func(*journal.State) { number = r.freeLane() })
	return r.openLane(ctx, nil, number, tree, tree)
}

// finalChecks keeps a run from completing while a check is red.
func (r *Run) finalChecks(ctx context.Context) error {
	if len(r.Brief.Checks) == 0 {
		return nil
	}
	now, err := r.Repo.Checkout().Checkpoint(ctx)
	if err != nil || slices.Contains(r.State.Green, now.Tree) {
		return err
	}
	space, err := r.placeToCheck(ctx, now.Tree)
	if err != nil {
		return err
	}
	results, _, err := r.checkTree(ctx, nil, space, now.Tree, nil)
	if red := having(results, journal.Red); len(red) > 0 {
		return &stop{journal.ChecksFailing, describe(red)}
	}
	return err
}

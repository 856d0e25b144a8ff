package conduct

import (
	"context"
	"slices"

	"leopold/internal/conduct/checker"
	"leopold/internal/journal"
	"leopold/internal/role"
	"leopold/internal/text"
	"leopold/internal/workspace"
)

// redsAllowed is how many red results in a row fail an attempt.
const redsAllowed = 3

// inspectChanges looks at what a turn or a command did, to the files and beyond them.
func (it *item) inspectChanges(ctx context.Context) error {
	it.run.reportScripts()
	if err := it.run.config.Keeper.ReportRestores(ctx, it.space.Top(), it.record); err != nil {
		return err
	}
	return together(ctx, it.checkRefs, it.place.checkpoint)
}

func (it *item) checkpoint(ctx context.Context) error {
	now, err := it.space.CheckpointSince(ctx, it.progress.Start.Tree)
	if err != nil {
		return err
	}

	it.now = now
	it.update(func(p *journal.Progress) {
		p.Latest = now.Tree
		p.Omitted = firstFiles(workspace.OmittedChanges(p.Start, now))
	})
	return nil
}

// runChecks puts the results of all the checks on the item's files into its progress.
// See checker.Request for before and afterPass.
func (it *item) runChecks(ctx context.Context, before checker.Before, afterPass checker.AfterPass) error {
	commands := it.run.config.Brief.Checks
	if len(commands) == 0 {
		return nil
	}
	wereRed, err := it.redOnTheseFiles(ctx)
	if err != nil {
		return err
	}

	it.setPhase(journal.Checking)
	request := checker.Request{Commands: commands, Before: before, AfterPass: afterPass, WereRed: wereRed}
	results, err := it.run.checker.Check(ctx, it.job(it.space), request)
	if err != nil {
		return err
	}
	ignored, err := it.ignoredIfRed(ctx, results)
	if err != nil {
		return err
	}

	it.update(func(p *journal.Progress) {
		p.Checks = results
		p.CheckedTree = it.now.Tree
		p.CheckedIgnored = ignored
	})
	return nil
}

// redOnTheseFiles returns the checks that have been red on the item's files as they are now, ignored ones included.
func (it *item) redOnTheseFiles(ctx context.Context) ([]string, error) {
	last := it.progress.Checks
	if it.progress.CheckedTree != it.now.Tree {
		return nil, nil
	}

	ignored, err := it.ignoredIfRed(ctx, last)
	if err != nil || ignored != it.progress.CheckedIgnored {
		return nil, err
	}
	return last.Having(journal.Red, journal.Flaky).Commands(), nil
}

// ignoredIfRed returns a digest of the ignored files, which is worth its cost only if a result is red.
func (it *item) ignoredIfRed(ctx context.Context, results journal.CheckResults) (string, error) {
	if !results.AnyRed() {
		return "", nil
	}
	return it.run.config.Inspector.IgnoredDigest(ctx, it.space.Top())
}

// complain sends the red checks back to the worker.
func (it *item) complain() result {
	red := it.progress.Checks.Having(journal.Red)
	return it.countRed(role.RedChecks(red), fail("The checks stayed red.").showing(red.Describe()))
}

// refuseLeaks counts as red a secret of the person's in a file that would be committed.
func (it *item) refuseLeaks(ctx context.Context) result {
	leaks, err := it.run.config.Inspector.Leaks(ctx, it.space.Top(), it.progress.Start.Tree, it.now.Tree)
	if err != nil || len(leaks) == 0 {
		return haltOn(err)
	}
	why := "It put a secret from an ignored file where git would commit it: " + text.Names(leaks)
	return it.countRed(role.Leaks(leaks), fail(why))
}

// countRed counts a red result. The worker hears message, unless there have been too many and failure stands.
func (it *item) countRed(message string, failure result) result {
	it.update(func(p *journal.Progress) {
		p.Attempt.Reds++
		remark(p, "Leopold", text.MaskAndClip(failure.cause().String(), 1<<10))
	})

	if it.progress.Attempt.Reds >= redsAllowed {
		return failure
	}
	return result{kind: reworks, message: message, why: failure.why, output: failure.output}
}

func firstFiles(paths []string) []string {
	return slices.Clone(paths[:min(len(paths), journal.FilesListed)])
}

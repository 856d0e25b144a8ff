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
	request := checker.Request{Commands: it.run.config.Brief.Checks, Before: before, AfterPass: afterPass}
	if len(request.Commands) == 0 {
		return nil
	}
	if it.progress.CheckedTree == it.now.Tree {
		request.WereRed = it.progress.Checks.Having(journal.Red, journal.Flaky).Commands()
	}

	it.setPhase(journal.Checking)
	results, err := it.run.checker.Check(ctx, it.job(it.space), request)
	if err != nil {
		return err
	}

	it.update(func(p *journal.Progress) {
		p.Checks = results
		p.CheckedTree = it.now.Tree
	})
	return nil
}

// complain sends the red checks back to the worker.
func (it *item) complain() result {
	red := it.progress.Checks.Having(journal.Red)
	return it.countRed(role.RedChecks(red), fail("The checks stayed red.").showing(red.Describe()))
}

// refuseLeaks counts as red a secret of the person's in a file that would be committed.
func (it *item) refuseLeaks(ctx context.Context) result {
	leaks, err := it.run.config.Inspector.Leaks(ctx, it.progress.Start.Tree, it.now.Tree)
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

package conduct

import (
	"context"
	"slices"

	"leopold/internal/journal"
	"leopold/internal/text"
	"leopold/internal/workspace"
)

// redsAllowed is how many red results in a row fail an attempt.
const redsAllowed = 3

// A complaint words red checks for the worker.
type complaint func(red journal.CheckResults) string

// inspectChanges looks at what a turn or a command did, to the files and beyond them.
func (it *item) inspectChanges(ctx context.Context) error {
	it.run.reportScripts()
	return together(ctx, it.checkRefs, it.checkpoint)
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
// It reports whether they had to run, which they need not on a tree that has been green.
func (it *item) runChecks(ctx context.Context) (ran bool, err error) {
	c := it.run.checker
	if !it.treeIsWhole() {
		c.Forget()
	}

	results, known := c.Known(it.now.Tree)
	if !known {
		it.setPhase(journal.Checking)
		if results, err = c.Run(ctx, it.job(it.space), it.run.config.Brief.Checks); err != nil {
			return true, err
		}
	}
	// A check that passed only at the second go may have changed the tree in between.
	if !known && results.AllGreen() && it.treeIsWhole() {
		c.Remember(it.now.Tree)
	}

	it.update(func(p *journal.Progress) {
		p.Checks = results
		p.Excused = results.Having(journal.StillRed).Commands()
		if len(results.Having(journal.Red)) == 0 {
			p.Attempt.Reds = 0
		}
	})
	return !known, nil
}

// treeIsWhole reports whether the item's tree shows all that it has changed on disk.
func (it *item) treeIsWhole() bool {
	return len(workspace.OmittedChanges(it.progress.Start, it.now)) == 0
}

// keepCheckOutput makes what the checks wrote, as a formatter does, part of the item's change.
func (it *item) keepCheckOutput(ctx context.Context) error {
	checked := it.now.Tree
	if err := it.inspectChanges(ctx); err != nil {
		return err
	}

	if it.now.Tree == checked && it.treeIsWhole() && len(it.progress.Excused) == 0 {
		it.run.checker.Remember(checked)
	}
	return nil
}

// complain sends the red checks back to the worker.
func (it *item) complain(words complaint) result {
	red := it.progress.Checks.Having(journal.Red)
	return it.countRed(words(red), "The checks stayed red: "+red.Describe())
}

// countRed counts a red result. The worker hears message, unless there have been too many.
func (it *item) countRed(message, why string) result {
	it.update(func(p *journal.Progress) {
		p.Attempt.Reds++
		remark(p, "Leopold", text.MaskAndClip(why, 1<<10))
	})

	if it.progress.Attempt.Reds >= redsAllowed {
		return fail(why)
	}
	return result{kind: reworks, message: message, why: why}
}

func firstFiles(paths []string) []string {
	return slices.Clone(paths[:min(len(paths), journal.FilesListed)])
}

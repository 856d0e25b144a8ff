package conduct

import (
	"context"
	"strings"

	"leopold/internal/journal"
	"leopold/internal/workspace"
)

// takeStock looks at what a turn or a command did, to the files and beyond them.
func (it *item) takeStock(ctx context.Context) error {
	it.run.reportBreaches()
	return together(ctx, it.checkDrift, func(ctx context.Context) error {
		now, err := it.space.CheckpointSince(ctx, it.progress.Start.Tree)
		if err == nil {
			it.now = now
			it.update(func(p *journal.Progress) {
				p.Latest, p.Omitted = now.Tree, firstFiles(workspace.OmittedChanges(p.Start, now))
			})
		}
		return err
	})
}

// trunkNow checkpoints the person's checkout between landings, and calls meanwhile, if it is set, before the next can begin.
func (r *Run) trunkNow(ctx context.Context, meanwhile func()) (workspace.Checkpoint, error) {
	if err := r.trunk.enter(ctx); err != nil {
		return workspace.Checkpoint{}, err
	}
	defer r.trunk.leave()
	if meanwhile != nil {
		meanwhile()
	}
	return r.Repo.Checkout().Checkpoint(ctx)
}

// checkDrift is the lock's third layer. A move is reported and not reverted, since it may be the person's.
func (it *item) checkDrift(ctx context.Context) error {
	moves, switched, err := it.run.Repo.Drift(ctx)
	if switched {
		return &stop{journal.BranchChanged, strings.Join(moves, "\n")}
	}
	if len(moves) > 0 {
		const note = "Git moved during the run, and no token allowed it. It may have been you, so it was left as it is"
		it.record(journal.Event{Name: journal.Warning, Text: note + ": " + strings.Join(moves, "; ")})
		it.run.notify("Git moved during the run", note+":\n"+strings.Join(moves, "\n"), journal.GitMoved)
	}
	return err
}

package conduct

import (
	"context"
	"errors"
	"slices"
	"strings"

	"leopold/internal/journal"
	"leopold/internal/plan"
	"leopold/internal/role"
	"leopold/internal/text"
	"leopold/internal/workspace"
)

// land brings accepted work into the person's checkout and closes the item, or returns what its worker must mend first.
func (it *item) land(ctx context.Context, closing *journal.Closing) (objection string, err error) {
	r, p := it.run, it.progress
	if err := it.awaitPredecessors(ctx); err != nil {
		return "", err
	}
	if p.Lane == 0 {
		return it.settle(ctx, closing)
	}
	if len(r.queue) > 0 {
		it.enter(journal.Held)
	}
	if err := r.queue.enter(ctx); err != nil {
		return "", err
	}
	defer r.queue.leave()
	var blocked *workspace.ChangedError
	for {
		it.enter(journal.Landing)
		var latest workspace.Checkpoint
		if err := together(ctx, it.checkDrift, func(ctx context.Context) (err error) {
			latest, err = r.trunkNow(ctx, nil)
			return err
		}); err != nil {
			return "", err
		}
		if latest.Tree != p.Start.Tree {
			if objection, err := it.rebase(ctx, latest.Tree, role.RedMerge); objection != "" || err != nil {
				return objection, err
			}
		} else if blocked != nil {
			// No checkpoint shows what is in the way, so merging again cannot help.
			return it.red(role.InTheWay(blocked.Paths), "Untracked files in the checkout are in the way: "+strings.Join(blocked.Paths, ", ")+".")
		}
		closing.Entry.Before, closing.Entry.After = latest.Tree, it.now.Tree
		if err := it.close(ctx, closing); !errors.As(err, &blocked) {
			return "", err
		}
	}
}

// settle closes an item that was done in the checkout. If that changed during the review, it must be green as it is now.
func (it *item) settle(ctx context.Context, closing *journal.Closing) (objection string, err error) {
	reviewed := it.now.Tree
	// Nothing of the worker's may go on changing the checkout behind the tick.
	it.closeWorker()
	if err := it.takeStock(ctx); err != nil {
		return "", err
	}
	if it.now.Tree != reviewed && it.Kind == plan.Work {
		if objection, err := it.check(ctx, role.RedChecks); objection != "" || err != nil {
			return objection, err
		}
	}
	closing.Entry.Before, closing.Entry.After = it.progress.Start.Tree, reviewed
	return "", it.close(ctx, closing)
}

// rebase merges the checkout's latest tree into the item's lane, and checks the two together.
func (it *item) rebase(ctx context.Context, latest workspace.Tree, complain complaint) (objection string, err error) {
	merged, err := it.run.Repo.Merge(ctx, it.progress.Start.Tree, latest, it.now.Tree)
	if err != nil {
		return "", err
	}
	conflicts := firstFiles(merged.Conflicts)
	if len(conflicts) > 0 {
		objection = role.Conflicts(conflicts)
	}
	it.update(func(p *journal.Progress) {
		p.Conflicts, p.Ahead, it.offer = merged.Conflicts, false, nil
		if objection != "" {
			// Saved together with the merge, so that after a crash the old report is not taken for a resolution.
			p.Attempt.Report, p.Attempt.Next = nil, objection
		}
	})
	if err := it.setLane(ctx, latest, merged.Tree); err != nil {
		return "", err
	}
	if objection != "" {
		it.record(journal.Event{Name: journal.Merge, Outcome: journal.Conflict, Files: conflicts})
		return objection, nil
	}
	it.record(journal.Event{Name: journal.Merge, Outcome: journal.Clean})
	if objection, err = it.check(ctx, complain); objection == "" && err == nil {
		it.makeOffer()
	}
	return objection, err
}

// stranded returns the submodules that the item has changed in its lane, and why that keeps it from landing.
func (it *item) stranded() (paths []string, why string) {
	if it.progress.Lane > 0 {
		paths = workspace.RepositoryChanges(it.progress.Start, it.now)
	}
	return paths, "Changes inside " + text.Names(paths) + " cannot land from a lane; an item that needs them must run without --parallel."
}

// markersLeft returns the files in which the item adds conflict markers. One that met no conflict may add them on purpose.
func (it *item) markersLeft(ctx context.Context) ([]string, error) {
	p := it.progress
	if len(p.Conflicts) == 0 {
		return nil, nil
	}
	return it.run.Repo.Markers(ctx, p.Start.Tree, it.now.Tree)
}

func firstFiles(paths []string) []string {
	return slices.Clone(paths[:min(len(paths), journal.FilesListed)])
}

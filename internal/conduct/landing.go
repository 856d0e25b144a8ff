package conduct

import (
	"context"
	"errors"
	"strings"

	"leopold/internal/journal"
	"leopold/internal/journal/event"
	"leopold/internal/role"
	"leopold/internal/text"
	"leopold/internal/workspace"
)

func (l lane) check(ctx context.Context) result {
	if paths := workspace.RepositoryChanges(l.progress.Start, l.now); len(paths) > 0 {
		return l.countRed(role.Stranded(paths),
			"Changes inside "+text.Names(paths)+" cannot land from a lane; an item that needs them must run without --parallel.")
	}
	return l.checkAndOffer(ctx, role.RedChecks)
}

// checkAndOffer checks the lane, and lets dependents start on it if it is green.
func (l lane) checkAndOffer(ctx context.Context, words complaint) result {
	if outcome := l.refuseMarkers(ctx); !outcome.ok() {
		return outcome
	}
	if _, err := l.runChecks(ctx); err != nil {
		return haltOn(err)
	}
	if l.progress.Checks.AnyRed() {
		return l.blame(ctx, words)
	}

	// What the checks wrote is dropped, unless they needed it to pass.
	if len(l.progress.Checks.Having(journal.Flaky)) > 0 {
		if err := l.keepCheckOutput(ctx); err != nil {
			return haltOn(err)
		}
	}

	// An item that has routes decides who its dependents are.
	if len(l.Routes) == 0 {
		l.run.scheduler.offer(l.ID, offer{from: l.progress.Start.Tree, to: l.now.Tree})
	}
	return proceed()
}

// refuseMarkers counts conflict markers as a red result. An item that met no conflict may add them on purpose.
func (l lane) refuseMarkers(ctx context.Context) result {
	if len(l.progress.Conflicts) == 0 {
		return proceed()
	}

	marked, err := l.run.config.Repo.Markers(ctx, l.progress.Start.Tree, l.now.Tree)
	if err != nil || len(marked) == 0 {
		return haltOn(err)
	}
	return l.countRed(role.MarkersRemain(marked), "Conflict markers remain in "+strings.Join(marked, ", ")+".")
}

// blame sends red checks to the worker, unless they may lie in the unlanded work that it was started on.
// Then it waits for that work to land, and if it landed changed, takes it in and checks again.
func (l lane) blame(ctx context.Context, words complaint) result {
	if !l.progress.Ahead {
		return l.complain(words)
	}
	if outcome := l.awaitPredecessors(ctx); !outcome.ok() {
		return outcome
	}

	landed, err := l.run.checkoutTree(ctx, func() {})
	if err != nil {
		return haltOn(err)
	}
	if landed != l.progress.Start.Tree {
		return l.rebase(ctx, landed, words)
	}
	l.update(func(p *journal.Progress) { p.Ahead = false })
	return l.complain(words)
}

// land merges the item onto the checkout as it is now, checks the two together, and closes it.
func (l lane) land(ctx context.Context, closing *journal.Closing) result {
	if !l.run.landing.TryAcquire(1) {
		l.setPhase(journal.Waiting)
		if l.run.landing.Acquire(ctx, 1) != nil {
			return haltOn(context.Cause(ctx))
		}
	}
	defer l.run.landing.Release(1)

	var inTheWay *workspace.ChangedError
	for {
		l.setPhase(journal.Landing)
		var landed workspace.Tree
		err := together(ctx, l.checkRefs, func(ctx context.Context) (err error) {
			landed, err = l.run.checkoutTree(ctx, func() {})
			return err
		})
		if err != nil {
			return haltOn(err)
		}

		if landed != l.progress.Start.Tree {
			if outcome := l.rebase(ctx, landed, role.RedMerge); !outcome.ok() {
				return outcome
			}
		} else if inTheWay != nil {
			// No checkpoint shows what is in the way, so merging again cannot help.
			return l.countRed(role.InTheWay(inTheWay.Paths),
				"Untracked files in the checkout are in the way: "+strings.Join(inTheWay.Paths, ", ")+".")
		}

		closing.Entry.Before = landed
		closing.Entry.After = l.now.Tree
		if outcome := l.close(ctx, closing); !errors.As(outcome.err, &inTheWay) {
			return outcome
		}
	}
}

// rebase merges the checkout's tree into the lane, and checks the two together.
func (l lane) rebase(ctx context.Context, landed workspace.Tree, words complaint) result {
	merged, err := l.run.config.Repo.Merge(ctx, l.progress.Start.Tree, landed, l.now.Tree)
	if err != nil {
		return haltOn(err)
	}
	conflicts := firstFiles(merged.Conflicts)

	l.run.scheduler.withdraw(l.ID)
	l.update(func(p *journal.Progress) {
		p.Conflicts = merged.Conflicts
		p.Ahead = false
		if len(conflicts) > 0 {
			// This is saved with the merge, so that after a crash the old report is not taken for a resolution.
			p.Attempt.Report = nil
			p.Attempt.Next = role.Conflicts(conflicts)
		}
	})
	if err := l.set(ctx, landed, merged.Tree); err != nil {
		return haltOn(err)
	}

	l.record(event.Merge(conflicts))
	if len(conflicts) > 0 {
		return rework(role.Conflicts(conflicts))
	}
	return l.checkAndOffer(ctx, words)
}

func (l lane) deliver(ctx context.Context, entry journal.Finished) error {
	if entry.Before == entry.After {
		return nil
	}
	return l.run.config.Repo.Checkout().Apply(ctx, entry.Before, entry.After)
}

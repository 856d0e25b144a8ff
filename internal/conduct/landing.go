package conduct

import (
	"context"
	"errors"
	"slices"
	"strings"

	"leopold/internal/journal"
	"leopold/internal/journal/event"
	"leopold/internal/role"
	"leopold/internal/text"
	"leopold/internal/workspace"
)

// checksForEdits is how often an item is checked again because the checkout has been edited.
const checksForEdits = 3

// check takes the item into the queue, merges it onto all that is ahead, and checks it there.
func (l *lane) check(ctx context.Context) result {
	if outcome := l.refuseUnlandable(ctx); !outcome.ok() {
		return outcome
	}
	if outcome := l.gatherOrPutBack(ctx); !outcome.ok() {
		return outcome
	}
	if outcome := l.join(ctx); !outcome.ok() {
		return outcome
	}
	if outcome := l.merge(ctx); !outcome.ok() {
		return outcome
	}
	if l.failedInstall != nil {
		return l.handOverInstall(ctx, l.failedInstall)
	}
	if outcome := l.checkMerged(ctx); !outcome.ok() {
		return outcome
	}

	if !l.progress.Checks.AnyRed() {
		l.run.queue.setResults(l.entry, l.progress.Checks)
		return proceed()
	}
	l.run.queue.noteRed()
	if outcome := l.stepAside(ctx, l.progress.Start.Tree); !outcome.ok() {
		return outcome
	}
	return l.complainInLane()
}

// refuseUnlandable counts as red what no merge could carry, and the markers of an unresolved conflict.
func (l *lane) refuseUnlandable(ctx context.Context) result {
	if paths := workspace.RepositoryChanges(l.progress.Start, l.now); len(paths) > 0 {
		return l.countRed(role.Stranded(paths), fail("Changes inside "+text.Names(paths)+
			" cannot land from a lane; an item that needs them must run without --parallel."))
	}
	if len(l.progress.Conflicts) == 0 {
		return proceed() // An item that met no conflict may add markers on purpose.
	}

	marked, err := l.run.config.Repo.Markers(ctx, l.progress.Start.Tree, l.now.Tree)
	if err != nil || len(marked) == 0 {
		return haltOn(err)
	}
	return l.countRed(role.MarkersRemain(marked), fail("Conflict markers remain in "+strings.Join(marked, ", ")+"."))
}

// join waits for a place in the queue, behind all that the item comes after.
func (l *lane) join(ctx context.Context) result {
	l.withdraw()
	return l.await(ctx, func() (result, bool) {
		// Those who wait for its resolution then join behind it, and none waits for an item that is waiting itself.
		defer l.run.queue.endResolving(l.ID)

		predecessors, hopeless := l.run.scheduler.predecessors(l.ID)
		if hopeless {
			return wait(), true
		}
		l.entry = l.run.queue.join(l.ID, predecessors)
		return proceed(), l.entry != nil
	})
}

func (l *lane) withdraw() {
	l.run.queue.leave(l.entry)
	l.entry = nil
}

// awaitAhead waits until the entry ahead has come so far, or has landed. It repeats if the item is dropped meanwhile.
func (l *lane) awaitAhead(ctx context.Context, reached func(standing) bool) (ahead standing, outcome result) {
	outcome = l.await(ctx, func() (result, bool) {
		ahead = l.run.queue.standingOf(l.entry.ahead)
		if l.run.queue.standingOf(l.entry).dropped {
			return repeat(), true
		}
		return proceed(), ahead.landed || reached(ahead)
	})
	return ahead, outcome
}

// merge gives the lane all that is ahead of it. Conflicts go to the worker once that has landed.
func (l *lane) merge(ctx context.Context) result {
	ahead, outcome := l.awaitAhead(ctx, func(s standing) bool { return s.work.to != "" })
	if !outcome.ok() {
		return outcome
	}

	extrasAhead := l.run.queue.extrasAhead(l.entry)
	base := ahead.work.to
	var err error
	if base == "" {
		base, err = l.run.checkoutTree(ctx, func() {})
	}
	if err != nil {
		return haltOn(err)
	}

	merged, err := l.run.config.Repo.Merge(ctx, l.progress.Start.Tree, base, l.now.Tree)
	if err != nil {
		return haltOn(err)
	}
	if len(merged.Conflicts) > 0 {
		return l.handOverConflicts(ctx, base, merged)
	}
	l.update(func(p *journal.Progress) { p.Conflicts = nil })

	edits, byProducts, err := l.clashes(extrasAhead)
	if err == nil {
		_, err = l.setAside(byProducts)
	}
	if err != nil {
		return haltOn(err)
	}
	if len(edits) > 0 {
		return l.handOverClashes(ctx, base, merged.Tree, edits)
	}

	l.publish(base, merged.Tree)
	l.run.scheduler.freeWorker(l.ID)
	l.update(func(p *journal.Progress) { p.ExtrasAhead = extrasAhead })
	if base == l.progress.Start.Tree {
		return haltOn(l.refresh(ctx))
	}
	l.record(event.Merge(nil))
	return haltOn(l.set(ctx, base, merged.Tree))
}

// publish lets those behind merge onto the item's work, and its dependents start on it.
func (l *lane) publish(from, to workspace.Tree) {
	work := change{from: from, to: to, extras: l.progress.Extras}
	// An item that has routes decides who its dependents are.
	l.run.queue.setWork(l.entry, work, l.run.config.StartEarly && len(l.Routes) == 0)
}

func (l *lane) handOverConflicts(ctx context.Context, base workspace.Tree, merged workspace.Merged) result {
	if outcome := l.stepAside(ctx, base); !outcome.ok() {
		return outcome
	}
	if !l.run.queue.beginResolving(l.ID, merged.Conflicts) {
		// Two resolutions of one file would only conflict with each other, as in an index that every item adds to.
		return l.await(ctx, func() (result, bool) { return repeat(), !l.run.queue.isResolving(merged.Conflicts) })
	}

	conflicts := firstFiles(merged.Conflicts)
	l.update(func(p *journal.Progress) { p.Conflicts = merged.Conflicts })
	return l.handOver(ctx, base, merged.Tree, conflicts, role.Conflicts(conflicts))
}

// handOver gives the worker its work merged onto what has landed, with a message about the files that conflict.
func (l *lane) handOver(ctx context.Context, base, merged workspace.Tree, conflicts []string, message string) result {
	l.update(func(p *journal.Progress) {
		p.ExtrasAhead = nil
		// These are saved with the merge, so that after a crash the old report is not taken for a resolution.
		p.Attempt.Report = nil
		p.Attempt.Next = message
		p.Attempt.Base = base
	})
	if err := l.set(ctx, base, merged); err != nil {
		return haltOn(err)
	}

	l.record(event.Merge(conflicts))
	return result{kind: reworks, message: message, why: "It conflicts with other work in " + text.Names(conflicts) + "."}
}

// stepAside leaves the queue, and proceeds once what was ahead has landed as base.
// Only then is the trouble the item's own. If that work changes instead, the item is merged and checked again.
func (l *lane) stepAside(ctx context.Context, base workspace.Tree) result {
	entry := l.entry.ahead
	l.withdraw()
	if entry == nil {
		return proceed()
	}

	return l.await(ctx, func() (result, bool) {
		ahead := l.run.queue.standingOf(entry)
		if ahead.dropped || ahead.work.to != base {
			return repeat(), true
		}
		return proceed(), ahead.landed
	})
}

// checkMerged runs the checks, unless the work ahead changes meanwhile.
func (l *lane) checkMerged(parent context.Context) result {
	ctx, cancel := l.run.queue.whileQueued(parent, l.entry)
	defer cancel(nil)

	err := l.runChecks(ctx, l.checksBefore, func(last bool) (bool, error) { return l.sortCheckOutput(parent, !last) })
	if !errors.Is(err, errDropped) {
		return haltOn(err)
	}
	if _, err := l.sortCheckOutput(parent, false); err != nil {
		return haltOn(err)
	}
	return repeat()
}

// checksBefore returns how the checks stand on the work ahead, once that is known.
func (l *lane) checksBefore(ctx context.Context) (journal.CheckResults, error) {
	defer l.setPhase(journal.Checking)

	ahead, outcome := l.awaitAhead(ctx, func(s standing) bool { return s.checked })
	switch {
	case outcome.kind == repeats:
		return nil, errDropped
	case !outcome.ok():
		return nil, outcome.err
	case ahead.landed:
		return l.run.baseline(ctx)
	default:
		return ahead.results, nil
	}
}

// sortCheckOutput takes out of the lane what the checks wrote, which would only collide with other lanes' copies of it.
// With keepFixes it keeps what they did to the item's own files, as a formatter does, and reports whether there was any.
func (l *lane) sortCheckOutput(ctx context.Context, keepFixes bool) (fixed bool, err error) {
	repo := l.run.config.Repo
	base := l.progress.Start.Tree
	checked := l.now.Tree

	after, err := l.space.Checkpoint(ctx)
	if err != nil {
		return false, err
	}
	if after.Tree == checked {
		return false, l.dropIgnoredOutput(ctx)
	}

	kept := checked
	if keepFixes {
		own, err := repo.Changed(ctx, base, checked)
		if err != nil {
			return false, err
		}
		if kept, err = repo.Graft(ctx, checked, after.Tree, workspace.OneOf(own)); err != nil {
			return false, err
		}
	}
	if kept != checked {
		l.publish(base, kept)
	}
	return kept != checked, l.set(ctx, base, kept)
}

// land waits to be the head of the queue, and closes the item if the checkout is what it was checked on.
func (l *lane) land(ctx context.Context, closing *journal.Closing) result {
	if _, outcome := l.awaitAhead(ctx, func(standing) bool { return false }); !outcome.ok() {
		return outcome
	}
	l.setPhase(journal.Landing)

	var landed workspace.Tree
	err := together(ctx, l.checkRefs, func(ctx context.Context) (err error) {
		landed, err = l.run.checkoutTree(ctx, func() {})
		return err
	})
	if err != nil {
		return haltOn(err)
	}
	// An edit to the plan may have put another item before this one.
	predecessors, hopeless := l.run.scheduler.predecessors(l.ID)
	if len(predecessors) > 0 || hopeless {
		return repeat()
	}
	if outcome := l.allowForEdits(ctx, landed); !outcome.ok() {
		return outcome
	}
	switch clashes, err := l.run.config.Repo.Clashes(l.progress.Extras, nil); {
	case err != nil:
		return haltOn(err)
	case len(clashes) > 0:
		return repeat()
	}

	closing.Entry.Before = l.progress.Start.Tree
	closing.Entry.After = l.now.Tree
	closing.Entry.Extras = l.progress.Extras
	outcome := l.close(ctx, closing)
	if inTheWay, ok := errors.AsType[*workspace.ChangedError](outcome.err); ok {
		return l.explainObstacle(ctx, inTheWay.Paths)
	}
	if outcome.kind == ends {
		// The item is still the head of the queue, so nothing lands during the install.
		l.run.installAfterLanding(ctx)
		l.run.queue.land(l.entry)
	}
	return outcome
}

// allowForEdits repeats if the checkout has been edited since the item was merged, but only so often:
// a person who keeps typing, or a server's log that git does not ignore, would hold it for ever.
func (l *lane) allowForEdits(ctx context.Context, checkout workspace.Tree) result {
	if checkout == l.progress.Start.Tree {
		return proceed()
	}
	edited, err := l.run.config.Repo.Changed(ctx, l.progress.Start.Tree, checkout)
	if err != nil {
		return haltOn(err)
	}
	own, err := l.run.config.Repo.Changed(ctx, l.progress.Start.Tree, l.now.Tree)
	if err != nil {
		return haltOn(err)
	}
	if l.overtaken++; l.overtaken <= checksForEdits || slices.ContainsFunc(edited, workspace.OneOf(own)) {
		l.record(event.Overtaken(firstFiles(edited)))
		return repeat()
	}

	l.warn("Files keep changing in %s, so it lands without being checked with the latest changes to %s. "+
		"The last checks cover those.", l.run.checkoutName(), text.Names(edited))
	return proceed()
}

// explainObstacle merges again if the person has just edited the files. If no checkpoint shows them, that cannot help.
func (l *lane) explainObstacle(ctx context.Context, paths []string) result {
	landed, err := l.run.checkoutTree(ctx, func() {})
	if err != nil {
		return haltOn(err)
	}
	if landed != l.progress.Start.Tree {
		return repeat()
	}
	why := "Untracked files in " + l.run.checkoutName() + " are in the way: " + text.Names(paths) + "."
	return l.countRed(role.InTheWay(paths), fail(why))
}

func (l *lane) deliver(ctx context.Context, entry journal.Finished) error {
	checkout := l.run.config.Repo.Checkout()
	l.run.checker.Touch(checkout.Dir())
	done, err := checkout.Land(ctx, entry.Before, entry.After, entry.Extras)
	if err != nil {
		return err
	}
	return l.reportExtras(entry.Extras, done)
}

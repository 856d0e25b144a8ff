package conduct

import (
	"context"
	"fmt"
	"slices"

	"leopold/internal/installer"
	"leopold/internal/journal"
	"leopold/internal/plan"
	"leopold/internal/role"
	"leopold/internal/text"
	"leopold/internal/workspace"
)

// gather notes what the item has changed beside its tree, which travels with that through the queue.
// It returns the deleted files that the next furnishing puts back.
func (l *lane) gather(ctx context.Context) (putBack []string, err error) {
	gathered, err := l.space.Gather(ctx, l.now.Tree, l.progress.Written)
	if err != nil {
		return nil, err
	}

	l.made = gathered.Made
	l.update(func(p *journal.Progress) {
		p.Extras = gathered.Extras
		p.Ignored.Changed = firstFiles(gathered.Changed)
		p.Ignored.Deleted = firstFiles(gathered.Deleted)
	})
	l.strand(gathered.Stranded)
	return gathered.PutBack, nil
}

func (l *lane) strand(paths []string) {
	l.update(func(p *journal.Progress) {
		stranded := slices.Sorted(slices.Values(slices.Concat(p.Stranded, paths)))
		p.Stranded = firstFiles(slices.Compact(stranded))
	})
}

// gatherOrPutBack is gather, and proceeds unless the worker must hear that files which it deleted are there again.
func (l *lane) gatherOrPutBack(ctx context.Context) result {
	putBack, err := l.gather(ctx)
	if err != nil || len(putBack) == 0 {
		return haltOn(err)
	}
	if l.Kind != plan.Work || l.progress.Attempt.Calls >= l.run.settings.MaxTurnsPerItem {
		l.strand(putBack) // Nobody can say that it was meant.
		return proceed()
	}

	// The message is saved as the furnishing begins: only then is a second deletion taken as meant.
	message := role.PutBack(firstFiles(putBack))
	l.update(func(p *journal.Progress) {
		p.Attempt.Next = message
		p.Attempt.Report = nil
	})
	l.toldOf = putBack
	if err := l.refresh(ctx); err != nil {
		return haltOn(err)
	}

	l.warn("A command deleted %s, which git ignores. Leopold put back its copy.", text.Names(putBack))
	return rework(message)
}

// dropIgnoredOutput takes back what the checks did to the lane's ignored files, which is not the item's work.
func (l *lane) dropIgnoredOutput(ctx context.Context) error {
	gathered, err := l.space.Gather(ctx, l.now.Tree, l.progress.Written)
	if err != nil || gathered.Extras == l.progress.Extras && len(gathered.Stranded)+len(gathered.PutBack) == 0 {
		return err
	}
	return l.refresh(ctx)
}

// complainInLane is complain, and also tells the worker which of its changes the checks ran without.
func (l *lane) complainInLane() result {
	outcome := l.complain()
	if stranded := l.progress.Stranded; len(stranded) > 0 && outcome.kind == reworks {
		outcome.message = paragraphs(outcome.message, role.StaysInLane(stranded))
	}
	return outcome
}

// clashes returns the item's ignored files that others have changed too: its edits, and its by-products.
func (l *lane) clashes(ahead []workspace.Extras) (edits, byProducts []string, err error) {
	clashes, err := l.run.config.Repo.Clashes(l.progress.Extras, ahead)
	for _, clash := range clashes {
		if clash.ByProduct {
			byProducts = append(byProducts, clash.Path)
		} else {
			edits = append(edits, clash.Path)
		}
	}
	return edits, byProducts, err
}

// setAside takes ignored files out of the item's change, and returns where its versions of them are kept.
func (l *lane) setAside(files []string) (where string, err error) {
	if len(files) == 0 {
		return "", nil
	}
	where, rest, err := l.saveExtras(l.progress.Extras, workspace.OneOf(files))
	if err != nil {
		return "", err
	}

	l.update(func(p *journal.Progress) { p.Extras = rest })
	l.warnOfClash(files, where)
	return where, nil
}

// saveExtras returns "" if there is no ignored file to save.
func (l *lane) saveExtras(
	extras workspace.Extras, wanted workspace.FileFilter,
) (where string, rest workspace.Extras, err error) {
	name := fmt.Sprintf("item-%d-%s-%.8s", l.number(), l.ID, extras)
	return l.run.config.Repo.SaveIgnored(name, extras, wanted)
}

func (l *lane) warnOfClash(files []string, where string) {
	if where != "" {
		where = " Its own are in " + where
	}
	l.warn("Ignored files that it changed have also changed in %s, or in an item ahead, and those "+
		"versions stay: %s.%s", l.run.checkoutName(), text.Names(files), where)
}

// handOverClashes has the worker make its change again, to ignored files that git cannot merge.
func (l *lane) handOverClashes(ctx context.Context, base, tree workspace.Tree, files []string) result {
	if outcome := l.stepAside(ctx, base); !outcome.ok() {
		return outcome
	}
	where, err := l.setAside(files)
	if err != nil {
		return haltOn(err)
	}

	files = firstFiles(files)
	return l.handOver(ctx, base, tree, files, role.Clashes(files, where))
}

// handOverInstall sends a failed install to the worker if its change can be the cause. No other worker is blamed.
func (l *lane) handOverInstall(ctx context.Context, failure *installError) result {
	if outcome := l.stepAside(ctx, l.progress.Start.Tree); !outcome.ok() {
		return outcome
	}
	changed, err := l.run.config.Repo.Changed(ctx, l.progress.Start.Tree, l.now.Tree)
	if err != nil {
		return haltOn(err)
	}

	if !slices.ContainsFunc(changed, installer.Reads) {
		return haltOn(l.explainInstall(failure))
	}
	why := fmt.Sprintf("With its change, the install `%s` exited with status %d.", failure.command, failure.status)
	return l.countRed(role.InstallFailed(failure.command, failure.output), fail(why).showing(failure.output))
}

func (l *lane) explainInstall(err error) error {
	return explainInstall(err, fmt.Sprintf("lane %d", l.progress.Lane))
}

// reportExtras tells the person of the ignored files that have landed, and keeps those that could not.
func (l *lane) reportExtras(extras workspace.Extras, done workspace.Overlaid) error {
	if len(done.Written) > 0 {
		l.warn("It changed files that git ignores. The change is in %s, and no commit will hold it: %s",
			l.run.checkoutName(), text.Names(done.Written))
	}
	if stranded := l.progress.Stranded; len(stranded) > 0 {
		l.warn("What it did to these ignored paths does not leave a lane, so %s has them as before: %s",
			l.run.checkoutName(), text.Names(stranded))
	}
	if len(done.Blocked) == 0 {
		return nil
	}

	where, _, err := l.saveExtras(extras, workspace.OneOf(done.Blocked))
	if err == nil {
		l.warnOfClash(done.Blocked, where)
	}
	return err
}

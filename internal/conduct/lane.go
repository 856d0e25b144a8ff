package conduct

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"leopold/internal/journal"
	"leopold/internal/plan"
	"leopold/internal/workspace"
)

// lane is the place of an item that works in a copy of the project. landing.go brings its work home.
type lane struct {
	*item
	// entry is its place in the queue, if it has one.
	entry *entry
	// failedInstall is set while the lane lacks the dependencies of its lock files.
	failedInstall *installError
	// toldOf are the deleted files that the worker is about to hear are back, for the next furnishing to note.
	toldOf []string
	// overtaken counts how often the person's edits have kept its checked work from landing.
	overtaken int
}

func (l *lane) open(ctx context.Context) result {
	p := l.progress
	// With no worker to mend a merge or a half-done run, a command is run again on the latest tree.
	if p.Start.Tree == "" || p.Anew || l.Kind == plan.Tool && p.Attempt.Report == nil {
		return l.begin(ctx)
	}
	if p.Reset != "" {
		return haltOn(l.set(ctx, p.Start.Tree, p.Reset))
	}

	space, fresh, err := l.run.config.Repo.Lane(ctx, p.Lane, p.Latest)
	if err != nil {
		return haltOn(err)
	}
	if fresh {
		// The lane was deleted, and the last checkpoint brings it back.
		return haltOn(l.set(ctx, p.Start.Tree, p.Latest))
	}

	l.space = space
	l.now, err = space.Checkpoint(ctx)
	return haltOn(err)
}

// begin gives the lane the checkout as it is now, with the work of any predecessor that has not landed yet.
// If that work does not fit together, or its dependencies do not install, it waits for the predecessors to land.
func (l *lane) begin(ctx context.Context) result {
	for {
		stack, fits, err := l.stackOffers(ctx)
		if err != nil {
			return haltOn(err)
		}

		if fits {
			if err := l.setAnew(ctx, stack); err != nil {
				return haltOn(err)
			}
			if l.failedInstall == nil {
				return haltOn(l.save(func(p *journal.Progress) { p.Anew = false }))
			}
			if len(stack.extras) == 0 {
				return haltOn(l.explainInstall(l.failedInstall))
			}
		}
		if outcome := l.awaitPredecessors(ctx); !outcome.ok() {
			return outcome
		}
	}
}

// A stack is the checkout with unlanded work on top. It has the extras of each piece of that work.
type stack struct {
	tree   workspace.Tree
	extras []workspace.Extras
}

func (l *lane) stackOffers(ctx context.Context) (s stack, fits bool, err error) {
	var offers []change
	s.tree, err = l.run.checkoutTree(ctx, func() { offers, fits = l.run.scheduler.offersUnder(l.ID) })
	if !fits || err != nil {
		return stack{}, false, err
	}

	for _, work := range offers {
		merged, err := l.run.config.Repo.Merge(ctx, work.from, s.tree, work.to)
		if err != nil || len(merged.Conflicts) > 0 {
			return stack{}, false, err
		}
		s.tree = merged.Tree
		s.extras = append(s.extras, work.extras)
	}
	return s, true, nil
}

func (l *lane) setAnew(ctx context.Context, s stack) error {
	l.update(func(p *journal.Progress) {
		p.Anew = true
		p.Conflicts = nil
		p.Extras = ""
		p.ExtrasAhead = s.extras
		p.Stranded = nil
	})
	return l.set(ctx, s.tree, s.tree)
}

// checkoutTree checkpoints the person's checkout between two landings. Before the next can begin, it calls meanwhile.
func (r *Run) checkoutTree(ctx context.Context, meanwhile func()) (workspace.Tree, error) {
	if r.checkoutFiles.Acquire(ctx, 1) != nil {
		return "", context.Cause(ctx)
	}
	defer r.checkoutFiles.Release(1)

	meanwhile()
	now, err := r.config.Repo.Checkout().Checkpoint(ctx)
	return now.Tree, err
}

// set makes the lane hold tree, of which what differs from base is the item's own change, and the extras
// that the item's progress names. An install that fails is no error, but sets failedInstall.
func (l *lane) set(ctx context.Context, base, tree workspace.Tree) error {
	return l.furnish(ctx, base, tree, func() (err error) {
		l.space, err = l.run.openLane(ctx, l.progress.Lane, base, tree)
		return err
	})
}

// refresh is set for a lane whose tree is right already.
func (l *lane) refresh(ctx context.Context) error {
	return l.furnish(ctx, l.progress.Start.Tree, l.now.Tree, func() error { return nil })
}

func (l *lane) furnish(ctx context.Context, base, tree workspace.Tree, reset func() error) error {
	err := l.save(func(p *journal.Progress) {
		p.Start.Tree = base
		p.Reset = tree
		p.Latest = tree
	})
	if err != nil {
		return err
	}
	if err := reset(); err != nil {
		return err
	}

	p := l.progress
	f := workspace.Furnishing{Base: base, Tree: tree, Anew: p.Anew, Ahead: p.ExtrasAhead, Own: p.Extras}
	f.PutBack = l.toldOf
	l.toldOf = nil
	f.Commands = l.run.commands(ctx, l.job(l.space))
	if len(p.Conflicts) > 0 {
		f.Install = nil // It would fail on conflict markers, and runs once they are resolved.
	}
	now, err := l.space.Furnish(ctx, f)
	if l.failedInstall, _ = errors.AsType[*installError](err); err != nil && l.failedInstall == nil {
		return err
	}
	l.now = now
	l.run.nameLeftOut(l.space)

	return l.save(func(p *journal.Progress) {
		p.Reset = ""
		p.Start.Omitted = l.now.Omitted
	})
}

func (l *lane) keepOut(entry *journal.Finished) {
	l.warn("This item is read-only, so what changed while it ran does not land: %s", strings.Join(entry.Files, ", "))
	*entry = journal.Finished{Summary: entry.Summary, Next: entry.Next}
}

// pause has nothing to note, since nobody else writes to a lane.
func (*lane) pause(context.Context) error { return nil }

func (l *lane) putAway(ctx context.Context) (string, error) {
	start := l.progress.Start.Tree
	if start == "" {
		return "", nil
	}
	if err := l.lookAgain(ctx); err != nil {
		return "", err
	}

	var places []string
	if tree := l.now.Tree; tree != start {
		name := fmt.Sprintf("item-%d-%s-%.8s", l.number(), l.ID, tree)
		path, err := l.run.config.Repo.SaveUnlanded(ctx, name, start, tree)
		if err != nil {
			return "", err
		}
		l.warn("Its work did not land. It is saved as a patch for `git apply`: %s", path)
		places = append(places, path)
	}

	dir, _, err := l.saveExtras(l.progress.Extras, func(string) bool { return true })
	if dir != "" {
		l.warn("The ignored files that it changed did not land. They are in %s", dir)
		places = append(places, dir)
	}
	if err != nil || len(places) == 0 {
		return "", err
	}
	return "Its work is in " + strings.Join(places, " and ") + ".", nil
}

// lookAgain finds what the lane holds, or what it was being set to.
func (l *lane) lookAgain(ctx context.Context) error {
	if l.progress.Reset != "" {
		l.now.Tree = l.progress.Reset
		return nil
	}

	space, fresh, err := l.run.config.Repo.Lane(ctx, l.progress.Lane, l.progress.Latest)
	if err != nil {
		return err
	}
	l.space = space
	if l.now, err = space.Checkpoint(ctx); err != nil || fresh {
		return err
	}
	_, err = l.gather(ctx)
	return err
}

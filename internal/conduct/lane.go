package conduct

import (
	"context"
	"fmt"
	"strings"

	"leopold/internal/conduct/checker"
	"leopold/internal/journal"
	"leopold/internal/plan"
	"leopold/internal/workspace"
)

// lane is the place of an item that works in a copy of the project. landing.go brings its work home.
type lane struct {
	*item
	// entry is its place in the queue, if it has one.
	entry *entry
}

func (l *lane) open(ctx context.Context) result {
	p := l.progress
	// With no worker to mend a merge or a half-done run, a command is run again on the latest tree.
	if p.Start.Tree == "" || l.Kind == plan.Tool {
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
// If that work does not fit together, it waits for the predecessors to land.
func (l *lane) begin(ctx context.Context) result {
	for {
		tree, fits, err := l.stackOffers(ctx)
		if err != nil {
			return haltOn(err)
		}
		if fits {
			l.update(func(p *journal.Progress) { p.Conflicts = nil })
			return haltOn(l.set(ctx, tree, tree))
		}
		if outcome := l.awaitPredecessors(ctx); !outcome.ok() {
			return outcome
		}
	}
}

func (l *lane) stackOffers(ctx context.Context) (tree workspace.Tree, fits bool, err error) {
	var offers []change
	tree, err = l.run.checkoutTree(ctx, func() { offers, fits = l.run.scheduler.offersUnder(l.ID) })
	if !fits || err != nil {
		return "", false, err
	}

	for _, work := range offers {
		merged, err := l.run.config.Repo.Merge(ctx, work.from, tree, work.to)
		if err != nil || len(merged.Conflicts) > 0 {
			return "", false, err
		}
		tree = merged.Tree
	}
	return tree, true, nil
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

// set makes the lane hold tree, of which what differs from base is the item's own change.
func (l *lane) set(ctx context.Context, base, tree workspace.Tree) error {
	err := l.save(func(p *journal.Progress) {
		p.Start.Tree = base
		p.Reset = tree
		p.Latest = tree
	})
	if err != nil {
		return err
	}

	if l.space, err = l.run.prepareLane(ctx, l.progress.Lane, base, tree, l.job); err != nil {
		return err
	}
	if l.now, err = l.space.Checkpoint(ctx); err != nil {
		return err
	}
	return l.save(func(p *journal.Progress) {
		p.Reset = ""
		p.Start.Omitted = l.now.Omitted
	})
}

// prepareLane returns a lane that holds tree on top of base, and that setup has run in.
func (r *Run) prepareLane(
	ctx context.Context, number int, base, tree workspace.Tree, jobIn func(Workspace) checker.Job,
) (Workspace, error) {
	space, fresh, err := r.config.Repo.Lane(ctx, number, tree)
	if err != nil {
		return nil, err
	}
	if err := space.Reset(ctx, base, tree); err != nil || !fresh {
		return space, err
	}

	if setup := r.settings.Setup; setup != "" {
		exit, err := r.checker.Command(ctx, jobIn(space), setup)
		if err != nil {
			return nil, err
		}
		if exit.Code != 0 {
			return nil, fmt.Errorf("the setup command `%s` exited with status %d in a new lane; "+
				"fix it in .leopold/GUARDRAILS.md:\n%s", setup, exit.Code, exit.Output)
		}
		// What setup changed in files that are not ignored is no item's work.
		if err := space.Reset(ctx, base, tree); err != nil {
			return nil, err
		}
	}
	return space, space.MarkReady()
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
	tree, err := l.lastTree(ctx)
	if err != nil || tree == start {
		return "", err
	}

	path, err := l.run.config.Repo.SaveUnlanded(ctx, fmt.Sprintf("item-%d-%s-%.8s", l.number(), l.ID, tree), start, tree)
	if err != nil {
		return "", err
	}
	l.warn("Its work did not land. It is saved as a patch for `git apply`: %s", path)
	return "Its work is in " + path + ".", nil
}

// lastTree returns what the lane holds, or what it was being set to.
func (l *lane) lastTree(ctx context.Context) (workspace.Tree, error) {
	if l.progress.Reset != "" {
		return l.progress.Reset, nil
	}

	space, _, err := l.run.config.Repo.Lane(ctx, l.progress.Lane, l.progress.Latest)
	if err != nil {
		return "", err
	}
	now, err := space.Checkpoint(ctx)
	return now.Tree, err
}

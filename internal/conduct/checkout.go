package conduct

import (
	"cmp"
	"context"
	"strings"

	"leopold/internal/journal"
	"leopold/internal/plan"
	"leopold/internal/role"
)

// checkout is the place of an item that works in the person's own files.
type checkout struct{ *item }

func (c checkout) open(ctx context.Context) result {
	c.space = c.run.config.Repo.Checkout()
	now, err := c.space.CheckpointSince(ctx, c.progress.Start.Tree)
	if err != nil {
		return haltOn(err)
	}
	c.now = now

	// From here on, what changes is not the doing of any other item that began here.
	c.run.books.update(func(s *journal.State) {
		for _, other := range s.Items {
			if other != c.progress && other.UsesCheckout() {
				other.Paused = cmp.Or(other.Paused, now.Tree)
			}
		}
	})
	return haltOn(c.setAsideOthersEdits(ctx))
}

// setAsideOthersEdits keeps what was changed while the item was paused out of the item's own change.
func (c checkout) setAsideOthersEdits(ctx context.Context) error {
	if c.progress.Paused == "" {
		return nil
	}

	merged, err := c.run.config.Repo.Merge(ctx, c.progress.Paused, c.progress.Start.Tree, c.now.Tree)
	if err != nil {
		return err
	}
	if len(merged.Conflicts) > 0 {
		c.warn("Edits made while the item was paused overlap its own, so all of them count as part of it: %s",
			strings.Join(merged.Conflicts, ", "))
		return nil
	}

	c.update(func(p *journal.Progress) {
		p.Start.Tree = merged.Tree
		p.Paused = ""
	})
	return nil
}

func (c checkout) check(ctx context.Context) result {
	ran, err := c.runChecks(ctx)
	switch {
	case err != nil:
		return haltOn(err)
	case c.progress.Checks.AnyRed():
		return c.complain(role.RedChecks)
	case ran:
		return haltOn(c.keepCheckOutput(ctx))
	default:
		return proceed()
	}
}

// land closes the item where it is. If the checkout changed during the review, it must be green as it is now.
func (c checkout) land(ctx context.Context, closing *journal.Closing) result {
	reviewed := c.now.Tree

	// Nothing of the worker's may go on changing the checkout behind the tick.
	c.closeWorker()
	if err := c.inspectChanges(ctx); err != nil {
		return haltOn(err)
	}
	if c.now.Tree != reviewed && c.Kind == plan.Work {
		if outcome := c.check(ctx); !outcome.ok() {
			return outcome
		}
	}

	closing.Entry.Before = c.progress.Start.Tree
	closing.Entry.After = reviewed
	return c.close(ctx, closing)
}

// keepOut can only name the changes, since the checkout is never rolled back.
func (c checkout) keepOut(entry *journal.Finished) {
	c.warn("This item is read-only, but these changed while it ran: %s", strings.Join(entry.Files, ", "))
	entry.Before = c.progress.Start.Tree
	entry.After = c.now.Tree
}

func (checkout) deliver(context.Context, journal.Finished) error { return nil }

func (c checkout) pause(ctx context.Context) error {
	if c.progress.Start.Tree == "" || c.progress.Paused != "" {
		return nil
	}

	now, err := c.run.config.Repo.Checkout().CheckpointSince(ctx, c.progress.Start.Tree)
	if err != nil {
		return err
	}
	return c.save(func(p *journal.Progress) {
		p.Paused = now.Tree
		p.Latest = now.Tree
	})
}

func (c checkout) putAway(context.Context) (string, error) {
	if c.progress.Start.Tree == "" {
		return "", nil
	}
	return "What it changed stays in the checkout.", nil
}

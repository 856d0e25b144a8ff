package conduct

import (
	"cmp"
	"context"
	"strings"

	"leopold/internal/journal"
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

// check takes what the checks write, as a formatter does, as part of the item's change.
func (c checkout) check(ctx context.Context) result {
	err := c.runChecks(ctx, c.run.baseline, func(bool) (bool, error) {
		checked := c.now.Tree
		err := c.inspectChanges(ctx)
		return c.now.Tree != checked, err
	})
	if err != nil {
		return haltOn(err)
	}
	if c.progress.Checks.AnyRed() {
		return c.complain()
	}

	c.run.checker.Remember(c.space.Dir(), c.now.Tree, c.progress.Checks)
	return proceed()
}

// land closes the item where it is. If the checkout changed during the review, it must be green as it is now.
func (c checkout) land(ctx context.Context, closing *journal.Closing) result {
	if outcome := c.awaitPredecessors(ctx); !outcome.ok() {
		return outcome
	}

	// Nothing of the worker's may go on changing the checkout behind the tick.
	c.closeWorker()
	checked := c.now.Tree
	if err := c.inspectChanges(ctx); err != nil {
		return haltOn(err)
	}
	// It is checked again only once, or a person who keeps typing would hold it for ever.
	if c.now.Tree != checked && checked == closing.Entry.After {
		return repeat()
	}
	return c.close(ctx, closing)
}

func (checkout) withdraw() {}

// keepOut can only name the changes, since the checkout is never rolled back.
func (c checkout) keepOut(entry *journal.Finished) {
	c.warn("This item is read-only, but these changed while it ran: %s", strings.Join(entry.Files, ", "))
	c.run.books.update(func(s *journal.State) { s.Unproven = true })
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
	c.run.books.update(func(s *journal.State) { s.Unproven = true })
	return "What it changed stays in the checkout.", nil
}

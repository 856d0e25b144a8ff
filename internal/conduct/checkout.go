package conduct

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"leopold/internal/custody"
	"leopold/internal/journal"
	"leopold/internal/plan"
	"leopold/internal/workspace"
)

// checkout is the place of an item that works in the person's own files.
type checkout struct{ *item }

func (c checkout) open(ctx context.Context) result {
	c.space = c.run.config.Repo.Checkout()
	if err := c.pauseOthers(ctx); err != nil {
		return haltOn(err)
	}
	if err := c.checkpoint(ctx); err != nil {
		return haltOn(err)
	}

	// An item that never got as far as a checkpoint has nothing to pause.
	c.run.books.update(func(s *journal.State) {
		for _, other := range s.Items {
			if other != c.progress && other.UsesCheckout() {
				other.Paused = cmp.Or(other.Paused, c.now.Tree)
			}
		}
	})
	return proceed()
}

// pauseOthers pauses any other item that began here. From now on, what changes is not its doing.
func (c checkout) pauseOthers(ctx context.Context) error {
	var others []plan.ID
	c.run.books.update(func(s *journal.State) {
		others = slices.DeleteFunc(s.Unfinished(), func(id plan.ID) bool {
			return id == c.ID || !s.Items[id].UsesCheckout()
		})
	})

	for _, id := range others {
		if other := c.run.begunItem(id); other != nil {
			if err := other.place.pause(ctx); err != nil {
				return err
			}
		}
	}
	return nil
}

// checkpoint also moves the item's starting point past whatever the person has changed, which is none of its work.
func (c checkout) checkpoint(ctx context.Context) error {
	followed := custody.Item{Key: c.progress.Key(c.ID), ID: c.ID, Number: c.number(), Title: c.Title}
	seen, err := c.run.config.Keeper.Follow(ctx, followed, c.progress.Start, c.progress.Paused)
	if err != nil {
		return fmt.Errorf("see what item %d has changed: %w", followed.Number, err)
	}

	c.now = seen.Now
	c.made = seen.Ignored.Made
	c.putBack = seen.Ignored.Untold
	c.update(func(p *journal.Progress) {
		p.Start = seen.Start
		p.Latest = seen.Now.Tree
		p.Paused = ""
		p.Omitted = firstFiles(workspace.OmittedChanges(seen.Start, seen.Now))
		p.Shared = seen.Shared
		p.Ignored = journal.IgnoredChanges{
			Changed: firstFiles(seen.Ignored.Changed),
			Deleted: firstFiles(seen.Ignored.Deleted),
			NoCopy:  firstFiles(seen.Ignored.NoCopy),
		}
	})
	return nil
}

// release gives up the checkout.
func (c checkout) release() error { return c.run.config.Keeper.Release(c.progress.Key(c.ID)) }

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

func (c checkout) deliver(context.Context, journal.Finished) error { return c.release() }

func (c checkout) pause(ctx context.Context) error {
	if c.progress.Start.Tree == "" || c.progress.Paused != "" {
		return nil
	}

	keeper := c.run.config.Keeper
	if err := keeper.ReportRestores(ctx, c.run.config.Repo.Checkout().Top(), c.record); err != nil {
		return err
	}
	if err := c.checkpoint(ctx); err != nil {
		return err
	}
	if err := c.save(func(p *journal.Progress) { p.Paused = c.now.Tree }); err != nil {
		return err
	}
	return c.release()
}

func (c checkout) putAway(context.Context) (string, error) {
	if c.progress.Start.Tree == "" {
		return "", nil
	}
	c.run.books.update(func(s *journal.State) { s.Unproven = true })
	return "What it changed stays in " + c.run.checkoutName() + ".", c.release()
}

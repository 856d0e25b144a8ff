package custody

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"leopold/internal/authorship"
	"leopold/internal/backup"
	"leopold/internal/journal"
	"leopold/internal/journal/event"
	"leopold/internal/project"
	"leopold/internal/text"
	"leopold/internal/workspace"
)

const (
	// shortestPause is the time between two calls in which a person is unlikely to have saved anything.
	shortestPause = 200 * time.Millisecond
	// quickGlance is how long a glance may always hold up a call. A slower one may take a tenth of the time before it.
	quickGlance = 100 * time.Millisecond
)

// A Sighting is an item's change at one moment.
type Sighting struct {
	// Start is what the change is measured from. It has all that the person has changed since the item began.
	Start, Now workspace.Checkpoint
	// Shared names the files that count as part of the item's change, although they may hold the person's edits.
	Shared  []string
	Ignored backup.Changes
}

// checkout is an authorship.Checkout on real git.
type checkout struct {
	*workspace.Repo
	terms Terms
}

func (c checkout) ChangedAt(file string) time.Time { return c.Checkout().ChangedAt(file) }

func (c checkout) WrittenAt(file string) time.Time { return c.Checkout().WrittenAt(file) }

func (c checkout) BroughtIn(
	ctx context.Context, since time.Time, tree workspace.Tree, files []string,
) ([]string, error) {
	if c.terms.WorkersMoveGit {
		return nil, nil
	}
	return c.Checkout().BroughtIn(ctx, since, tree, files)
}

func (u *update) checkout() checkout { return checkout{u.repo, u.Terms} }

// Follow gives the checkout to an item, or goes on following it, and looks. Start is empty for an item that has not
// begun. Paused is the tree that it left at a clean stop, if it did: all that has changed since is someone else's.
func (k *Keeper) Follow(
	ctx context.Context, item Item, start workspace.Checkpoint, paused workspace.Tree,
) (seen Sighting, err error) {
	err = k.update(func(u *update) error {
		if u.Item == nil || u.Item.Key != item.Key || !u.hasLastSeen(ctx) {
			if err := u.handOver(ctx, item, start, paused); err != nil {
				return err
			}
		} else if err := u.look(ctx); err != nil {
			return err
		}

		u.Item = &item
		seen, err = u.conclude(ctx)
		return err
	})
	return seen, err
}

// hasLastSeen reports false if git has pruned the tree of a glance, as it may weeks after a crash.
func (u *update) hasLastSeen(ctx context.Context) bool {
	if time.Since(u.QuietSince) < time.Hour {
		return true
	}
	has, err := u.repo.Has(ctx, u.Record.Start.Tree, u.Record.Seen.Tree)
	return has || err != nil
}

// handOver begins to follow the checkout for an item.
func (u *update) handOver(ctx context.Context, item Item, start workspace.Checkpoint, paused workspace.Tree) error {
	if err := u.release(); err != nil {
		return err
	}
	sight, err := u.repo.Checkout().Look(ctx, start.Tree)
	if err != nil {
		return err
	}

	u.Item = &item
	u.GlanceTook = 0
	if err := u.noticeIgnored(ctx, sight, nil, func(string) backup.Author { return backup.Person }); err != nil {
		return err
	}

	if start.Tree == "" {
		start = sight.Checkpoint
	}
	u.Record = authorship.Record{Start: start, Seen: sight.Checkpoint, SeenAt: u.now}
	u.QuietSince = time.Now()
	if paused == "" {
		return nil
	}
	return u.Record.SetAside(ctx, u.checkout(), paused, sight.Tree)
}

func (u *update) look(ctx context.Context) error {
	sight, err := u.repo.Checkout().Look(ctx, u.Record.Start.Tree)
	if err != nil {
		return err
	}
	return u.takeIn(ctx, sight)
}

// glance is a look between two calls. Without it, a file that both the person and the item change in one turn would
// go wholly to whoever wrote it last. It may fail, since the look at the end of the turn takes in what it has not.
func (u *update) glance(ctx context.Context) {
	if u.Item == nil {
		return
	}
	if u.isStill() {
		u.Record.SeenAt = u.now
		u.Spans = nil
		return
	}
	if u.openRepo(ctx) != nil {
		return
	}

	began := time.Now()
	if sight, err := u.repo.Checkout().Glance(ctx, u.Record.Start.Tree); err == nil {
		_ = u.takeIn(ctx, sight)
	}
	u.GlanceTook = time.Since(began)
}

// worthGlancingBefore reports whether a call should wait for a glance.
func (u *update) worthGlancingBefore(c call) bool {
	if len(u.Calls) > 0 {
		return false
	}
	pause := time.Since(u.QuietSince)
	return pause >= shortestPause && u.canAfford(pause) || slices.ContainsFunc(c.Files, u.personHasEdited)
}

func (u *update) canAfford(after time.Duration) bool {
	return u.GlanceTook <= max(quickGlance, after/10)
}

func (u *update) personHasEdited(file string) bool {
	changed := changeTime(u.project, file)
	covers := func(s authorship.Span) bool { return s.Covers(changed) }
	return !changed.Before(u.Record.SeenAt) && !slices.ContainsFunc(u.Spans, covers)
}

// takeIn puts all that has changed since the last look down to the item or to the person.
func (u *update) takeIn(ctx context.Context, sight workspace.Sight) error {
	u.followLull() // It may have ended while the checkout was looked at.

	spans := u.allSpans()
	err := u.noticeIgnored(ctx, sight, nil, func(file string) backup.Author {
		if u.Record.CouldHaveMade(u.checkout(), spans, file) {
			return backup.Worker
		}
		return backup.Person
	})
	if err != nil {
		return err
	}
	if err := u.Record.See(ctx, u.checkout(), spans, sight.Checkpoint, u.now); err != nil {
		return err
	}

	u.Spans = nil
	u.QuietSince = time.Now()
	return u.reportRemovals(ctx)
}

// reportRemovals says how to get back what the item has removed, where that may have been the person's.
func (u *update) reportRemovals(ctx context.Context) error {
	for _, removal := range u.Record.Removals {
		if err := errors.Join(u.repo.Protect(ctx, removal.From), u.repo.Protect(ctx, removal.To)); err != nil {
			return fmt.Errorf("keep what the item took back: %w", err)
		}
		e := event.Warningf("The item took back changes to %s that were made while a check or a long command ran. "+
			"If they were yours, get them back with:", text.Names(removal.Files))
		e.Command = u.repo.Checkout().ApplyCommand(removal.From, removal.To)
		u.tell(e)
	}
	u.Record.Removals = nil
	return nil
}

// allSpans returns all that has run since the last look, or is running.
func (s *state) allSpans() []authorship.Span {
	spans := slices.Clone(s.Spans)
	for _, c := range s.Calls {
		spans = append(spans, c.Span)
	}
	return spans
}

// conclude ends a look, at which no tool is running: what the item has deleted is put back.
func (u *update) conclude(ctx context.Context) (Sighting, error) {
	if err := u.repo.Protect(ctx, u.Record.Start.Tree); err != nil {
		return Sighting{}, err
	}
	ignored, err := u.putBack()
	if err != nil {
		return Sighting{}, err
	}
	u.excusePutBack()

	if shared := u.unnamed("shared "+u.Item.Key, u.Record.Shared); len(shared) > 0 {
		u.tell(event.Warningf("You and the item changed the same lines of %s, so your edits there count as part of it.",
			text.Names(shared)))
	}

	if unclear := u.unnamed("shared "+u.Item.Key, u.Record.DuringChecks); len(unclear) > 0 {
		u.tell(event.Warningf("While the checks ran, %s changed. A check could have done that, so it counts as part "+
			"of the item, even if it was you.", text.Names(unclear)))
	}

	shared := slices.Compact(slices.Sorted(slices.Values(slices.Concat(u.Record.Shared, u.Record.DuringChecks))))
	ignored.Made = append(ignored.Made, u.Written...)
	return Sighting{Start: u.Record.Start, Now: u.Record.Seen, Shared: shared, Ignored: ignored}, nil
}

// unnamed returns the files that the person has not yet been told of under a topic, and notes that now they have.
func (s *state) unnamed(topic string, files []string) (fresh []string) {
	const mostNamed = 1000
	for _, file := range files {
		if name := topic + " " + file; len(s.Named) < mostNamed && !slices.Contains(s.Named, name) {
			s.Named = append(s.Named, name)
			fresh = append(fresh, file)
		}
	}
	return fresh
}

// Release takes the checkout from the item that has a key, if it has it.
func (k *Keeper) Release(key string) error {
	return k.update(func(u *update) error {
		if u.Item == nil || u.Item.Key != key {
			return nil
		}
		return u.release()
	})
}

func (u *update) release() error {
	if u.Item == nil {
		return nil
	}
	if err := u.compareIgnored(); err != nil {
		return err
	}
	if _, err := u.putBack(); err != nil {
		return err
	}
	u.reportKeepsakes(u.ignored())
	if theirs := u.Record.Theirs; len(theirs) > 0 {
		u.tell(event.Warningf("Edits to %s were made while none of the item's commands ran. They count as your own, "+
			"so those edits are in no review, undo or commit of the item.", text.Names(theirs)))
	}

	topic := "shared " + u.Item.Key
	u.Named = slices.DeleteFunc(u.Named, func(name string) bool { return strings.HasPrefix(name, topic) })
	u.Item = nil
	u.Spans = nil
	u.Written = nil
	u.Record = authorship.Record{SeenAt: u.Record.SeenAt}
	return u.ignored().Trim(u.Began)
}

// StartOf returns what the change of an unfinished item in the checkout is measured from, given how the checkout
// is now. It writes nothing but objects, so it works beside a run, and in a sandbox.
func StartOf(
	ctx context.Context, p project.Project, repo *workspace.Repo,
	key string, item *journal.Progress, now workspace.Checkpoint,
) (workspace.Checkpoint, error) {
	s := readState(p)
	files := checkout{repo, s.Terms}

	if s.Item != nil && s.Item.Key == key {
		killed := lastTick(p).Add(lastWrites)
		s.endCalls(call.isAbandoned, func(call) time.Time { return killed })
		err := s.Record.See(ctx, files, s.allSpans(), now, time.Time{})
		return s.Record.Start, err
	}

	record := authorship.Record{Start: item.Start}
	if item.Paused == "" {
		return record.Start, nil
	}
	err := record.SetAside(ctx, files, item.Paused, now.Tree)
	return record.Start, err
}

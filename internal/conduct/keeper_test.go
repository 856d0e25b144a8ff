package conduct_test

import (
	"cmp"
	"context"
	"maps"
	"time"

	"leopold/internal/agent"
	"leopold/internal/authorship"
	"leopold/internal/backup"
	"leopold/internal/custody"
	"leopold/internal/journal"
	"leopold/internal/proc"
	"leopold/internal/workspace"
)

// kept is what the keeper has on disk. It tells changes apart with the real authorship.Record.
type kept struct {
	// following is the key of the item that has the checkout.
	following string
	record    authorship.Record
	spans     []authorship.Span
	// calls counts the tools and checks that are running in the checkout.
	calls int
	// ignored is what the item has done to ignored files. A test sets it.
	ignored backup.Changes

	// The clock moves on whenever it is read. Each file that differs from stamped then gets its time.
	clock     int64
	stamped   files
	changedAt map[string]time.Time
}

type keeper struct{ *world }

// now runs under mu.
func (k keeper) now() time.Time {
	c := &k.custody
	if c.changedAt == nil {
		c.changedAt = map[string]time.Time{}
	}

	c.clock += 2
	for _, path := range differing(c.stamped, k.spaces[0].files) {
		c.changedAt[path] = time.Unix(c.clock-1, 0)
	}
	c.stamped = maps.Clone(k.spaces[0].files)
	return time.Unix(c.clock, 0)
}

func (k keeper) Open(_ context.Context, _ string, _ time.Time, unfinished string) error {
	return k.step(func() {
		if k.custody.following != unfinished {
			k.custody.following = ""
		}
	})
}

func (k keeper) Leave(bool) error { return k.step(func() { k.custody.following = "" }) }

func (k keeper) Release(key string) error {
	return k.step(func() {
		if k.custody.following == key {
			k.custody.following = ""
		}
	})
}

func (k keeper) Told() error { return k.step(func() { k.custody.ignored.Untold = nil }) }

func (keeper) ReportRestores(context.Context, string, func(journal.Event)) error { return nil }

func (k keeper) Track(agent.ToolCall, proc.Mark) (func() error, error) { return k.TrackCheck("") }

// TrackCheck ends the span even for a process that has died, as the real keeper does by its last sign of life.
func (k keeper) TrackCheck(string) (ended func() error, err error) {
	var span authorship.Span
	err = k.step(func() {
		span.From = k.now()
		k.custody.calls++
	})
	return func() error {
		k.look(func() {
			span.To = k.now()
			k.custody.calls--
			k.custody.spans = append(k.custody.spans, span)
		})
		return nil
	}, err
}

func (k keeper) Follow(
	ctx context.Context, item custody.Item, start workspace.Checkpoint, paused workspace.Tree,
) (custody.Sighting, error) {
	var was kept
	var at time.Time
	var now workspace.Checkpoint
	k.look(func() {
		at = k.now()
		was = k.custody
		now = k.spaces[0].checkpoint()
	})

	var err error
	record := was.record
	files := timedCheckout{repo(k), was.changedAt}
	if was.following == item.Key {
		err = record.See(ctx, files, was.spans, now, at)
	} else {
		if start.Tree == "" {
			start = now
		}
		record = authorship.Record{Start: start, Seen: now, SeenAt: at}
		err = record.SetAside(ctx, files, cmp.Or(paused, now.Tree), now.Tree)
	}

	seen := custody.Sighting{Start: record.Start, Now: now, Shared: record.Shared, Ignored: was.ignored}
	return seen, cmp.Or(err, k.step(func() {
		k.custody.following = item.Key
		k.custody.record = record
		k.custody.spans = nil
	}))
}

type timedCheckout struct {
	repo
	changedAt map[string]time.Time
}

func (c timedCheckout) ChangedAt(file string) (at time.Time) {
	c.look(func() {
		if c.custody.stamped[file] != "" {
			at = c.changedAt[file]
		}
	})
	return at
}

func (c timedCheckout) WrittenAt(file string) time.Time { return c.ChangedAt(file) }

func (timedCheckout) BroughtIn(context.Context, time.Time, workspace.Tree, []string) ([]string, error) {
	return nil, nil
}

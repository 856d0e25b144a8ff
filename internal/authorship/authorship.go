// Package authorship tells an item's changes in the checkout from the person's.
//
// A change is the item's if something that ran for the item could have made it, and in doubt it is the item's,
// so that it is reviewed. Every other change is moved into the item's starting point. The difference between that
// and the checkout is then the item's work alone, for a review, a diff, a restore, an undo and a commit alike.
package authorship

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"leopold/internal/workspace"
)

// A Checkout is the person's files, and the trees that they have been.
type Checkout interface {
	// ChangedAt returns when a file last changed. It is zero if the file is gone.
	ChangedAt(file string) time.Time
	// WrittenAt returns when it was last written. That is earlier if a sync service has tagged it since.
	WrittenAt(file string) time.Time
	// BroughtIn returns those of files that are in tree as git has written them for the person since a time.
	BroughtIn(ctx context.Context, since time.Time, tree workspace.Tree, files []string) ([]string, error)

	Changed(ctx context.Context, from, to workspace.Tree) ([]string, error)
	Graft(ctx context.Context, onto, from workspace.Tree, wanted workspace.FileFilter) (workspace.Tree, error)
	Merge(ctx context.Context, base, ours, theirs workspace.Tree) (workspace.Merged, error)
}

// A Span is the time for which one of a worker's tools, or a check, ran. Its times are by the clock of ChangedAt.
type Span struct {
	From time.Time `json:"from"`
	// To is zero while it runs.
	To time.Time `json:"to,omitzero"`
	// Files are those that a file tool named.
	Files []string `json:"files,omitempty"`
	// Routine says that it is a check which has run before, and so is not there to change any file.
	Routine bool `json:"routine,omitempty"`
}

// Covers reports whether a time is within the span.
func (s Span) Covers(at time.Time) bool {
	return !at.Before(s.From) && (s.To.IsZero() || !at.After(s.To))
}

// A Record follows the checkout for one item.
type Record struct {
	// Start is the checkout as the item found it, with the person's changes since.
	Start workspace.Checkpoint `json:"start"`
	// Seen is the checkout at the last look, which began at SeenAt.
	Seen   workspace.Checkpoint `json:"seen"`
	SeenAt time.Time            `json:"seen_at"`

	// Theirs names files in which the person's changes were set aside, and Shared those in which they could not be,
	// because they overlap the item's own. Each has at most namesKept.
	Theirs []string `json:"theirs,omitempty"`
	Shared []string `json:"shared,omitempty"`

	// Unclear has the changes that count as the item's only because a check or a long command was running.
	// DuringChecks names those that came with a check, in files that the item had not touched.
	Unclear      map[string]Step `json:"unclear,omitempty"`
	DuringChecks []string        `json:"during_checks,omitempty"`
	// Removals are for the caller to report, and to clear.
	Removals []Removal `json:"removals,omitempty"`
}

const namesKept = 50

// CouldHaveMade reports whether a change to file since the last look can have come from one of spans.
func (r *Record) CouldHaveMade(c Checkout, spans []Span, file string) bool {
	// A file that was deleted has no time, and one whose directory was moved has an old one.
	at := c.ChangedAt(file)
	timeless := at.Before(r.SeenAt)
	written := c.WrittenAt(file)

	return slices.ContainsFunc(spans, func(s Span) bool {
		return timeless || s.Covers(at) || s.Covers(written) || slices.Contains(s.Files, file)
	})
}

// See takes in the checkout as a look that began at a time has found it. Spans are all that ran since the last look.
func (r *Record) See(ctx context.Context, c Checkout, spans []Span, now workspace.Checkpoint, at time.Time) error {
	theirs, own, err := r.sortChanges(ctx, c, spans, now.Tree)
	if err == nil {
		err = r.noteRemovals(ctx, c, now.Tree, own)
	}
	if err == nil {
		err = r.noteUnclear(ctx, c, spans, Step{From: r.Seen.Tree, To: now.Tree}, own)
	}
	if err != nil {
		return fmt.Errorf("tell the item's changes from yours: %w", err)
	}
	if len(theirs) > 0 {
		edited, err := c.Graft(ctx, r.Seen.Tree, now.Tree, workspace.OneOf(theirs))
		if err == nil {
			err = r.SetAside(ctx, c, r.Seen.Tree, edited)
		}
		if err != nil {
			return fmt.Errorf("keep your changes out of the item's: %w", err)
		}
	}

	r.setAsideOmitted(c, spans, now)
	r.Seen = now
	r.SeenAt = at
	return nil
}

// sortChanges returns the files that the person has changed since the last look, and those that count as the item's.
func (r *Record) sortChanges(
	ctx context.Context, c Checkout, spans []Span, now workspace.Tree,
) (theirs, own []string, err error) {
	changed, err := c.Changed(ctx, r.Seen.Tree, now)
	if err != nil {
		return nil, nil, err
	}

	for _, file := range changed {
		if r.CouldHaveMade(c, spans, file) {
			own = append(own, file)
		} else {
			theirs = append(theirs, file)
		}
	}

	// The person may pull while a long command runs.
	brought, err := c.BroughtIn(ctx, r.SeenAt, now, own)
	return append(theirs, brought...), slices.DeleteFunc(own, workspace.OneOf(brought)), err
}

// SetAside moves into Start what someone else changed between two trees, the first of which has the item's work.
// Where the two have changed the same lines, the file stays as it is in Start, and so is wholly the item's.
func (r *Record) SetAside(ctx context.Context, c Checkout, from, to workspace.Tree) error {
	theirs, err := c.Changed(ctx, from, to)
	if err != nil || len(theirs) == 0 {
		return err
	}
	own, err := c.Changed(ctx, r.Start.Tree, from)
	if err != nil {
		return err
	}

	isOwn := workspace.OneOf(own)
	shared := slices.DeleteFunc(slices.Clone(theirs), func(file string) bool { return !isOwn(file) })
	source := to
	if len(shared) > 0 {
		// A git that is too old to merge leaves every such file shared.
		if merged, err := c.Merge(ctx, from, r.Start.Tree, to); err == nil {
			source = merged.Tree
			shared = merged.Conflicts
			if theirs, err = c.Changed(ctx, r.Start.Tree, source); err != nil {
				return err
			}
		}
	}

	isShared := workspace.OneOf(shared)
	theirs = slices.DeleteFunc(theirs, isShared)
	start, err := c.Graft(ctx, r.Start.Tree, source, workspace.OneOf(theirs))
	if err != nil {
		return err
	}

	r.Start.Tree = start
	r.Theirs = withNames(r.Theirs, theirs)
	r.Shared = withNames(r.Shared, shared)
	return nil
}

// setAsideOmitted does the same for what no tree holds, unless the item has changed that too.
func (r *Record) setAsideOmitted(c Checkout, spans []Span, now workspace.Checkpoint) {
	// A repository's own time says nothing of the files in it.
	isRepository := workspace.OneOf(workspace.RepositoryChanges(r.Seen, now))

	for _, path := range workspace.OmittedChanges(r.Seen, now) {
		isOwn := r.Start.Omitted[path] != r.Seen.Omitted[path]
		if isOwn || isRepository(path) && len(spans) > 0 || r.CouldHaveMade(c, spans, path) {
			continue
		}

		omitted := map[string]string{}
		maps.Copy(omitted, r.Start.Omitted)
		if omitted[path] = now.Omitted[path]; omitted[path] == "" {
			delete(omitted, path)
		}
		r.Start.Omitted = omitted
	}
}

func withNames(names, more []string) []string {
	all := slices.Compact(slices.Sorted(slices.Values(slices.Concat(names, more))))
	return all[:min(len(all), namesKept)]
}

// Package changes shows, revises, takes back and commits the changes of single items, from the checkpoints in the journal.
package changes

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"leopold/internal/disk"
	"leopold/internal/journal"
	"leopold/internal/plan"
	"leopold/internal/project"
	"leopold/internal/text"
	"leopold/internal/workspace"
)

// A Refusal says why a command did nothing.
type Refusal struct{ error }

func (r Refusal) Unwrap() error { return r.error }

// Refuse marks err as the reason why nothing was done.
func Refuse(err error) error { return Refusal{err} }

func refusef(format string, args ...any) error { return Refusal{fmt.Errorf(format, args...)} }

// Records are what a project's runs have recorded about their items.
type Records struct {
	project project.Project
	repo    *workspace.Repo
	// dir is the caller's working directory, and here the checkout or lane that it is in.
	dir  string
	here *workspace.Workspace

	// ledger has the reversals too once commits are being prepared.
	ledger []journal.Finished
	// state is nil if no run has left a readable one.
	state *journal.State
	// journal is nil unless the run lock is held.
	journal *journal.Journal
	// notes are for the person, whatever becomes of the command.
	notes []string
}

// Open reads the records for a caller in dir. It works during a run.
func Open(ctx context.Context, p project.Project, dir string) (*Records, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, fmt.Errorf("find the working directory: %w", err)
	}

	r := &Records{project: p, dir: disk.Resolve(dir)}
	if r.repo, err = workspace.Open(ctx, p); err != nil {
		return nil, err
	}
	r.here = r.repo.At(r.dir)

	if r.state, err = journal.ReadState(p); err != nil && !errors.Is(err, journal.ErrUnreadable) {
		return nil, err
	}
	if r.ledger, err = journal.ReadLedger(p); err != nil {
		return nil, fmt.Errorf("read the finished items: %w", err)
	}
	return r, nil
}

// withRunLock calls act with records that no run can change meanwhile.
func withRunLock(ctx context.Context, p project.Project, dir string, act func(*Records) error) (err error) {
	j, err := journal.Open(p)
	if errors.Is(err, journal.ErrLive) {
		return Refusal{err}
	}
	if err != nil {
		return fmt.Errorf("take the run lock: %w", err)
	}
	defer func() { err = errors.Join(err, j.Close()) }()

	r, err := Open(ctx, p, dir)
	if err != nil {
		return err
	}
	// A run in a session holds the lock only while one of its hooks runs.
	if r.state.Live() {
		return Refusal{journal.ErrLive}
	}
	r.journal = j
	if r.notes, err = Recover(ctx, p); err != nil {
		return err
	}
	return act(r)
}

// An Item is a plan item that a run has worked on.
type Item struct {
	ID     plan.ID
	Number int
	Title  string
	// Exactly one of these is set.
	finished *journal.Finished
	progress *journal.Progress
}

func (it Item) String() string {
	name := fmt.Sprintf("item %d (%s)", it.Number, text.Line(it.Title, 60))
	if it.finished != nil && it.finished.Archived {
		name += " of an earlier mission"
	}
	return name
}

// Finished reports whether Leopold ticked the item.
func (it Item) Finished() bool { return it.finished != nil }

func finishedItem(f *journal.Finished) Item {
	return Item{ID: f.ID, Number: f.Number, Title: f.Title, finished: f}
}

// inFlight returns the items that have a starting point and are not finished, the earliest first.
func (r *Records) inFlight() []Item {
	if r.state == nil {
		return nil
	}

	var items []Item
	for _, id := range r.state.Unfinished() {
		if progress := r.state.Items[id]; progress.Start.Tree != "" {
			items = append(items, Item{ID: id, Number: progress.Number, Title: progress.Title, progress: progress})
		}
	}
	slices.SortStableFunc(items, func(a, b Item) int { return a.progress.Began.Compare(b.progress.Began) })
	return items
}

// latest returns the last item of the mission to be worked on, of those that match.
func (r *Records) latest(matches func(Item) bool) (Item, bool) {
	for _, item := range slices.Backward(r.inFlight()) {
		if matches(item) {
			return item, true
		}
	}
	for i := range slices.Backward(r.ledger) {
		if item := finishedItem(&r.ledger[i]); !item.finished.Archived && matches(item) {
			return item, true
		}
	}
	return Item{}, false
}

// isHere reports whether an item is in flight in the caller's checkout or lane.
func (r *Records) isHere(item Item) bool {
	return !item.Finished() && item.progress.Lane == r.here.Lane()
}

// numbered returns the item that has number n in the plan as it is now. Where that is no help, because
// the item has been reworded or removed since, it returns the one that had the number when it ran.
func (r *Records) numbered(n int) (Item, error) {
	name := r.project.Path(project.Plan)
	current, err := plan.Read(name)
	if err != nil {
		current = plan.Parse(name, nil) // The records are of use without a plan.
	}

	listed := current.Numbered(n)
	if listed != nil {
		if item, ok := r.latest(func(it Item) bool { return it.ID == listed.ID }); ok {
			item.Number = listed.Number
			return item, nil
		}
		if !listed.Done {
			open := Item{Number: listed.Number, Title: listed.Title}
			return Item{}, refusef("%s is open and has no change on record", open)
		}
	}

	if item, ok := r.latest(func(it Item) bool { return it.Number == n && current.Item(it.ID) == nil }); ok {
		return item, nil
	}
	if listed != nil {
		return Item{}, refusef("item %d was not ticked by a run, so there is no record of its change", n)
	}
	return Item{}, refuseUnknownItem(n)
}

func refuseUnknownItem(n int) error {
	return refusef("there is no item %d; `leopold graph` lists the plan", n)
}

// requireTrees refuses if git has pruned the item's checkpoints.
func (r *Records) requireTrees(ctx context.Context, item Item, trees ...workspace.Tree) error {
	if there, err := r.repo.Has(ctx, trees...); err != nil || there {
		return err
	}
	return refusef("git no longer has the checkpoints of %s; it keeps them for about 30 days", item)
}

// fromTop turns paths as the caller typed them into paths from the top level of their checkout or lane.
func (r *Records) fromTop(typed []string) ([]string, error) {
	paths := make([]string, len(typed))
	for i, name := range typed {
		path := filepath.Clean(name)
		if !filepath.IsAbs(name) {
			path = filepath.Join(r.dir, name)
		}
		// The last element may be a symlink that is itself meant.
		path = filepath.Join(disk.Resolve(filepath.Dir(path)), filepath.Base(path))

		if name == "" || !disk.Within(r.here.Top(), path) {
			return nil, refusef("%q is not a path in %s", name, r.here.Top())
		}
		paths[i], _ = filepath.Rel(r.here.Top(), path) // Within has done the same without an error.
	}
	return paths, nil
}

// sameIn returns a filter for the files that are the same in two trees, or in neither.
func (r *Records) sameIn(ctx context.Context, a, b workspace.Tree) (workspace.FileFilter, error) {
	changed, err := r.repo.Changed(ctx, a, b)
	differs := workspace.OneOf(changed)
	return func(file string) bool { return !differs(file) }, err
}

// within returns a filter for these paths, and for the files under them.
func within(paths []string) workspace.FileFilter {
	listed := workspace.OneOf(paths)
	return func(file string) bool {
		for ; !listed(file); file = filepath.Dir(file) {
			if file == "." {
				return false
			}
		}
		return true
	}
}

// refuseIfInTheWay makes a Refusal of an Apply that found files in its way, and so wrote nothing.
func refuseIfInTheWay(err error) error {
	if _, changed := errors.AsType[*workspace.ChangedError](err); changed {
		return refusef("%w; nothing was changed", err)
	}
	return err
}

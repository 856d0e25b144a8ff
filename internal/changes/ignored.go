package changes

import (
	"context"
	"fmt"
	"slices"

	"leopold/internal/backup"
	"leopold/internal/custody"
	"leopold/internal/disk"
	"leopold/internal/text"
	"leopold/internal/workspace"
)

// key returns what the item's changes to ignored files are filed under.
func (it Item) key() string {
	if it.Finished() {
		return it.finished.Key
	}
	return it.progress.Key(it.ID)
}

// undoIgnored brings back the ignored files that done.Items changed or deleted in the checkout, and says so in done.
// Any set of items will do, in the order in which they ran. A file that has changed since stays, and never refuses
// an undo: it may be a database that a server keeps writing.
func (r *Records) undoIgnored(done *Undone) (broughtBack []string) {
	note := func(format string, args ...any) { done.Notes = append(done.Notes, fmt.Sprintf(format, args...)) }

	last := len(done.Items) - 1
	var reversal backup.Reversal
	for _, item := range done.Items[:last] {
		reversal.Earlier = append(reversal.Earlier, backup.Owner(item.key()))
	}
	reversed, err := custody.Ignored(r.project, done.Items[last].key()).TakeBack(reversal)

	if len(reversed.Files) > 0 {
		note("Brought back from Leopold's copies: %s", text.Names(reversed.Files))
	}
	if reversed.Displaced != "" {
		note("What they replaced is kept for 30 days in %s", reversed.Displaced)
	}
	done.Notes = append(done.Notes, describeStayed(reversed.Stayed)...)
	if len(reversed.NoCopy) > 0 {
		note("There is no copy of %s, so what was done there stays.", text.Names(reversed.NoCopy))
	}
	if err != nil {
		note("Not every file that git does not hold was brought back: %v", err)
	}

	for _, item := range done.Items {
		if item.Finished() {
			done.Notes = append(done.Notes, describeOmitted(item, reversed.Files)...)
		}
	}
	return reversed.Files
}

// describeOmitted says what stays of a finished item's changes to huge files and nested repositories.
func describeOmitted(item Item, broughtBack []string) []string {
	staying := slices.DeleteFunc(slices.Clone(item.finished.Omitted), workspace.OneOf(broughtBack))
	if len(staying) == 0 {
		return nil
	}

	what := "what"
	if slices.ContainsFunc(broughtBack, within(staying)) {
		what = "whatever else"
	}
	return []string{fmt.Sprintf("No checkpoint holds %s, so %s item %d did there stays.",
		text.Names(staying), what, item.Number)}
}

func describeStayed(stayed []backup.Stayed) (notes []string) {
	const most = 10
	for _, file := range stayed[:min(len(stayed), most)] {
		notes = append(notes, fmt.Sprintf("%s has changed since, so it stays. Its earlier version is at %s",
			file.Path, file.Copy))
	}
	if len(stayed) > most {
		notes = append(notes, fmt.Sprintf("So do %d more, whose earlier versions are near those.", len(stayed)-most))
	}
	return notes
}

// ignoredFiles are those of an item in flight, in its place.
type ignoredFiles interface {
	// knows reports whether a file at or under path could be brought back.
	knows(path string) bool
	// restore brings back those at or under paths. What it overwrites goes to the directory displaced.
	restore(ctx context.Context, paths []string, displaced string, done *Restored) error
}

func (r *Records) ignoredOf(item Item) (ignoredFiles, error) {
	if item.progress.Lane == 0 {
		return inCheckout{custody.Ignored(r.project, item.key())}, nil
	}
	given, err := r.here.GivenIgnored()
	if err != nil {
		return nil, fmt.Errorf("list the lane's ignored files: %w", err)
	}
	return inLane{lane: r.here, given: given}, nil
}

// inCheckout has them from the run's copies.
type inCheckout struct{ store *backup.Store }

func (c inCheckout) knows(path string) bool { return c.store.Knows(within([]string{path})) }

// restore brings back a file that is named itself even if it has changed since.
func (c inCheckout) restore(_ context.Context, paths []string, displaced string, done *Restored) error {
	isNamed := workspace.OneOf(paths)
	reversed, err := c.store.TakeBack(backup.Reversal{Wanted: within(paths), Forced: isNamed, Displaced: displaced})
	done.Ignored = reversed.Files
	done.Displaced = reversed.Displaced
	done.Notes = describeStayed(reversed.Stayed)

	made := slices.DeleteFunc(c.store.Changes().Made, func(file string) bool { return !isNamed(file) })
	done.Left = slices.Concat(done.Left, reversed.NoCopy, made)
	return err
}

// inLane has them from where the lane got them.
type inLane struct {
	lane  *workspace.Workspace
	given []string
}

func (l inLane) knows(path string) bool { return slices.ContainsFunc(l.given, within([]string{path})) }

func (l inLane) restore(ctx context.Context, paths []string, displaced string, done *Restored) (err error) {
	isNamed := within(paths)
	named := slices.DeleteFunc(slices.Clone(l.given), func(file string) bool { return !isNamed(file) })
	done.Ignored, err = l.lane.BringBack(ctx, named, displaced)
	if disk.Exists(displaced) {
		done.Displaced = displaced
	}
	return refuseIfInTheWay(err)
}

package changes

import (
	"fmt"
	"slices"

	"leopold/internal/backup"
	"leopold/internal/custody"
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
func (r *Records) undoIgnored(done *Undone) {
	note := func(format string, args ...any) { done.Notes = append(done.Notes, fmt.Sprintf(format, args...)) }

	last := len(done.Items) - 1
	var reversal backup.Reversal
	for _, item := range done.Items[:last] {
		reversal.Earlier = append(reversal.Earlier, backup.Owner(item.key()))
	}
	reversed, err := custody.Ignored(r.project, done.Items[last].key()).TakeBack(reversal)

	if len(reversed.Files) > 0 {
		note("Ignored files brought back: %s", text.Names(reversed.Files))
	}
	if reversed.Displaced != "" {
		note("What they replaced is kept for 30 days in %s", reversed.Displaced)
	}
	done.Notes = append(done.Notes, describeStayed(reversed.Stayed)...)
	if len(reversed.NoCopy) > 0 {
		note("There is no copy of the ignored %s, so what was done there stays.", text.Names(reversed.NoCopy))
	}
	if err != nil {
		note("Not every ignored file was brought back: %v", err)
	}
}

func describeStayed(stayed []backup.Stayed) (notes []string) {
	const most = 10
	for _, file := range stayed[:min(len(stayed), most)] {
		notes = append(notes, fmt.Sprintf("The ignored %s has changed since, so it stays. Its earlier version is at %s",
			file.Path, file.Copy))
	}
	if len(stayed) > most {
		notes = append(notes, fmt.Sprintf("So do %d more, whose earlier versions are near those.", len(stayed)-most))
	}
	return notes
}

// ignoredOf returns the ignored files of an item in flight, or nil if it is in a lane, which has only copies.
func (r *Records) ignoredOf(item Item) *backup.Store {
	if item.progress.Lane > 0 {
		return nil
	}
	return custody.Ignored(r.project, item.key())
}

// restoreIgnored is undoIgnored for some paths of an item in flight. A file that is named itself comes back
// even if it has changed since. What is overwritten goes to the directory displaced.
func restoreIgnored(store *backup.Store, paths []string, displaced string, done *Restored) error {
	if store == nil {
		return nil
	}

	isNamed := workspace.OneOf(paths)
	reversed, err := store.TakeBack(backup.Reversal{Wanted: within(paths), Forced: isNamed, Displaced: displaced})
	done.Ignored = reversed.Files
	done.Displaced = reversed.Displaced
	done.Notes = describeStayed(reversed.Stayed)

	made := slices.DeleteFunc(store.Changes().Made, func(file string) bool { return !isNamed(file) })
	done.Left = slices.Concat(done.Left, reversed.NoCopy, made)
	return err
}

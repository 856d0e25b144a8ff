package custody

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"leopold/internal/backup"
	"leopold/internal/journal/event"
	"leopold/internal/text"
	"leopold/internal/workspace"
)

// This file looks after the files that no checkpoint holds although a survey does not list them.

// listUnsaved returns the files to watch in what a look has omitted or left unlisted. Each place is listed once
// for a launch, and again only when its fingerprint changes, so a turn in which none does starts no process.
func (u *update) listUnsaved(ctx context.Context, sight workspace.Sight) []string {
	places := map[string]string{}
	for _, dir := range sight.Ignored.Unlisted {
		places[dir] = "unlisted"
	}
	maps.Copy(places, sight.Omitted)

	isListed := func(place string) bool { return u.Listed[place] == places[place] }
	files, unlisted := u.repo.Checkout().Unsaved(ctx, slices.DeleteFunc(slices.Sorted(maps.Keys(places)), isListed))
	if ctx.Err() != nil {
		return nil
	}
	u.Listed = places

	if unlisted = u.unnamed("unlisted", unlisted); len(unlisted) > 0 {
		u.tell(event.Warningf("No copy is kept of what is in %s: each is unreadable, or has over %d files.",
			text.Names(unlisted), workspace.Crowded))
	}
	return files
}

// excusePutBack keeps out of the item's change a huge file that has been put back, and so has a new fingerprint.
func (u *update) excusePutBack() {
	changed := workspace.OmittedChanges(u.Record.Start, u.Record.Seen)
	if len(changed) == 0 {
		return
	}

	store := u.ignored()
	omitted := maps.Clone(u.Record.Start.Omitted)
	for _, file := range changed {
		if now := u.Record.Seen.Omitted[file]; now != "" && omitted[file] != "" && store.IsAsFound(file) {
			omitted[file] = now
		}
	}
	u.Record.Start.Omitted = omitted
}

// reportKeepsakes names what was in build output before the run, and is there no longer.
func (u *update) reportKeepsakes(store *backup.Store) {
	const lost = "A command deleted or replaced %s, which lay in a directory named like build output before the run. "
	copied, noCopy := store.LostKeepsakes()
	// One name stands for them all, since hundreds would crowd out those of other warnings.
	all := fmt.Sprint(u.owner(), " ", len(copied)+len(noCopy))
	if len(copied)+len(noCopy) == 0 || len(u.unnamed("keepsakes", []string{all})) == 0 {
		return
	}

	if len(copied) > 0 {
		u.tell(event.Warningf(lost+"If you need what was there, it is kept for 30 days in %s",
			text.Names(copied), store.Before()))
	}
	if len(noCopy) > 0 {
		u.tell(event.Warningf(lost+"There is no copy: such files are copied only up to 100 MiB in all.",
			text.Names(noCopy)))
	}
}

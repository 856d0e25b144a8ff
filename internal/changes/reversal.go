package changes

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"leopold/internal/journal"
	"leopold/internal/text"
	"leopold/internal/workspace"
)

// recordReversal lets Commit take out of the history those of the undone items that are in it.
// Undoing them all has led from the tree now to undone.
func (r *Records) recordReversal(ctx context.Context, now, undone workspace.Tree, done *Undone) {
	var committed, others []Item
	for _, item := range done.Items {
		if f := item.finished; f != nil && f.Commit != "" && f.Before != f.After {
			committed = append(committed, item)
		} else {
			others = append(others, item)
		}
	}
	if len(committed) == 0 {
		return
	}

	// No commit has the others' work, so none is to take it back.
	before, err := r.reverse(ctx, now, stepsBack(others))
	if err == nil {
		err = errors.Join(r.repo.Protect(ctx, before), r.repo.Protect(ctx, undone))
	}
	if err == nil {
		entry := describeReversal(committed)
		entry.Before, entry.After = before, undone
		err = r.journal.AddToLedger(entry)
	}

	note := "The history still has that work. `leopold commit` or `leopold pr` commits its reversal."
	if err != nil {
		note = fmt.Sprintf("The history still has that work. Commit its reversal yourself, as Leopold cannot: %v", err)
	}
	done.Notes = append(done.Notes, note)
}

func describeReversal(items []Item) journal.Finished {
	first := items[0]
	now := time.Now()
	entry := journal.Finished{
		Key: first.finished.Key + "-reversal", Run: first.finished.Run, Number: first.Number,
		Title: `Take back "` + first.Title + `"`, Reversal: true, Began: now, Ended: now,
	}
	if len(items) == 1 {
		return entry
	}

	var titles []string
	for _, item := range slices.Backward(items) {
		titles = append(titles, "- "+item.Title)
	}
	entry.Title = "Take back " + text.Count(len(items), "item")
	entry.Summary = strings.Join(titles, "\n")
	return entry
}

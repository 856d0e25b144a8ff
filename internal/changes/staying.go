package changes

import (
	"context"
	"fmt"
	"slices"

	"leopold/internal/plan"
	"leopold/internal/text"
	"leopold/internal/workspace"
)

// A blockedError says that later changes to some files overlap the change of an item.
type blockedError struct {
	item  Item
	files []string
}

func (e *blockedError) Error() string {
	return fmt.Sprintf("cannot take back %s without losing later edits to %s; nothing was changed",
		e.item, text.Names(e.files))
}

// explainBlocked returns a refusal that says what can be done, which depends on whose the later changes are.
func (r *Records) explainBlocked(ctx context.Context, blocked *blockedError, staying []Item) error {
	n := blocked.item.Number
	for _, item := range staying {
		s := stepBack(item)
		if s.from == s.to {
			continue
		}

		files, _ := r.repo.Changed(ctx, s.to, s.from) // An item whose checkpoints are gone is not named.
		if slices.ContainsFunc(files, workspace.OneOf(blocked.files)) {
			return refusef("%w\nLater, %s worked there too. Have the change taken out with `leopold revise %d \"...\"`, "+
				"or take back all from item %[3]d on with `leopold undo %[3]d`", blocked, item, n)
		}
	}
	return refusef("%w\nSet those edits aside, or take the change back by hand with `leopold diff %d`", blocked, n)
}

// noteDependents says what it means for the staying items that the first of done is gone from under them.
func noteDependents(boxes *plan.Plan, staying []Item, done *Undone) {
	if len(staying) == 0 {
		return
	}
	gone := done.Items[0]

	var dependents []string
	for _, item := range staying {
		planned := boxes.Item(item.ID)
		if planned != nil && (slices.Contains(planned.After, gone.ID) || planned.Revises == gone.ID) {
			dependents = append(dependents, fmt.Sprint("item ", planned.Number))
		}
	}

	if len(dependents) > 0 {
		done.Notes = append(done.Notes,
			fmt.Sprintf("What builds on it stays, and may not work until it is done again: %s.", text.Names(dependents)))
	}
	if len(done.Files) > 0 {
		done.Notes = append(done.Notes,
			fmt.Sprintf("No check has run on the later work without item %d.", gone.Number))
	}
}

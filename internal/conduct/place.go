package conduct

import (
	"context"
	"slices"

	"leopold/internal/journal"
)

// A place holds an item's files: the person's checkout, or a lane. The item's life does not ask which.
type place interface {
	// open readies the files where the item left them, or where it is to begin. It sets the item's space and now.
	open(ctx context.Context) result
	// checkpoint notes how the files are now.
	checkpoint(ctx context.Context) error
	// check gathers Leopold's own evidence on the item's work, and proceeds if that is green.
	check(ctx context.Context) result
	// land closes an item whose work is accepted, or repeats if other changes have come between.
	land(ctx context.Context, closing *journal.Closing) result
	// withdraw takes back work that was on its way to landing.
	withdraw()
	// keepOut deals with what changed while a read-only item ran, and says so in its entry.
	keepOut(entry *journal.Finished)
	// deliver writes a sealed item's change to the checkout. It can be done twice.
	deliver(ctx context.Context, entry journal.Finished) error

	// pause notes how an item that is no longer running has left its files.
	pause(ctx context.Context) error
	// putAway saves the work of an item that will not be finished, and says where it is.
	putAway(ctx context.Context) (where string, err error)
}

func placeOf(it *item) place {
	if it.progress.Lane > 0 {
		return &lane{item: it}
	}
	return checkout{it}
}

func lanesInUse(s *journal.State) []int {
	var lanes []int
	for _, progress := range s.Items {
		if progress.Lane > 0 {
			lanes = append(lanes, progress.Lane)
		}
	}
	return lanes
}

// freeLane returns the lowest lane that is not taken.
func freeLane(taken []int) int {
	number := 1
	for slices.Contains(taken, number) {
		number++
	}
	return number
}

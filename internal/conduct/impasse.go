package conduct

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"leopold/internal/journal"
	"leopold/internal/plan"
	"leopold/internal/text"
)

// impasse returns why a run in which nothing can start is over, or nil if the plan is complete.
func (b *board) impasse() *journal.StopError {
	var stops []*journal.StopError
	var stuck []string
	for _, s := range b.standings {
		progress := b.state.Items[s.Item.ID]
		switch {
		case !s.State.Pending():
		case progress != nil && progress.Question != "":
			stops = append(stops, asking(progress))
		case b.parked[s.Item.ID] != nil:
			stops = append(stops, b.parked[s.Item.ID])
		case len(s.MissingSignals) > 0:
			missing := strings.Join(s.MissingSignals, ", ")
			stuck = append(stuck, fmt.Sprintf("Item %d needs the signal %s.", s.Item.Number, missing))
		default:
			stuck = append(stuck, fmt.Sprintf("Item %d cannot start.", s.Item.Number))
		}
	}

	switch {
	case len(stops) > 0:
		return gravest(stops)
	case len(stuck) > 0:
		return cmp.Or(b.state.OutOfAttempts(), journal.Deadlock.Because(text.Clip(lines(stuck...), 2<<10)))
	default:
		return nil
	}
}

// leftOpen names the items that a complete plan leaves unticked, because of a route.
func (b *board) leftOpen() string {
	var named []string
	for _, s := range b.standings {
		switch s.State {
		case plan.Bypassed:
			named = append(named, fmt.Sprintf("Item %d was bypassed by a route: %s", s.Item.Number, s.Item.Title))
		case plan.Settled:
			named = append(named, fmt.Sprintf("Item %d failed, and its route was taken: %s", s.Item.Number, s.Item.Title))
		default:
		}
	}
	return text.Clip(lines(named...), 2<<10)
}

// asking returns the stop of an item that waits for the person.
func asking(progress *journal.Progress) *journal.StopError {
	reason := journal.Escalation
	if progress.Kind == plan.Human {
		reason = journal.AwaitingHuman
	}
	return reason.Because(fmt.Sprintf("Item %d: %s\n%s", progress.Number, progress.Title, progress.Asked()))
}

// gravest joins several stops under the reason that most needs the person.
func gravest(stops []*journal.StopError) *journal.StopError {
	ranks := []journal.Reason{journal.Escalation, journal.AwaitingHuman, journal.RepeatedFailure, journal.IterationBudget}
	slices.SortStableFunc(stops, func(x, y *journal.StopError) int {
		return slices.Index(ranks, x.Reason) - slices.Index(ranks, y.Reason)
	})

	var details, outputs []string
	for _, s := range stops {
		details = append(details, s.Detail)
		outputs = append(outputs, s.Output)
	}
	return stops[0].Reason.Because(paragraphs(slices.Compact(details)...)).Showing(paragraphs(slices.Compact(outputs)...))
}

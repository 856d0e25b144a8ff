package conduct

import (
	"context"
	"fmt"
	"slices"

	"leopold/internal/evidence"
	"leopold/internal/journal"
	"leopold/internal/journal/event"
	"leopold/internal/role"
	"leopold/internal/text"
)

// noteHead keeps HEAD as the item first finds it. A commit made later, by the person or by a worker that may,
// would otherwise make the item's own work look like a return to HEAD.
func (it *item) noteHead(ctx context.Context) error {
	if it.progress.Head != "" {
		return nil
	}

	head, err := it.run.config.Inspector.Head(ctx)
	if err != nil {
		return fmt.Errorf("begin item %d: %w", it.number(), err)
	}
	it.update(func(p *journal.Progress) { p.Head = head })
	return nil
}

// doubts returns what Leopold has measured that makes the item's green checks less than proof.
func (it *item) doubts(ctx context.Context) ([]evidence.Doubt, error) {
	found, err := it.run.config.Inspector.Doubts(ctx, it.progress.Head, it.progress.Start.Tree, it.now.Tree)
	if err != nil {
		return nil, fmt.Errorf("inspect the change of item %d: %w", it.number(), err)
	}
	ignored, err := it.run.config.Inspector.IgnoredSource(ctx, it.space.Top(), it.made)
	if err != nil {
		return nil, fmt.Errorf("inspect the ignored files of item %d: %w", it.number(), err)
	}

	checks := slices.Concat(it.run.config.Brief.Checks, it.run.config.Brief.FinalChecks)
	found = evidence.WithIgnoredScripts(found, checks, it.progress.Ignored.Changed)
	return slices.Concat(newFailures(it.progress.Checks), found, ignored), nil
}

// newFailures returns the doubt, if there is one, that checks which were red already now fail in new ways.
func newFailures(results journal.CheckResults) []evidence.Doubt {
	var shown []string
	for _, result := range results {
		if len(result.NewFailures) > 0 {
			shown = append(shown, "`"+result.Command+"` was red already, and now also shows:")
			shown = append(shown, result.NewFailures...)
		}
	}

	if len(shown) == 0 {
		return nil
	}
	return []evidence.Doubt{{Kind: evidence.NewFailuresDoubt, Evidence: text.MaskAndClip(lines(shown...), 4<<10)}}
}

// stillAccepted reports whether an acceptance holds for the checks as they have come out since.
func (it *item) stillAccepted(closing *journal.Closing) bool {
	for _, doubt := range newFailures(it.progress.Checks) {
		same := func(accepted journal.AcceptedDoubt) bool { return accepted.Doubt == doubt }
		if !slices.ContainsFunc(closing.Entry.Doubts, same) {
			return false
		}
	}
	return true
}

// weighDoubts sorts doubts by whether the conductor has accepted them, and journals each.
func (it *item) weighDoubts(
	doubts []evidence.Doubt, verdict role.Verdict,
) (accepted []journal.AcceptedDoubt, open []evidence.Doubt) {
	for _, doubt := range doubts {
		why := text.MaskAndClip(verdict.ReasonToAccept(doubt.Kind), 1500)
		it.record(event.Doubt(doubt, why))
		if why == "" {
			open = append(open, doubt)
		} else {
			accepted = append(accepted, journal.AcceptedDoubt{Doubt: doubt, Why: why})
		}
	}
	return accepted, open
}

func describeDoubts(doubts []evidence.Doubt) string {
	var described []string
	for _, doubt := range doubts {
		described = append(described, string(doubt.Kind)+": "+doubt.Evidence)
	}
	return lines(described...)
}

package conduct

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"leopold/internal/journal"
	"leopold/internal/role"
	"leopold/internal/workspace"
)

// closing returns what is to be written down if the item closes with the change in dossier.
func (it *item) closing(dossier role.Dossier) *journal.Closing {
	paths := pathsOf(dossier.Diff.Files)
	return &journal.Closing{
		Entry: journal.Finished{
			Summary:   cmp.Or(it.progress.Summary(), dossier.Report.Summary),
			Next:      it.progress.Next,
			Before:    it.progress.Start.Tree,
			After:     it.now.Tree,
			Files:     firstFiles(paths),
			FileCount: len(paths),
			Omitted:   firstFiles(dossier.Omitted),
			Shared:    dossier.Shared,
		},
		Signals: dossier.Report.Signals,
	}
}

// close binds the run to ticking the item, and does it. If it halts with an error that isInTheWay, nothing happened.
func (it *item) close(ctx context.Context, closing *journal.Closing) result {
	if ctx.Err() != nil {
		return haltOn(context.Cause(ctx))
	}
	if !it.stillPlanned() {
		return wait()
	}

	if err := it.run.books.save(func(s *journal.State) { seal(s, it.ID, closing) }); err != nil {
		return haltOn(err)
	}
	return endUnless(it.completeClosing(ctx))
}

// completeClosing writes a sealed item's work to the checkout and ticks it.
// Once begun it is not interrupted, and if the process dies, doing it all again does no harm.
func (it *item) completeClosing(ctx context.Context) error {
	ctx = context.WithoutCancel(ctx)
	_ = it.run.checkoutFiles.Acquire(ctx, 1) // This context never ends.
	defer it.run.checkoutFiles.Release(1)

	if !it.run.books.ticked(it.ID) {
		err := it.place.deliver(ctx, it.progress.Closing.Entry)
		if isInTheWay(err) {
			return cmp.Or(it.save(func(p *journal.Progress) { p.Closing = nil }), err)
		}
		if err != nil {
			return fmt.Errorf("write item %d to the checkout: %w", it.number(), err)
		}
	}
	return it.run.books.tick(it.ID)
}

// isInTheWay reports whether err says that files in the checkout kept an item's work from being written.
func isInTheWay(err error) bool {
	_, changed := errors.AsType[*workspace.ChangedError](err)
	return changed
}

package conduct

import (
	"context"
	"errors"
	"fmt"
	"time"

	"leopold/internal/agent"
	"leopold/internal/custody"
	"leopold/internal/journal"
	"leopold/internal/lock"
	"leopold/internal/proc"
	"leopold/internal/role"
	"leopold/internal/workspace"
)

// A Keeper looks after the person's files in the checkout: their edits, their ignored files and their brief.
// Its methods are those of custody.Keeper.
type Keeper interface {
	Open(ctx context.Context, run string, began time.Time, unfinished string) error
	Leave(complete bool) error

	Follow(
		ctx context.Context, item custody.Item, start workspace.Checkpoint, paused workspace.Tree,
	) (custody.Sighting, error)
	Release(key string) error
	Told() error

	Track(call agent.ToolCall, mark proc.Mark) (ended func() error, err error)
	TrackCheck(command string) (ended func() error, err error)
	ReportRestores(ctx context.Context, top string, record func(journal.Event)) error
}

// trackedLock is a Lock that tells the keeper of all that runs in the checkout, which passes through it anyway.
type trackedLock struct {
	Lock
	keeper Keeper
	// checkout is the top level of the person's checkout.
	checkout string
	books    *books
}

func (l trackedLock) Secure(spec agent.Spec, site lock.Site) agent.Spec {
	spec = l.Lock.Secure(spec, site)
	if spec.Access != agent.Work || site.Top != l.checkout {
		return spec
	}

	// A call that goes unnoted would pass for the person's doing, so a failure halts the run.
	spec.Track = func(call agent.ToolCall) func() {
		ended, err := l.keeper.Track(call, spec.Mark)
		if l.books.must(err) != nil {
			return func() {}
		}
		return func() { _ = l.books.must(ended()) }
	}
	return spec
}

func (l trackedLock) Shell(ctx context.Context, site lock.Site, command string, mark proc.Mark) (lock.Exit, error) {
	if site.Top != l.checkout {
		return l.Lock.Shell(ctx, site, command, mark)
	}

	ended, err := l.keeper.TrackCheck(command)
	if err != nil {
		return lock.Exit{}, err
	}
	exit, err := l.Lock.Shell(ctx, site, command, mark)
	return exit, errors.Join(err, l.books.must(ended()))
}

// takeCustody has the person's ignored files copied, before anything can run.
func (r *Run) takeCustody(ctx context.Context) error {
	var unfinished string
	if id, progress := r.State().InCheckout(); progress != nil {
		unfinished = progress.Key(id)
	}

	if err := r.config.Keeper.Open(ctx, r.books.runID, r.books.began, unfinished); err != nil {
		return refuse(ctx, fmt.Errorf("take care of the ignored files: %w", err))
	}
	return nil
}

// noteWritten tracks a worker in a lane. In the checkout the keeper takes its place, and notes the same.
func (it *item) noteWritten(call agent.ToolCall) (ended func()) {
	it.update(func(p *journal.Progress) { p.Written = custody.WithWritten(p.Written, it.space.Top(), call) })
	return func() {}
}

// tellOfPutBack proceeds unless the worker has yet to hear that files which it deleted are there again.
func (it *item) tellOfPutBack() result {
	if len(it.putBack) == 0 || it.progress.Attempt.Calls >= it.run.settings.MaxTurnsPerItem {
		return proceed()
	}

	// The message is saved first: from then on, a second deletion is taken as meant.
	message := role.PutBack(firstFiles(it.putBack))
	err := it.save(func(p *journal.Progress) {
		p.Attempt.Next = message
		p.Attempt.Report = nil
	})
	if err == nil {
		err = it.run.config.Keeper.Told()
	}
	if err != nil {
		return haltOn(err)
	}

	it.putBack = nil
	return rework(message)
}

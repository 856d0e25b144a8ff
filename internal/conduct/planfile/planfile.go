// Package planfile keeps the plan in force and PLAN.md in step during a run:
// the person's edits are taken in, and only Leopold's ticks count.
package planfile

import (
	"bytes"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"

	"leopold/internal/disk"
	"leopold/internal/journal"
	"leopold/internal/journal/event"
	"leopold/internal/plan"
)

// A Store holds the two copies of the plan.
type Store interface {
	// ReadPlan returns PLAN.md.
	ReadPlan() ([]byte, error)
	// WritePlan replaces PLAN.md, or returns disk.ErrChanged if that no longer holds was.
	WritePlan(was, source []byte) error
	// KeepPlan records the plan in force, where no worker can write.
	KeepPlan(source []byte) error
}

// A Listener hears what becomes of the plan. It is called with the File's lock held.
type Listener interface {
	Record(journal.Event)
	// PlanChanged is called just before a plan comes into force.
	PlanChanged(*plan.Plan)
}

// A File is the plan of a run. It is safe for concurrent use.
type File struct {
	store    Store
	listener Listener
	// inForce is read without the lock, so that nobody waits for the disk to look at the plan.
	inForce atomic.Pointer[plan.Plan]

	// mu admits one revision at a time.
	mu sync.Mutex
	// problem is the last complaint about PLAN.md, so that it is made once.
	problem string
}

// New returns the file of a run whose plan in force is p.
func New(p *plan.Plan, store Store, listener Listener) *File {
	f := &File{store: store, listener: listener}
	f.inForce.Store(p)
	return f
}

// Plan returns the plan in force.
func (f *File) Plan() *plan.Plan { return f.inForce.Load() }

// Refresh takes in the person's edits.
func (f *File) Refresh() error { return f.Revise(unchanged) }

func unchanged(p *plan.Plan) *plan.Plan { return p }

// Revise takes in the person's edits, applies a change once, and writes PLAN.md if it then differs.
func (f *File) Revise(change func(*plan.Plan) *plan.Plan) error {
	f.mu.Lock()
	defer f.mu.Unlock()

	err := f.revise(change)
	for errors.Is(err, disk.ErrChanged) {
		// The person saved meanwhile. The change is in force already, so only their edit is new.
		err = f.revise(unchanged)
	}
	return err
}

func (f *File) revise(change func(*plan.Plan) *plan.Plan) error {
	source, followed := f.follow()

	next := change(followed)
	if next != f.Plan() {
		if err := f.store.KeepPlan(next.Source()); err != nil {
			return fmt.Errorf("record the plan in force: %w", err)
		}
		f.listener.PlanChanged(next)
		f.inForce.Store(next)
	}

	wanted := next.Source()
	if f.problem != "" {
		// The file is the person's to fix, but its ticks are still Leopold's.
		wanted = next.ApplyTicks(source)
	}
	if bytes.Equal(source, wanted) {
		return nil
	}
	return f.store.WritePlan(source, wanted)
}

// follow returns the bytes of PLAN.md, if it can be read, and the plan with its edits, if they are valid.
func (f *File) follow() ([]byte, *plan.Plan) {
	source, err := f.store.ReadPlan()
	if err != nil {
		f.complain(err)
		return source, f.Plan()
	}

	next, edits, err := f.Plan().Follow(source)
	if err != nil {
		f.complain(err)
		return source, f.Plan()
	}

	f.problem = ""
	f.report(edits)
	return source, next
}

func (f *File) complain(err error) {
	if err.Error() != f.problem {
		f.problem = err.Error()
		f.listener.Record(event.Warning("The last good plan stays in force: " + f.problem))
	}
}

func (f *File) report(edits plan.Edits) {
	for _, item := range edits.Forged {
		f.listener.Record(event.Warningf("Item %d was ticked in PLAN.md, but not by Leopold, so the tick was taken out. "+
			"To skip an item, delete it or mark it [-].", item.Number))
	}
	for _, item := range edits.Restored {
		f.listener.Record(event.Warningf("Item %d is done, so its tick was put back in PLAN.md. "+
			"To reopen an item, use `leopold undo`.", item.Number))
	}
	for _, item := range edits.Removed {
		if !item.Done {
			f.listener.Record(event.ItemLeft(item))
		}
	}
}

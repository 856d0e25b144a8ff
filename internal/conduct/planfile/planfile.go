// Package planfile keeps the plan in force and PLAN.md in step during a run:
// the person's edits are taken in, and only Leopold's ticks count.
package planfile

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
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
func (f *File) Refresh() error {
	return f.revise(func(p *plan.Plan) *plan.Plan { return p })
}

// Tick takes in the person's edits and ticks an item. The tick is in force before it is in the file.
func (f *File) Tick(id plan.ID) error {
	return f.revise(func(p *plan.Plan) *plan.Plan { return p.Tick(id) })
}

// revise applies a change of marks, and writes PLAN.md if it then differs.
func (f *File) revise(mark func(*plan.Plan) *plan.Plan) error {
	return f.untilWritten(func(source []byte, followed *plan.Plan) error {
		next := mark(followed)
		if err := f.adopt(next); err != nil {
			return err
		}
		return f.write(source, next)
	})
}

// ErrNotAdded marks an item that the plan cannot take.
var ErrNotAdded = errors.New("the plan cannot take it")

// Add appends an item with extend, and returns it. If the plan has such an item open already, it returns nil,
// so that adding can be done twice.
//
// The item is in the file before it is in force. Otherwise a save of the person's at that moment would pass for its removal.
func (f *File) Add(extend func(*plan.Plan) (*plan.Plan, error)) (added *plan.Item, err error) {
	err = f.untilWritten(func(source []byte, followed *plan.Plan) error {
		next, err := extend(followed)
		if err != nil {
			return fmt.Errorf("%w: %w", ErrNotAdded, err)
		}

		last := next.Items[len(next.Items)-1]
		if slices.ContainsFunc(followed.Items, func(item *plan.Item) bool { return !item.Done && item.Text == last.Text }) {
			return nil
		}
		if err := f.write(source, next); err != nil {
			return err
		}
		added = last
		return f.adopt(next)
	})
	return added, err
}

// untilWritten calls change with PLAN.md and the plan that follows from it, and again if the person has saved meanwhile.
func (f *File) untilWritten(change func(source []byte, followed *plan.Plan) error) error {
	f.mu.Lock()
	defer f.mu.Unlock()

	for {
		if err := change(f.follow()); !errors.Is(err, disk.ErrChanged) {
			return err
		}
	}
}

// adopt puts a plan in force.
func (f *File) adopt(next *plan.Plan) error {
	if next == f.Plan() {
		return nil
	}
	if err := f.store.KeepPlan(next.Source()); err != nil {
		return fmt.Errorf("record the plan in force: %w", err)
	}
	f.listener.PlanChanged(next)
	f.inForce.Store(next)
	return nil
}

// write makes PLAN.md, which held source, show a plan.
func (f *File) write(source []byte, next *plan.Plan) error {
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

package conduct

import (
	"fmt"
	"sync"

	"leopold/internal/journal"
)

// A stateFile is the run's state, and the writing of it.
//
// An item's goroutine may read its own progress without the lock, but for the number, which follows the plan.
type stateFile struct {
	write func(journal.Snapshot) error

	// writing admits one write at a time, and guards written.
	writing sync.Mutex
	// written is the last of the saves that is on disk.
	written int

	mu    sync.Mutex
	state *journal.State
	// saves counts the calls to save.
	saves int
	// elapsed is the working time in the latest snapshot.
	elapsed float64
}

// update reads or changes the state without writing it. That suits what a resumed run can do without.
func (f *stateFile) update(change func(*journal.State)) {
	f.mu.Lock()
	defer f.mu.Unlock()
	change(f.state)
}

// save changes the state, and returns once the change is on disk. Saves that meet share one write.
func (f *stateFile) save(change func(*journal.State)) error {
	var mine int
	f.update(func(s *journal.State) {
		change(s)
		f.saves++
		mine = f.saves
	})

	f.writing.Lock()
	defer f.writing.Unlock()
	if f.written >= mine {
		return nil
	}

	f.mu.Lock()
	snapshot, err := f.state.Snapshot()
	included := f.saves
	f.elapsed = f.state.ElapsedSeconds
	f.mu.Unlock()

	if err == nil {
		err = f.write(snapshot)
	}
	if err != nil {
		return fmt.Errorf("save the run's state: %w", err)
	}
	f.written = included
	return nil
}

func (f *stateFile) savedElapsed() float64 {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.elapsed
}

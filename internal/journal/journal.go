// Package journal keeps what a run writes about itself, and each fact in one place:
// the state says how to resume, events.jsonl what happened, and ledger.jsonl which change each finished item made.
//
// Credentials are masked on the way to .leopold, whichever field holds them.
package journal

import (
	"errors"
	"fmt"
	"os"
	"sync"

	"github.com/gofrs/flock"

	"leopold/internal/project"
)

const (
	// Version is the format of the state.
	Version = 2
	// LogVersion is the format of the lines of events.jsonl and ledger.jsonl.
	LogVersion = 1
)

// ErrLive reports that another process holds the run.
var ErrLive = errors.New("another run is live in this project; see `leopold status`, or end it with `leopold stop`")

// A Journal is the right to write a project's run. Only one process has it at a time.
// Its methods are safe for concurrent use.
type Journal struct {
	project project.Project
	lock    *flock.Flock

	// mu admits one write to .leopold at a time.
	mu     sync.Mutex
	events *lines
	ledger *lines
	// protecting says that what is deleted is put back.
	protecting bool
	// view is state.json as last written.
	view []byte
}

// Open takes the run lock, or fails with ErrLive. The system frees the lock when the process dies.
// An in-session run holds it only while a hook runs, so a caller that acts also asks State.Live.
func Open(p project.Project) (*Journal, error) {
	// The lock lives in the git directory, where deleting .leopold cannot free it.
	if err := os.MkdirAll(p.Private(), 0o700); err != nil {
		return nil, fmt.Errorf("prepare the run lock: %w", err)
	}

	lock := flock.New(p.Private("run.lock"))
	held, err := lock.TryLock()
	if err != nil {
		return nil, fmt.Errorf("take the run lock: %w", err)
	}
	if !held {
		return nil, ErrLive
	}

	return &Journal{
		project: p,
		lock:    lock,
		events:  newLines(p, project.Events),
		ledger:  newLines(p, project.Ledger),
	}, nil
}

// Close gives up the run lock.
func (j *Journal) Close() error {
	j.mu.Lock()
	defer j.mu.Unlock()
	return errors.Join(j.events.close(), j.ledger.close(), j.lock.Unlock())
}

// Record appends e to events.jsonl, and returns it as readers will see it: stamped, numbered and masked.
func (j *Journal) Record(e Event) (Event, error) {
	j.mu.Lock()
	defer j.mu.Unlock()

	if err := j.restoreDeleted(); err != nil {
		return e, err
	}
	return record(j.events, e)
}

// Record appends e without the run lock, for a hook that runs beside the run's owner.
func Record(p project.Project, e Event) error {
	events := newLines(p, project.Events)
	_, err := record(events, e)
	return errors.Join(err, events.close())
}

// AddToLedger appends f to the ledger, durably. An entry replaces any earlier one with its key.
func (j *Journal) AddToLedger(f Finished) error {
	f.Version = LogVersion

	j.mu.Lock()
	defer j.mu.Unlock()

	if err := j.restoreDeleted(); err != nil {
		return err
	}
	if err := j.ledger.append(func([]byte) ([]byte, error) { return encode(f, "") }); err != nil {
		return err
	}
	return j.ledger.file.Sync()
}

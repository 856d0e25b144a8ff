package child

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"leopold/internal/agent"
	"leopold/internal/proc"
	"leopold/internal/text"
)

// A Turn is the time from a message until the agent is ready for the next. It is safe for concurrent use.
//
// It may be cut short before it ends: by its caller's context, or with a *agent.Failure, as when it stalls.
type Turn struct {
	ctx   context.Context
	abort context.CancelCauseFunc

	ended   chan struct{}
	endOnce sync.Once
	// active is set by every sign of life, and cleared by the watch for a stall.
	active atomic.Bool
}

func newTurn(ctx context.Context) *Turn {
	t := &Turn{ended: make(chan struct{})}
	t.ctx, t.abort = context.WithCancelCause(ctx)
	return t
}

// Abort cuts the turn short. Only the first cause counts.
func (t *Turn) Abort(cause error) { t.abort(cause) }

// Aborted returns why the turn was cut short, or nil. Once Session.Await has returned it is never nil.
func (t *Turn) Aborted() error { return context.Cause(t.ctx) }

// End records that the agent has ended the turn.
func (t *Turn) End() { t.endOnce.Do(func() { close(t.ended) }) }

// Ended reports whether End has been called.
func (t *Turn) Ended() bool { return isClosed(t.ended) }

// NoteLife records a sign of life.
func (t *Turn) NoteLife() { t.active.Store(true) }

// WatchForStall aborts the turn after so long a silence, unless that is zero. While busy says that the agent
// has a reason to be silent, and while the machine sleeps, no time is counted.
func (t *Turn) WatchForStall(limit time.Duration, busy func() bool) {
	if limit == 0 {
		return
	}

	go func() {
		var silence time.Duration
		for passed := range proc.Ticks(t.ctx) {
			if t.active.Swap(false) || busy() {
				silence = 0
				continue
			}

			silence += passed
			if silence >= limit {
				detail := "the model showed no sign of life for " + text.Duration(limit)
				t.Abort(&agent.Failure{Kind: agent.Stalled, Detail: detail})
			}
		}
	}()
}

func isClosed(c <-chan struct{}) bool {
	select {
	case <-c:
		return true
	default:
		return false
	}
}

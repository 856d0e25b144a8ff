package claude

import (
	"context"
	"sync"
	"sync/atomic"
	"time"
)

// Excuses are the reasons that Claude Code may have for being silent during a turn. They are safe for concurrent use.
type excuses struct {
	// answering counts the questions whose answers Claude Code is waiting for.
	answering atomic.Int32

	mu sync.Mutex
	// running has the ids of the tools and hooks that have begun and not ended.
	running    map[string]bool
	compacting bool
	retryAt    time.Time
}

func (e *excuses) begin(id string) {
	e.mu.Lock()
	defer e.mu.Unlock()

	if e.running == nil {
		e.running = map[string]bool{}
	}
	e.running[id] = true
}

func (e *excuses) end(id string) {
	e.mu.Lock()
	defer e.mu.Unlock()
	delete(e.running, id)
}

// noteStatus records what Claude Code says it is doing. Once it calls the model it waits for nothing else.
func (e *excuses) noteStatus(status string) {
	e.mu.Lock()
	defer e.mu.Unlock()

	e.compacting = status == "compacting"
	if status == requesting {
		clear(e.running)
	}
}

func (e *excuses) noteRetry(at time.Time) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.retryAt = at
}

func (e *excuses) any() bool {
	e.mu.Lock()
	defer e.mu.Unlock()
	return len(e.running) > 0 || e.compacting || time.Now().Before(e.retryAt) || e.answering.Load() > 0
}

// A pulse finds out whether a process that has an excuse for its silence still answers at all.
type pulse struct {
	link *link
	// every is how often it is asked.
	every   time.Duration
	askedAt time.Time
	waiting atomic.Bool
}

func newPulse(l *link, idleTimeout time.Duration) *pulse {
	return &pulse{link: l, every: min(idleTimeout, time.Minute), askedAt: time.Now()}
}

// beats reports whether the process has answered the latest question, and asks the next when it is due.
func (p *pulse) beats() bool {
	if p.waiting.Load() {
		return false
	}

	if time.Since(p.askedAt) >= p.every {
		p.askedAt = time.Now()
		p.waiting.Store(true)
		go func() {
			defer p.waiting.Store(false)
			// An error is an answer too, and a process that has ended is noticed elsewhere.
			_, _ = call[struct{}](context.Background(), p.link, request{Subtype: "get_binary_version"})
		}()
	}
	return true
}

package codex

import (
	"context"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"leopold/internal/agent"
	"leopold/internal/agent/child"
	"leopold/internal/text"
)

// longestRetry is the longest back-off that is left to Codex. A longer one is an outage for the caller to wait out.
const longestRetry = 15 * time.Second

// A turn follows one message to its end.
type turn struct {
	life    *child.Turn
	thread  threadID
	message agent.Message
	// delivered may be called any number of times.
	delivered func()

	// begun is closed once Codex has named the turn, and id is set.
	begun chan struct{}
	id    turnID
	// subagentsSpent is set once Message.AllowSubagentCall has said no.
	subagentsSpent atomic.Bool

	mu sync.Mutex
	agent.Turn
	// calling has a channel for each turn, this one or a subagent's, whose model call is under way.
	// It is closed when the call has been charged.
	calling map[turnID]chan struct{}
	// hooks counts the hooks that are running.
	hooks int
	// counted says that Calls has the session's own latest call.
	counted bool
	// endBackOff stops the timer that runs from a failed model call until Codex tries again.
	endBackOff func() bool
	finished   bool
	err        error
}

func newTurn(life *child.Turn, thread threadID, message agent.Message) *turn {
	t := &turn{
		life:       life,
		thread:     thread,
		message:    message,
		delivered:  func() {},
		endBackOff: func() bool { return false },
		begun:      make(chan struct{}),
		calling:    map[turnID]chan struct{}{},
	}
	if message.Delivered != nil {
		t.delivered = sync.OnceFunc(message.Delivered)
	}
	return t
}

// noteStart takes the id of the first turn that begins after the message. Like finish, only one goroutine calls it.
func (t *turn) noteStart(id turnID) {
	if t.id == "" {
		t.id = id
		close(t.begun)
	}
}

// covers reports whether a hook is about this turn or a subagent, and not about a turn that nobody waits for.
func (t *turn) covers(ctx context.Context, in hookInput) bool {
	select {
	case <-t.begun:
		return in.Subagent != "" || in.Turn == t.id
	case <-ctx.Done():
		return false
	}
}

// live reports whether the turn may still call the model and use tools.
func (t *turn) live() bool { return t.life.Aborted() == nil && !t.life.Ended() }

// beginCall reports whether a model call may be made. If not, the turn is over, or else the subagents are.
func (t *turn) beginCall(in hookInput) bool {
	t.mu.Lock()
	defer t.mu.Unlock()

	own := in.Subagent == ""
	switch m := t.message; {
	case own && m.MaxCalls > 0 && t.Calls >= m.MaxCalls:
		t.life.Abort(failure(agent.OutOfTurns, "it used all of its %s", text.Count(m.MaxCalls, "model turn")))
	case t.Calls > 0 && m.Hold != nil && m.Hold():
		t.life.Abort(failure(agent.Held, "it was held"))
	}
	if !t.live() {
		return false
	}
	if allow := t.message.AllowSubagentCall; !own && allow != nil && !allow() {
		t.subagentsSpent.Store(true)
		return false
	}

	if own {
		t.counted = false
		t.endBackOff()
	}
	if t.calling[in.Turn] == nil {
		t.calling[in.Turn] = make(chan struct{})
	}
	return true
}

// noteReply counts the session's own latest call, at the first sign of a reply to it.
func (t *turn) noteReply() {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.counted {
		return
	}

	t.counted = true
	t.Calls++
	if t.message.Called != nil {
		t.message.Called()
	}
}

func (t *turn) endCall(id turnID) {
	t.mu.Lock()
	defer t.mu.Unlock()

	if charged, ok := t.calling[id]; ok {
		close(charged)
		delete(t.calling, id)
	}
}

// awaitCharge waits for the model call that is under way in a turn. Codex begins a reply's tools before its end.
func (t *turn) awaitCharge(ctx context.Context, id turnID) {
	t.mu.Lock()
	charged, ok := t.calling[id]
	t.mu.Unlock()

	if ok {
		select {
		case <-charged:
		case <-ctx.Done():
		}
	}
}

// noteRetry records a failed call that Codex will try again, after a pause that it does not tell.
func (t *turn) noteRetry(cause turnError) {
	t.mu.Lock()
	defer t.mu.Unlock()

	t.endBackOff = time.AfterFunc(longestRetry, func() { t.life.Abort(outage(child.Quote(cause.Message))) }).Stop
}

func (t *turn) noteSpeech(said string) (spoke bool) {
	if strings.TrimSpace(said) == "" {
		return false
	}

	t.mu.Lock()
	defer t.mu.Unlock()
	t.Text = said
	return true
}

func (t *turn) noteHooks(change int) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.hooks = max(t.hooks+change, 0)
}

// waitsForTool reports whether a tool or a hook explains a silence. A command may run on beside a model call,
// as a server does, and is then no excuse for the model.
func (t *turn) waitsForTool(commandRuns bool) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return len(t.calling) == 0 && (commandRuns || t.hooks > 0)
}

// finish takes the outcome of a turn that Codex has ended, unless the turn was cut short before.
func (t *turn) finish(end notice, explain func(turnError) *agent.Failure) {
	if end.Turn.ID != t.id {
		return
	}
	defer t.life.End()

	t.mu.Lock()
	defer t.mu.Unlock()
	if t.life.Aborted() != nil {
		return
	}

	t.finished = true
	switch {
	case end.Turn.Error != nil:
		t.err = explain(*end.Turn.Error)
	case end.Turn.Status != "completed":
		t.err = failure(agent.Stalled, "Codex gave up the turn, as %s", end.Turn.Status)
	}
}

func (t *turn) outcome() (agent.Turn, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if !t.finished {
		return t.Turn, t.life.Aborted()
	}
	return t.Turn, t.err
}

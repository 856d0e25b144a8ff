package claude

import (
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/google/uuid"

	"leopold/internal/agent"
	"leopold/internal/agent/child"
	"leopold/internal/text"
)

// longestRetry is the longest back-off that is left to Claude Code.
// A longer one is an outage for the caller to wait out.
const longestRetry = 15 * time.Second

// A turn follows one message to its result.
type turn struct {
	life     *child.Turn
	uuid     string
	maxCalls int
	hold     func() bool
	// delivered may be called any number of times.
	delivered func()

	mu sync.Mutex
	agent.Turn
	// A reply comes as several frames with one id. These are the ids of the last reply, and of the last with text.
	lastReplyID, lastSpeechID string
	// outOfCalls is set when the turn was stopped with tool results still to be answered.
	outOfCalls bool
	held       bool
	apiError   string
	finished   bool
	err        error

	// The reasons that Claude Code may have for being silent.
	usingTools, compacting bool
	hooks                  map[string]bool
	retryAt                time.Time
}

func newTurn(life *child.Turn, message agent.Message) *turn {
	t := &turn{
		life:      life,
		uuid:      uuid.NewString(),
		maxCalls:  message.MaxCalls,
		hold:      message.Hold,
		delivered: func() {},
		hooks:     map[string]bool{},
	}
	if message.Delivered != nil {
		t.delivered = sync.OnceFunc(message.Delivered)
	}
	return t
}

// noteReply records a block of the session's own model, and returns what it said.
func (t *turn) noteReply(frame assistantFrame) (said string) {
	t.mu.Lock()
	defer t.mu.Unlock()

	// A failed call is reported as a reply from a made-up model.
	if frame.Message.Model == "<synthetic>" || frame.Aborted {
		if frame.Error != "" {
			t.apiError = frame.Error
		}
		return ""
	}

	if frame.Message.ID != t.lastReplyID {
		t.lastReplyID = frame.Message.ID
		t.apiError = ""
		t.Calls++
		t.delivered()
	}

	for _, b := range frame.Message.Content {
		said += b.Text
		t.usingTools = t.usingTools || b.Type == "tool_use"
	}
	switch {
	case strings.TrimSpace(said) == "":
		return ""
	case t.lastSpeechID == frame.Message.ID:
		t.Text += "\n" + said
	default:
		t.Text = said
		t.lastSpeechID = frame.Message.ID
	}
	return said
}

// noteCall records that the model has begun a reply, which means that no tool still runs.
func (t *turn) noteCall() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.usingTools = false
}

func (t *turn) noteSystem(subtype string, frame systemFrame) {
	t.mu.Lock()
	defer t.mu.Unlock()

	switch subtype {
	case "api_retry":
		delay := time.Duration(frame.RetryDelayMS) * time.Millisecond
		t.retryAt = time.Now().Add(delay)
		if delay > longestRetry {
			t.life.Abort(retryFailure(frame, t.retryAt))
		}
	case "status":
		t.compacting = frame.Status == "compacting"
	case "hook_started":
		t.hooks[frame.HookID] = true
	case "hook_response":
		delete(t.hooks, frame.HookID)
	}
}

// mayProceed decides, between two model calls, whether the next may be made.
func (t *turn) mayProceed(in hookInput) bool {
	t.mu.Lock()
	defer t.mu.Unlock()

	// The limit and the hold are for the session's own calls, not a subagent's.
	if in.AgentID == "" {
		t.usingTools = false
		if t.maxCalls > 0 && t.Calls >= t.maxCalls {
			t.outOfCalls = in.Event == postToolBatch
			return false
		}

		t.held = in.Event == postToolBatch && t.hold != nil && t.hold()
		if t.held {
			return false
		}
	}
	return t.life.Aborted() == nil
}

func (t *turn) busy() bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.usingTools || t.compacting || len(t.hooks) > 0 || time.Now().Before(t.retryAt)
}

// isEndedBy tells this turn's result from those that Claude Code sends unasked, as after a resume.
func (t *turn) isEndedBy(r result) bool {
	if r.MessageUUID == "" && len(r.MessageUUIDs) == 0 {
		return r.IsError && r.Origin.Kind == ""
	}
	return r.MessageUUID == t.uuid || slices.Contains(r.MessageUUIDs, t.uuid)
}

// finish takes the turn's outcome from its result, unless the turn was cut short before.
func (t *turn) finish(r result, limitResets time.Time) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.life.Aborted() != nil {
		return
	}

	t.finished = true
	switch {
	case len(r.Reply) > 0 && string(r.Reply) != "null":
		t.Reply = r.Reply
	case t.outOfCalls:
		t.err = failure(agent.OutOfTurns, "it used all of its %s", text.Count(t.maxCalls, "model turn"))
	case t.held:
		t.err = failure(agent.Held, "it was held")
	case r.IsError && r.Subtype != "error_max_structured_output_retries":
		t.err = resultFailure(r, t.apiError, limitResets)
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

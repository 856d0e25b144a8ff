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

const (
	// longestRetry is the longest back-off that is left to Claude Code.
	// A longer one is an outage for the caller to wait out.
	longestRetry = 15 * time.Second
	// requesting is Claude Code's status as it makes one of the session's own model calls.
	requesting = "requesting"
)

// A turn follows one message to its result.
type turn struct {
	life *child.Turn
	uuid string
	// message has all its callbacks, and its Delivered may be called any number of times.
	message   agent.Message
	subagents *subagents
	excuses   excuses

	mu sync.Mutex
	agent.Turn
	// A reply comes as several frames with one id. These are the ids of the last reply, and of the last with text.
	lastReplyID, lastSpeechID string
	// completed has the ids of the tool calls that came to their end before the turn was cut short.
	completed map[string]bool
	// stopped is why the turn was stopped with tool results still to be answered.
	stopped  *agent.Failure
	apiError string
	finished bool
	err      error
}

func newTurn(life *child.Turn, message agent.Message) *turn {
	if message.Called == nil {
		message.Called = func() {}
	}
	if message.Hold == nil {
		message.Hold = func() bool { return false }
	}
	if message.Delivered == nil {
		message.Delivered = func() {}
	}
	message.Delivered = sync.OnceFunc(message.Delivered)

	return &turn{
		life:      life,
		uuid:      uuid.NewString(),
		message:   message,
		subagents: newSubagents(message.AllowSubagentCall),
		completed: map[string]bool{},
	}
}

// noteCall counts the call whose reply has that id, once.
func (t *turn) noteCall(replyID string) {
	t.mu.Lock()
	defer t.mu.Unlock()

	if replyID != t.lastReplyID {
		t.lastReplyID = replyID
		t.apiError = ""
		t.Calls++
		t.message.Called()
	}
}

// noteReply records a block of the session's own model, and returns what it said.
func (t *turn) noteReply(frame assistantFrame) (said string) {
	if frame.isFromModel() {
		t.noteCall(frame.Message.ID) // A reply that is not streamed shows here first.
	}

	t.mu.Lock()
	defer t.mu.Unlock()

	if !frame.isFromModel() {
		if frame.Error != "" {
			t.apiError = frame.Error
		}
		return ""
	}

	t.message.Delivered()
	for _, b := range frame.Message.Content {
		said += b.Text
		if b.Type == "tool_use" {
			t.excuses.begin(b.ID)
		}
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

func (t *turn) noteToolResults(frame toolResultsFrame) {
	t.mu.Lock()
	defer t.mu.Unlock()

	for _, result := range frame.Message.Content {
		t.excuses.end(result.ToolUseID)
		t.completed[result.ToolUseID] = t.life.Aborted() == nil
	}
}

// wasCutOff reports whether a tool call ended only because the turn did. Claude Code lists such a call as denied.
func (t *turn) wasCutOff(toolUseID string) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.life.Aborted() != nil && !t.completed[toolUseID]
}

func (t *turn) noteSystem(subtype string, frame systemFrame) {
	switch subtype {
	case "api_retry":
		delay := time.Duration(frame.RetryDelayMS) * time.Millisecond
		retryAt := time.Now().Add(delay)
		t.excuses.noteRetry(retryAt)
		if delay > longestRetry {
			t.life.Abort(retryFailure(frame, retryAt))
		}
	case "status":
		t.excuses.noteStatus(frame.Status)
		if frame.CompactResult != "" {
			t.noteCall(frame.UUID) // The summary is a model call whose reply is not shown.
		}
		// After a reply that was too long or declined, Claude Code calls again with no hook in between.
		if spent := t.outOfCalls(); spent != nil && frame.Status == requesting {
			t.life.Abort(spent)
		}
	case "hook_started":
		t.excuses.begin(frame.HookID)
	case "hook_response":
		t.excuses.end(frame.HookID)
	}
}

// outOfCalls returns a failure once the turn has made all the calls that it may.
func (t *turn) outOfCalls() *agent.Failure {
	t.mu.Lock()
	defer t.mu.Unlock()

	if limit := t.message.MaxCalls; limit > 0 && t.Calls >= limit {
		return failure(agent.OutOfTurns, "it used all of its %s", text.Count(limit, "model turn"))
	}
	return nil
}

// betweenCalls answers the hook that comes after a model call and its tools, and so decides whether another is made.
func (t *turn) betweenCalls(in hookInput) answer {
	switch {
	case t.life.Aborted() != nil:
		return proceedIf(false)
	case in.Event == stop:
		// The turn is over, unless a hook of the person's continues it.
		return proceedIf(t.outOfCalls() == nil)
	case in.AgentID != "":
		proceed := !t.message.Hold() && t.subagents.mayCall()
		if !proceed {
			t.subagents.noteStop()
		}
		return proceedIf(proceed)
	}

	why := t.outOfCalls()
	if why == nil && t.message.Hold() {
		why = failure(agent.Held, "it was held")
	}
	t.mu.Lock()
	t.stopped = why
	t.mu.Unlock()

	reply := proceedIf(why == nil)
	reply.Output = addContext(postToolBatch, t.subagents.news())
	return reply
}

func proceedIf(proceed bool) answer { return answer{Continue: &proceed} }

// addContext returns the output of a hook that tells the model something, or nil if there is nothing to tell.
func addContext(event hookEvent, told string) *hookOutput {
	if told == "" {
		return nil
	}
	return &hookOutput{Event: event, Context: told}
}

// isEndedBy tells this turn's result from those that Claude Code sends unasked, as after a resume.
func (t *turn) isEndedBy(r result) bool {
	if r.MessageUUID == "" && len(r.MessageUUIDs) == 0 {
		return r.IsError && r.Origin.Kind == ""
	}
	return r.MessageUUID == t.uuid || slices.Contains(r.MessageUUIDs, t.uuid)
}

// finish takes the turn's outcome from its result, unless the turn was cut short before.
func (t *turn) finish(r result, limit limitStatus) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.life.Aborted() != nil {
		return
	}

	t.finished = true
	switch {
	case len(r.Reply) > 0 && string(r.Reply) != "null":
		t.Reply = r.Reply
	case t.stopped != nil:
		t.err = t.stopped
	case r.IsError && r.Subtype != "error_max_structured_output_retries":
		t.err = resultFailure(r, t.apiError, limit)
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

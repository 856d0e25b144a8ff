package codex

import (
	"context"
	"encoding/json"

	"leopold/internal/agent"
	"leopold/internal/agent/child"
)

// What a model is told when a tool call is denied, or its subagent stopped, for no fault that the guard found.
const (
	turnIsOver     = "The turn is over, so nothing more may run."
	subagentsSpent = "Leopold has stopped the subagents, which have used all the model calls that they get " +
		"for this item. Their work may be incomplete. Do the rest yourself."
)

// answerHook answers one of Leopold's hooks. The context ends when Codex stops waiting for it.
func (s *session) answerHook(ctx context.Context, input []byte) []byte {
	s.hookHeard.Store(true)
	in := child.Decode[hookInput](input)

	t := s.turn.Load()
	if in.Event == sessionStart {
		return afterCompaction(t, in)
	}
	if t != nil && !t.covers(ctx, in) {
		t = nil
	}

	switch in.Event {
	case preModelRequest:
		s.beforeModel(ctx, t, in)
		return nil
	case postModelRequest:
		s.afterModel(t, in)
		return nil
	default:
		return s.beforeTool(ctx, t, in)
	}
}

// afterCompaction tells the session's own model its task again. A subagent has a task of its own.
func afterCompaction(t *turn, in hookInput) []byte {
	if t == nil || in.Subagent != "" || t.message.AfterCompaction == "" {
		return nil
	}
	return hookOutput{Event: sessionStart, Context: t.message.AfterCompaction}.encode()
}

// beforeModel lets a model call go by returning. The hook cannot refuse one,
// so to prevent a call it interrupts the caller's turn, and waits for Codex to give the hook up.
func (s *session) beforeModel(ctx context.Context, t *turn, in hookInput) {
	// Any response will do. It comes behind the frames about the last call: its tools, and the subscription's limits.
	_, _ = call[none](ctx, s.link, "thread/loaded/list", none{})
	s.gate.endCalls(in.Subagent)

	if t != nil && t.beginCall(in) {
		return
	}
	if t != nil && t.live() {
		// Only a subagent is stopped. Codex would not tell its parent, which might wait for an hour.
		news := steerParams{Thread: t.thread, Turn: t.id, Input: []textPart{{Type: "text", Text: subagentsSpent}}}
		_, _ = call[none](ctx, s.link, "turn/steer", news) // It fails only if the turn has ended.
	}

	s.interrupt(ctx, in.Thread, in.Turn)
	<-ctx.Done()
}

// afterModel counts and charges a model call. Codex neither makes the next nor ends the turn until it returns.
func (s *session) afterModel(t *turn, in hookInput) {
	tokens := in.Usage.Input - in.Usage.CacheRead + in.Usage.Output
	if t != nil {
		defer t.endCall(in.Turn)

		answered := in.Subagent == "" && (in.Status == "completed" || tokens > 0)
		if answered {
			t.noteReply()
		}
		// The other kinds of call ask for a summary, which is no answer to the message.
		if answered && in.Kind == "sampling" {
			t.delivered()
		}
	}

	if tokens > 0 && s.spec.Charge != nil {
		s.spec.Charge(agent.Usage{Tokens: tokens})
	}
}

func (s *session) beforeTool(ctx context.Context, t *turn, in hookInput) []byte {
	if t != nil {
		t.awaitCharge(ctx, in.Turn)
	}

	switch {
	case t == nil || !t.live():
		return deny(turnIsOver)
	case t.subagentsSpent.Load() && isAboutSubagents(in.Tool):
		if startsSubagent(in.Tool) {
			denial := &agent.Denial{Rule: agent.SubagentLimit, Reason: subagentsSpent}
			s.spec.Observe(agent.Activity{Tool: in.Tool, Denial: denial})
		}
		return deny(subagentsSpent)
	}

	if denial := s.gate.judge(in); denial != nil {
		return deny(denial.Reason)
	}
	if !t.live() {
		s.gate.endAllCalls() // Send may have returned while the guard was asked.
		return deny(turnIsOver)
	}
	return nil
}

func deny(reason string) []byte {
	return hookOutput{Event: preToolUse, Decision: "deny", Reason: reason}.encode()
}

func (out hookOutput) encode() []byte {
	encoded, _ := json.Marshal(map[string]hookOutput{"hookSpecificOutput": out}) // Strings always encode.
	return encoded
}

package claude

import (
	"errors"
	"fmt"

	"leopold/internal/agent"
)

// handle acts on one frame from Claude Code. It runs on the goroutine that reads frames,
// so whatever waits for a response must run on another.
func (s *session) handle(h header, line []byte) {
	t := s.latestTurn()
	if t != nil {
		t.life.NoteLife()
	}

	switch {
	case h.Type == "control_request":
		if frame := decode[control[question, struct{}]](line); frame.Request != nil {
			s.Callbacks.Go(func() {
				a, err := s.answer(t, *frame.Request)
				s.link.reply(frame.RequestID, a, err)
			})
		}
	case h.Type == "result":
		s.handleResult(t, decode[result](line))
	case h.Type == "rate_limit_event":
		s.noteLimit(decode[rateLimitFrame](line).Info)
	case t != nil:
		s.handleProgress(t, h, line)
	}
}

// handleProgress acts on a frame that matters only to a turn.
func (s *session) handleProgress(t *turn, h header, line []byte) {
	own := h.Parent == ""
	switch {
	case h.Type == "stream_event" && h.Event.Type == "message_start" && own:
		t.noteCall(h.Event.Message.ID)
	case h.Type == "stream_event" && h.Event.Type == "message_stop":
		// The tools of this call may run for a long time, and the call is paid for already.
		s.Callbacks.Go(s.meter.update)
	case h.Type == "assistant" && own:
		if said := t.noteReply(decode[assistantFrame](line)); said != "" {
			s.spec.Observe(agent.Activity{Detail: said})
		}
	case h.Type == "assistant":
		if frame := decode[assistantFrame](line); frame.Message.Model != madeUpModel {
			t.subagents.noteReply(frame.Message.ID)
		}
	case h.Type == "user":
		t.noteToolResults(decode[toolResultsFrame](line))
	case h.Type == "system" && h.Subtype == "permission_denied":
		if frame := decode[systemFrame](line); !t.wasCutOff(frame.ToolUseID) {
			s.gate.noteClaudesDenial(frame.ToolUseID, frame.Tool, nil)
		}
	case h.Type == "system":
		t.noteSystem(h.Subtype, decode[systemFrame](line))
	}
}

func (s *session) handleResult(t *turn, r result) {
	if r.StartupFailure != "" {
		s.mu.Lock()
		s.startupResult = r
		s.mu.Unlock()
		return
	}
	if t == nil || !t.isEndedBy(r) {
		return
	}

	for _, denial := range r.Denials {
		if !t.wasCutOff(denial.ToolUseID) {
			s.gate.noteClaudesDenial(denial.ToolUseID, denial.Tool, denial.Input)
		}
	}
	s.gate.forgetCalls()

	t.finish(r, s.latestLimit())
	s.meter.chargeUpTo(agent.Usage{Tokens: r.Models.tokens(), USD: r.TotalCost})
	t.life.End()
}

// answer replies to a question asked during t. An error blocks whatever was asked about.
func (s *session) answer(t *turn, q question) (answer, error) {
	if t == nil {
		return answer{}, errors.New("no message has been sent")
	}
	t.excuses.answering.Add(1)
	defer t.excuses.answering.Add(-1)

	switch q.Subtype {
	case "can_use_tool":
		return s.gate.permit(q), nil
	case "hook_callback":
		return s.answerHook(t, q.CallbackID, decode[hookInput](q.Input))
	default:
		return answer{}, fmt.Errorf("nobody is here to answer %s", q.Subtype)
	}
}

func (s *session) answerHook(t *turn, callbackID string, in hookInput) (answer, error) {
	switch in.Event {
	case preToolUse:
		if in.Tool == subagentTool {
			if denial := t.subagents.denyStart(); denial != nil {
				s.gate.noteDenial(in.ToolUseID, in.Tool, in.ToolInput, denial)
				return verdict("deny", denial.Reason), nil
			}
		}
		return s.gate.beforeTool(in)
	case preSkillShell:
		return s.gate.beforeSkillShell(in), nil
	case subagentStart:
		s.meter.update() // The subagent's first call is next.
		return answer{}, nil
	case postToolBatch, stop:
		// Claude Code makes no further call until it has this answer.
		s.gate.endBatch(in.AgentID)
		s.meter.update()
		s.reportExtraUsage()
		return t.betweenCalls(in), nil
	case sessionStart:
		s.meter.update() // The summary was a model call too.
		return t.afterCompaction(callbackID, in), nil
	default:
		return answer{}, fmt.Errorf("unknown hook %q", in.Event)
	}
}

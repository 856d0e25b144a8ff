package claude

import (
	"fmt"
	"time"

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
		s.limitResets = time.Unix(decode[rateLimitFrame](line).Info.ResetsAt, 0)
	case t == nil:
		// The other frames matter only to a turn.
	case h.Type == "stream_event" && h.Event.Type == "message_start" && h.Parent == "":
		t.noteCall()
	case h.Type == "stream_event" && h.Event.Type == "message_stop":
		// The tools of this call may run for a long time, and the call is paid for already.
		s.Callbacks.Go(s.meter.update)
	case h.Type == "assistant" && h.Parent == "":
		if said := t.noteReply(decode[assistantFrame](line)); said != "" {
			s.spec.Observe(agent.Activity{Detail: said})
		}
	case h.Type == "system" && h.Subtype == "permission_denied":
		frame := decode[systemFrame](line)
		s.gate.noteClaudesDenial(frame.ToolUseID, frame.Tool, nil)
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
		s.gate.noteClaudesDenial(denial.ToolUseID, denial.Tool, denial.Input)
	}
	s.gate.forgetCalls()

	t.finish(r, s.limitResets)
	s.meter.chargeUpTo(agent.Usage{Tokens: r.Models.tokens(), USD: r.TotalCost})
	t.life.End()
}

// answer replies to a question asked during t. An error blocks whatever was asked about.
func (s *session) answer(t *turn, q question) (answer, error) {
	switch q.Subtype {
	case "can_use_tool":
		return s.gate.permit(q), nil
	case "hook_callback":
		return s.answerHook(t, decode[hookInput](q.Input))
	default:
		return answer{}, fmt.Errorf("nobody is here to answer %s", q.Subtype)
	}
}

func (s *session) answerHook(t *turn, in hookInput) (answer, error) {
	switch in.Event {
	case preToolUse:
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
		proceed := t != nil && t.mayProceed(in)
		return answer{Continue: &proceed}, nil
	default:
		return answer{}, fmt.Errorf("unknown hook %q", in.Event)
	}
}

package codex

import (
	"strings"

	"leopold/internal/agent"
	"leopold/internal/agent/child"
)

// handle acts on one frame from Codex. It runs on the goroutine that reads frames,
// so whatever waits for a response must run on another.
func (s *session) handle(f inbound) {
	if f.ID != nil {
		s.Callbacks.Go(func() { s.link.reply(f.ID, s.gate.permit(f.Method, child.Decode[question](f.Params))) })
		return
	}

	t := s.turn.Load()
	if t == nil {
		return
	}
	// A server that a command left running may print for ever, while the model has stalled.
	if f.Method == "item/commandExecution/outputDelta" {
		return
	}
	t.life.NoteLife()

	n := child.Decode[notice](f.Params)
	switch f.Method {
	case "account/rateLimits/updated":
		s.noteLimits(n.Limits)
	case "hook/started":
		t.noteHooks(+1)
	case "hook/completed":
		t.noteHooks(-1)
		s.handleHookEnd(t, n)
	case "item/started":
		s.handleItemStart(t, n)
	case "item/completed":
		s.gate.noteItem(n.Item.ID, false)
	}

	if n.Thread == t.thread {
		s.handleOwn(t, f.Method, n)
	}
}

// handleOwn acts on what matters only in the session's own thread. A subagent's frames come in the same stream.
func (s *session) handleOwn(t *turn, method string, n notice) {
	switch method {
	case "turn/started":
		t.noteStart(n.Turn.ID)
	case "item/started":
		if n.Item.Type == "agentMessage" || n.Item.Type == "reasoning" {
			t.noteReply()
		}
	case "item/completed":
		// Under a schema every message is JSON, which is not for a person.
		if n.Item.Type == "agentMessage" && t.noteSpeech(n.Item.Text) && s.spec.Schema == nil {
			s.spec.Observe(agent.Activity{Detail: n.Item.Text})
		}
	case "error":
		if n.WillRetry {
			t.noteRetry(n.Error)
		}
	case "turn/completed":
		t.finish(n, s.explain)
	}
}

func (s *session) handleItemStart(t *turn, n notice) {
	switch n.Item.Type {
	case "commandExecution", "fileChange", "mcpToolCall":
		s.gate.noteItem(n.Item.ID, true)
		if !s.hookHeard.Load() {
			s.giveUp(t, child.StartFailure(title, errUnguarded.Error()))
		}
	}
}

func (s *session) handleHookEnd(t *turn, n notice) {
	switch hook := n.Hook; {
	case hook.Source == ownSource && hook.Status == "failed":
		// Codex goes on without the hook of a model call, which would then be neither counted nor charged.
		s.giveUp(t, failure(agent.Ended, "Codex could not run Leopold's %s hook", hook.Event))
	case hook.Source != ownSource && hook.Status == "blocked" && preToolUse.is(hook.Event):
		s.gate.noteDenial(itemID(hook.ID[strings.LastIndex(hook.ID, ":")+1:]), byPersonsSettings())
	}
}

// giveUp ends a process that is out of Leopold's control.
func (s *session) giveUp(t *turn, why *agent.Failure) {
	t.life.Abort(why)
	s.Callbacks.Go(s.link.Stop)
}

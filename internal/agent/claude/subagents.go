package claude

import (
	"sync"

	"leopold/internal/agent"
)

// What the session's own model is told of its subagents.
const (
	subagentsSpent = "Subagents have used all the model calls that they get for this item, so no more can start. " +
		"Do the rest yourself."
	subagentsStopped = "Leopold stopped a subagent before it had finished, so its work and its report are incomplete."
)

// Subagents puts each model call of a turn's subagents to Message.AllowSubagentCall. It is safe for concurrent use.
//
// A hook comes before most calls. Claude Code makes a few with no hook, as after a reply that was too long,
// and those are counted once their reply shows.
type subagents struct {
	allow func() bool

	mu sync.Mutex
	// allowed counts the calls that were allowed and whose replies have yet to show.
	allowed int
	// replies has the id of each reply, which comes as several frames.
	replies map[string]bool
	// stopped is set until the session's own model has been told.
	stopped bool
}

func newSubagents(allow func() bool) *subagents {
	if allow == nil {
		allow = func() bool { return true }
	}
	return &subagents{allow: allow, replies: map[string]bool{}}
}

func (s *subagents) mayCall() bool {
	s.mu.Lock()
	defer s.mu.Unlock()

	if !s.allow() {
		return false
	}
	s.allowed++
	return true
}

// denyStart returns why a subagent may not start, or nil.
func (s *subagents) denyStart() *agent.Denial {
	if s.mayCall() {
		return nil
	}
	return &agent.Denial{Rule: agent.SubagentLimit, Reason: subagentsSpent}
}

func (s *subagents) noteReply(id string) {
	s.mu.Lock()
	defer s.mu.Unlock()

	switch {
	case s.replies[id]:
	case s.allowed > 0:
		s.allowed--
	default:
		s.allow()
	}
	s.replies[id] = true
}

func (s *subagents) noteStop() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.stopped = true
}

// news returns what the session's own model has yet to be told. Claude Code would show it a subagent that completed.
func (s *subagents) news() string {
	s.mu.Lock()
	defer s.mu.Unlock()

	if !s.stopped {
		return ""
	}
	s.stopped = false
	return subagentsStopped
}

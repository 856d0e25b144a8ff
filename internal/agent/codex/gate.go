package codex

import (
	"cmp"
	"slices"
	"sync"

	"leopold/internal/agent"
)

// A gate puts Spec.Guard before every tool call, and follows each call that it allows to its end.
//
// The PreToolUse hook sees each call, whatever the person's rules allow. Codex's requests for approval are no guard,
// since a rule skips them, but they show a command as it will run, after the person's own hooks have rewritten it.
type gate struct {
	spec agent.Spec

	mu sync.Mutex
	// calls holds the turn's tool calls, for the later frames that name them only by their ids.
	calls map[itemID]agent.Activity
	// running holds the calls that Codex has begun and not completed. A command may outlive its turn.
	running map[itemID]bool
	tracked []trackedCall
}

// A trackedCall is one of whose end Spec.Track has yet to hear.
type trackedCall struct {
	id itemID
	// subagent is empty for a call of the session's own.
	subagent threadID
	ended    func()
}

func newGate(spec agent.Spec) *gate {
	return &gate{spec: spec, calls: map[itemID]agent.Activity{}, running: map[itemID]bool{}}
}

// judge puts the call in a hook's input to the guard, and reports it as an activity.
func (g *gate) judge(in hookInput) *agent.Denial {
	call := classify(in.Tool, in.ToolInput, cmp.Or(in.Dir, g.spec.Dir))
	activity := agent.Activity{Tool: call.Tool, Detail: describe(call, g.spec.Dir), Denial: g.spec.Guard.Ask(call)}

	g.mu.Lock()
	g.calls[in.Item] = activity
	g.mu.Unlock()
	g.spec.Observe(activity)

	if activity.Denial == nil && g.spec.Track != nil {
		ended := g.spec.Track(call)

		g.mu.Lock()
		defer g.mu.Unlock()
		g.tracked = append(g.tracked, trackedCall{id: in.Item, subagent: in.Subagent, ended: ended})
	}
	return activity.Denial
}

// permit answers where Codex would ask a person, or returns nil. Nobody is there, so what only its own caution
// asks about is the guard's to decide, and what the person asked to approve is denied.
func (g *gate) permit(method string, q question) *answer {
	switch method {
	case "item/commandExecution/requestApproval", "item/fileChange/requestApproval":
		if denial := g.approve(q); denial != nil {
			g.noteDenial(q.Item, denial)
			return &answer{Decision: "decline"}
		}
		return &answer{Decision: "accept"}
	case "mcpServer/elicitation/request":
		// Codex asks in this way about a tool call that the hook has judged. A server's own questions are for a person.
		if q.Meta.ApprovalKind == "mcp_tool_call" {
			return &answer{Action: "accept", Content: &none{}}
		}
		return &answer{Action: "decline"}
	default:
		return nil
	}
}

func (g *gate) approve(q question) *agent.Denial {
	switch {
	case g.spec.Access != agent.Work:
		// A request to leave the sandbox looks just like Codex's own caution about `rm -f`.
		return &agent.Denial{Rule: agent.MayLeaveSandbox, Reason: "An approval could let this out of Codex's sandbox."}
	case q.Reason != "":
		return byPersonsSettings() // Codex gives a reason for one of the person's rules.
	case q.Command == "":
		return nil // It is a patch, which the hook has judged.
	default:
		return g.spec.Guard.Ask(agent.ToolCall{
			Tool:    shellTool,
			Dir:     cmp.Or(q.Dir, g.spec.Dir),
			Actions: []agent.Action{agent.Run{Command: q.Command}},
		})
	}
}

func byPersonsSettings() *agent.Denial {
	return &agent.Denial{
		Rule:   agent.PersonsSettings,
		Reason: "The person's Codex settings deny this, or ask for an approval that nobody is here to give.",
	}
}

// noteDenial reports the denial of a call that the hook had allowed.
func (g *gate) noteDenial(id itemID, denial *agent.Denial) {
	g.mu.Lock()
	activity, seen := g.calls[id]
	delete(g.calls, id)
	g.mu.Unlock()

	if seen && activity.Denial == nil {
		activity.Denial = denial
		g.spec.Observe(activity)
	}
}

func (g *gate) noteItem(id itemID, running bool) {
	g.mu.Lock()
	defer g.mu.Unlock()

	if running {
		g.running[id] = true
	} else {
		delete(g.running, id)
	}
}

func (g *gate) commandRuns() bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	return len(g.running) > 0
}

// endCalls ends the calls of the session itself, or of one subagent, before its next model call.
// A slow command returns to the model while it still runs, and is left for a later one.
func (g *gate) endCalls(subagent threadID) {
	g.end(func(call trackedCall) bool { return call.subagent == subagent && !g.running[call.id] })
}

// endAllCalls ends what a turn has left open.
func (g *gate) endAllCalls() {
	g.end(func(trackedCall) bool { return true })

	g.mu.Lock()
	defer g.mu.Unlock()
	clear(g.calls)
}

func (g *gate) end(isOver func(trackedCall) bool) {
	var over []trackedCall
	g.mu.Lock()
	g.tracked = slices.DeleteFunc(g.tracked, func(call trackedCall) bool {
		if isOver(call) {
			over = append(over, call)
			return true
		}
		return false
	})
	g.mu.Unlock()

	for _, call := range over {
		call.ended()
	}
}

package claude

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"leopold/internal/agent"
)

const (
	shellTool = "Bash"
	// ownRules is the source of the permission rules that Leopold sets.
	ownRules = "flagSettings"
	// ownAsk tells the guard's request for a second look from that of one of the person's hooks.
	ownAsk = "Leopold checks the command as it will run."

	deniedByRule = "The person's Claude Code settings deny this."
)

var errNeedsPerson = errors.New("the person's Claude Code settings ask for their approval of this, and nobody is here to give it; " +
	"do without it, or say in your status what you need")

// A gate puts Spec.Guard before every tool call.
//
// The PreToolUse hook sees each call, whatever the person's settings allow, but sees it as the model wrote it.
// One of the person's own hooks may then rewrite it, so every command is also sent to can_use_tool, which sees what will run.
type gate struct {
	guard   func(agent.ToolCall) error
	observe func(agent.Activity)
	home    string

	mu sync.Mutex
	// asksByHook says how commands are sent to can_use_tool; see arm.
	asksByHook bool
	// calls holds the turn's tool calls by their ids.
	calls map[string]sighting
}

type sighting struct {
	dir, detail string
	denied      bool
}

func newGate(spec agent.Spec) *gate {
	return &gate{guard: spec.Guard, observe: spec.Observe, home: spec.Dir, calls: map[string]sighting{}}
}

// arm chooses how to send commands to can_use_tool. An ask rule for the whole shell is best, but in a compound
// command it would hide the person's own ask rules. If they have any, the hook asks instead, at the price that
// a hook of theirs cannot both rewrite a command and allow it: the command runs as the guard saw it.
func (g *gate) arm(ctx context.Context, l *link) error {
	type rule struct {
		Behavior string `json:"behavior"`
		Rule     string `json:"rule"`
	}
	list, err := call[struct {
		State struct {
			Rules []rule `json:"rules"`
		} `json:"state"`
	}](ctx, l, request{Subtype: "list_permission_rules"})
	if err != nil {
		return err
	}
	if slices.ContainsFunc(list.State.Rules, func(r rule) bool { return r.Behavior == "ask" && strings.HasPrefix(r.Rule, shellTool) }) {
		g.mu.Lock()
		defer g.mu.Unlock()
		g.asksByHook = true
		return nil
	}
	_, err = call[struct{}](ctx, l, request{Subtype: "apply_flag_settings", Settings: &settings{Permissions: permissions{Ask: []string{shellTool}}}})
	return err
}

func (g *gate) beforeTool(in hookInput) answer {
	if in.Tool == "StructuredOutput" {
		return answer{} // It is the reply, not an action.
	}
	if err := g.admit(in); err != nil {
		return answer{Verdict: &toolVerdict{Event: preToolUse, Decision: "deny", Reason: err.Error()}}
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.asksByHook && in.Tool == shellTool {
		return answer{Verdict: &toolVerdict{Event: preToolUse, Decision: "ask", Reason: ownAsk}}
	}
	return answer{}
}

func (g *gate) beforeSkillShell(in hookInput) answer {
	if err := g.admit(in); err != nil {
		return answer{Decision: "block", Reason: err.Error()}
	}
	return answer{}
}

func (g *gate) admit(in hookInput) error {
	err := g.ask(agent.ToolCall{Tool: in.Tool, Input: in.ToolInput, Dir: cmp.Or(in.Dir, g.home)})
	activity := agent.Activity{Tool: in.Tool, Detail: describe(in.ToolInput)}
	if err != nil {
		activity.Denied = err.Error()
	}
	g.mu.Lock()
	g.calls[in.ToolUseID] = sighting{dir: in.Dir, detail: activity.Detail, denied: err != nil}
	g.mu.Unlock()
	g.observe(activity)
	return err
}

// permit answers can_use_tool, where Claude Code would ask a person. Nobody is there, so what only its
// own caution asks about is the guard's to decide, and what the person asked to approve is denied.
func (g *gate) permit(q question) answer {
	g.mu.Lock()
	dir, asksByHook := cmp.Or(g.calls[q.ToolUseID].dir, g.home), g.asksByHook
	g.mu.Unlock()
	err := errNeedsPerson
	if !q.isPersons(asksByHook) {
		err = g.ask(agent.ToolCall{Tool: q.Tool, Input: q.Input, Dir: dir})
	}
	if err != nil {
		g.noteDenial(q.ToolUseID, q.Tool, q.Input, err.Error())
		return answer{Behavior: "deny", Message: err.Error()}
	}
	return answer{Behavior: "allow"}
}

// isPersons reports whether one of the person's own rules or hooks is behind the question.
func (q question) isPersons(asksByHook bool) bool {
	return q.ReasonType == "rule" && q.RuleSource != ownRules ||
		q.MatchedRule.Source != "" && q.MatchedRule.Source != ownRules ||
		q.ReasonType == "hook" && q.Reason != ownAsk ||
		q.HookAsked && q.HookAskReason != ownAsk ||
		// Only a part that a rule asks about outranks the hook's own question.
		q.ReasonType == "subcommandResults" && asksByHook
}

func (g *gate) ask(call agent.ToolCall) (err error) {
	defer func() {
		if fault := recover(); fault != nil {
			err = fmt.Errorf("the guard failed, so the call is denied: %v", fault)
		}
	}()
	if g.guard == nil {
		return nil
	}
	return g.guard(call)
}

// noteRefusal observes a call that Claude Code says was denied, which is news if it denied the call by itself.
func (g *gate) noteRefusal(id, tool string, input json.RawMessage) {
	g.noteDenial(id, tool, input, deniedByRule)
}

func (g *gate) noteDenial(id, tool string, input json.RawMessage, reason string) {
	g.mu.Lock()
	seen := g.calls[id]
	g.calls[id] = sighting{denied: true}
	g.mu.Unlock()
	if !seen.denied {
		g.observe(agent.Activity{Tool: tool, Detail: cmp.Or(describe(input), seen.detail), Denied: reason})
	}
}

func (g *gate) forget() {
	g.mu.Lock()
	defer g.mu.Unlock()
	clear(g.calls)
}

// describe picks from a tool's input what a person would want to see.
func describe(input json.RawMessage) string {
	in := decode[struct {
		Command, Pattern, URL, Query, Skill, Description, Path string

		File     string `json:"file_path"`
		Notebook string `json:"notebook_path"`
	}](input)
	return cmp.Or(in.Command, in.File, in.Notebook, in.Pattern, in.URL, in.Query, in.Skill, in.Description, in.Path)
}

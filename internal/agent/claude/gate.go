package claude

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"leopold/internal/agent"
)

const (
	shellTool = "Bash"
	// ownRules is the source of the permission rules that Leopold sets.
	ownRules = "flagSettings"
	// ownAsk tells the guard's request for a second look from that of one of the person's hooks.
	ownAsk = "Leopold checks the command as it will run."

	deniedByRule = "The person's Claude Code settings deny this."
	needsPerson  = "The person's Claude Code settings ask for their approval of this, and nobody is here to give it. " +
		"Do without it, or say in your status what you need."
)

// A gate puts Spec.Guard before every tool call.
//
// The PreToolUse hook sees each call, whatever the person's settings allow, but sees it as the model wrote it.
// One of the person's own hooks may then rewrite it, so every command is also sent to can_use_tool, which sees what will run.
type gate struct {
	guard     func(agent.ToolCall) error
	observe   func(agent.Activity)
	home      string
	link      *link
	sandboxed bool

	// asksByHook is set where the hook, and not a rule, sends commands to can_use_tool. That is second best:
	// a hook of the person's can then no longer both rewrite a command and allow it, and it runs as written.
	asksByHook atomic.Bool

	mu sync.Mutex
	// calls holds the turn's tool calls by their ids.
	calls map[string]sighting
}

type sighting struct {
	dir, detail string
	denied      bool
}

func newGate(spec agent.Spec, l *link) *gate {
	return &gate{guard: spec.Guard, observe: spec.Observe, home: spec.Dir, link: l, sandboxed: spec.Sandbox != nil, calls: map[string]sighting{}}
}

// arm sets an ask rule for the whole shell, which sends every command to can_use_tool. In a compound
// command that would hide the person's own ask rules, so if they have any the hook asks instead.
func (g *gate) arm(ctx context.Context) error {
	type rule struct {
		Behavior string `json:"behavior"`
		Rule     string `json:"rule"`
	}
	list, err := call[struct {
		State struct {
			Rules []rule `json:"rules"`
		} `json:"state"`
	}](ctx, g.link, request{Subtype: "list_permission_rules"})
	if err != nil {
		return err
	}
	if slices.ContainsFunc(list.State.Rules, func(r rule) bool { return r.Behavior == "ask" && strings.HasPrefix(r.Rule, shellTool) }) {
		g.asksByHook.Store(true)
		return nil
	}
	return g.setAskRules(ctx, []string{shellTool})
}

func (g *gate) setAskRules(ctx context.Context, rules []string) error {
	_, err := call[struct{}](ctx, g.link, request{Subtype: "apply_flag_settings", Settings: &settings{Permissions: &permissions{Ask: rules}}})
	return err
}

func (g *gate) beforeTool(in hookInput) (answer, error) {
	if in.Tool == "StructuredOutput" {
		return answer{}, nil // It is the reply, not an action.
	}
	switch denial := g.admit(in); {
	case denial != "":
		return answer{Verdict: &toolVerdict{Event: preToolUse, Decision: "deny", Reason: denial}}, nil
	case in.Tool == shellTool && g.asksByHook.Load():
		return answer{Verdict: &toolVerdict{Event: preToolUse, Decision: "ask", Reason: ownAsk}}, nil
	case in.Tool == "Skill" && !g.asksByHook.Swap(true):
		// The commands in a skill's text cannot be asked about, so under the ask rule they would all fail.
		return answer{}, g.setAskRules(context.Background(), []string{})
	default:
		return answer{}, nil
	}
}

func (g *gate) beforeSkillShell(in hookInput) answer {
	if denial := g.admit(in); denial != "" {
		return answer{Decision: "block", Reason: denial}
	}
	return answer{}
}

func (g *gate) admit(in hookInput) (denial string) {
	activity := agent.Activity{Tool: in.Tool, Detail: g.describe(in.ToolInput)}
	activity.Denied = g.ask(agent.ToolCall{Tool: in.Tool, Input: in.ToolInput, Dir: cmp.Or(in.Dir, g.home)})
	g.mu.Lock()
	g.calls[in.ToolUseID] = sighting{dir: in.Dir, detail: activity.Detail, denied: activity.Denied != ""}
	g.mu.Unlock()
	g.observe(activity)
	return activity.Denied
}

// permit answers can_use_tool, where Claude Code would ask a person. Nobody is there, so what only its
// own caution asks about is the guard's to decide, and what the person asked to approve is denied.
func (g *gate) permit(q question) answer {
	g.mu.Lock()
	dir := cmp.Or(g.calls[q.ToolUseID].dir, g.home)
	g.mu.Unlock()
	denial := needsPerson
	if !q.isPersons(g.asksByHook.Load()) {
		denial = g.ask(agent.ToolCall{Tool: q.Tool, Input: q.Input, Dir: dir})
	}
	if denial != "" {
		g.noteDenial(q.ToolUseID, q.Tool, q.Input, denial)
		return answer{Behavior: "deny", Message: denial}
	}
	if g.sandboxed && q.Tool == shellTool {
		return answer{Behavior: "allow", Input: keepSandboxed(q.Input)}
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

// ask returns the guard's reason for denying the call, or nothing.
func (g *gate) ask(call agent.ToolCall) (denial string) {
	defer func() {
		if fault := recover(); fault != nil {
			denial = fmt.Sprintf("The guard failed, so the call is denied: %v", fault)
		}
	}()
	if g.guard == nil {
		return ""
	}
	if err := g.guard(call); err != nil {
		return cmp.Or(err.Error(), "Denied.")
	}
	return ""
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
		g.observe(agent.Activity{Tool: tool, Detail: cmp.Or(g.describe(input), seen.detail), Denied: reason})
	}
}

func (g *gate) forget() {
	g.mu.Lock()
	defer g.mu.Unlock()
	clear(g.calls)
}

// describe picks from a tool's input what a person would want to see.
func (g *gate) describe(input json.RawMessage) string {
	in := decode[struct {
		Command, Pattern, URL, Query, Skill, Description, Path string

		File     string `json:"file_path"`
		Notebook string `json:"notebook_path"`
	}](input)
	file := strings.TrimPrefix(cmp.Or(in.File, in.Notebook), g.home+"/")
	return cmp.Or(in.Command, file, in.Pattern, in.URL, in.Query, in.Skill, in.Description, in.Path)
}

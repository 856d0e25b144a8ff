package claude

import (
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"leopold/internal/agent"
)

const (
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
// One of the person's own hooks may then rewrite it, so every command is also sent to can_use_tool,
// which sees what will run.
type gate struct {
	guard   agent.Guard
	observe func(agent.Activity)
	track   func(agent.ToolCall) (ended func())
	// dir is where the session started.
	dir  string
	link *link

	// asksByHook is set where the hook, and not a rule, sends commands to can_use_tool. That is second best:
	// a hook of the person's can then no longer both rewrite a command and allow it, and it runs as written.
	asksByHook atomic.Bool

	mu sync.Mutex
	// calls holds the turn's tool calls by their ids.
	calls map[string]seenCall
	// running has what ends each tracked call, by the id of the subagent that made it. The session's own id is "".
	running map[string][]func()
}

// A seenCall is what the gate remembers of a tool call, for the later frames that name it only by its id.
type seenCall struct {
	dir    string
	detail string
	denied bool
}

func newGate(spec agent.Spec, l *link) *gate {
	return &gate{
		guard:   spec.Guard,
		observe: spec.Observe,
		track:   spec.Track,
		dir:     spec.Dir,
		link:    l,
		calls:   map[string]seenCall{},
		running: map[string][]func(){},
	}
}

// routeCommands sets an ask rule for the whole shell, which sends every command to can_use_tool. In a compound
// command that would hide the person's own ask rules, so if they have any the hook asks instead.
func (g *gate) routeCommands(ctx context.Context) error {
	list, err := call[ruleList](ctx, g.link, request{Subtype: "list_permission_rules"})
	if err != nil {
		return err
	}

	asksAboutShell := func(r permissionRule) bool { return r.Behavior == "ask" && strings.HasPrefix(r.Rule, shellTool) }
	if slices.ContainsFunc(list.State.Rules, asksAboutShell) {
		g.asksByHook.Store(true)
		return nil
	}
	return g.setAskRules(ctx, []string{shellTool})
}

func (g *gate) setAskRules(ctx context.Context, rules []string) error {
	return applySettings(ctx, g.link, settings{Permissions: &permissions{Ask: rules}})
}

// beforeTool answers the PreToolUse hook.
func (g *gate) beforeTool(in hookInput) (answer, error) {
	if in.Tool == replyTool {
		return answer{}, nil // It is the reply, not an action.
	}

	switch denial := g.judge(in); {
	case denial != nil:
		return verdict("deny", denial.Reason), nil //nolint:nilerr // A denial is the answer, not a failure to give one.
	case in.Tool == shellTool && g.asksByHook.Load():
		return verdict("ask", ownAsk), nil
	case in.Tool == skillTool && !g.asksByHook.Swap(true):
		// The commands in a skill's text cannot be asked about, so under the ask rule they would all fail.
		return answer{}, g.setAskRules(context.Background(), []string{})
	default:
		return answer{}, nil
	}
}

func verdict(decision, reason string) answer {
	return answer{Output: &hookOutput{Event: preToolUse, Decision: decision, Reason: reason}}
}

// beforeSkillShell answers the hook for a command in a skill's text.
func (g *gate) beforeSkillShell(in hookInput) answer {
	if denial := g.judge(in); denial != nil {
		return answer{Decision: "block", Reason: denial.Reason}
	}
	return answer{}
}

// judge puts the call in a hook's input to the guard, and reports it as an activity.
func (g *gate) judge(in hookInput) *agent.Denial {
	call := Classify(in.Tool, in.ToolInput, cmp.Or(in.Dir, g.dir))
	denial := g.guard.Ask(call)
	detail := describe(in.ToolInput, g.dir)

	g.mu.Lock()
	g.calls[in.ToolUseID] = seenCall{dir: in.Dir, detail: detail, denied: denial != nil}
	g.mu.Unlock()

	g.observe(agent.Activity{Tool: in.Tool, Detail: detail, Denial: denial})
	if denial == nil && g.track != nil {
		ended := g.track(call)

		g.mu.Lock()
		defer g.mu.Unlock()
		g.running[in.AgentID] = append(g.running[in.AgentID], ended)
	}
	return denial
}

// endBatch ends the calls of the session itself, or of one subagent. Waiting for the whole batch
// also covers what the person's own hooks do after a tool, such as formatting the file that it wrote.
func (g *gate) endBatch(agentID string) {
	g.mu.Lock()
	batch := g.running[agentID]
	delete(g.running, agentID)
	g.mu.Unlock()

	for _, ended := range batch {
		ended()
	}
}

// endAllBatches ends the calls that a turn has left open, because it was cut short.
func (g *gate) endAllBatches() {
	g.mu.Lock()
	agentIDs := slices.Collect(maps.Keys(g.running))
	g.mu.Unlock()

	for _, id := range agentIDs {
		g.endBatch(id)
	}
}

// permit answers can_use_tool, where Claude Code would ask a person. Nobody is there, so what only its
// own caution asks about is the guard's to decide, and what the person asked to approve is denied.
func (g *gate) permit(q question) answer {
	g.mu.Lock()
	dir := cmp.Or(g.calls[q.ToolUseID].dir, g.dir)
	g.mu.Unlock()

	denial := &agent.Denial{Rule: agent.PersonsSettings, Reason: needsPerson}
	if !q.isPersons(g.asksByHook.Load()) {
		denial = g.guard.Ask(Classify(q.Tool, q.Input, dir))
	}

	if denial != nil {
		g.noteDenial(q.ToolUseID, q.Tool, q.Input, denial)
		return answer{Behavior: "deny", Message: denial.Reason}
	}
	return answer{Behavior: "allow"}
}

// isPersons reports whether one of the person's own rules or hooks is behind the question.
func (q question) isPersons(asksByHook bool) bool {
	// Leopold's only rule is for the shell, and is in force unless the hook asks.
	isOwnRule := q.RuleSource == ownRules || q.RuleSource == "" && q.Tool == shellTool && !asksByHook
	hookAsked := q.HookAsked || q.HookAskReason != ""

	return q.ReasonType == "rule" && !isOwnRule ||
		q.MatchedRule.Source != "" && q.MatchedRule.Source != ownRules ||
		q.ReasonType == "hook" && q.Reason != ownAsk ||
		hookAsked && q.HookAskReason != ownAsk ||
		// Only a part that a rule asks about outranks the hook's own question.
		q.ReasonType == "subcommandResults" && asksByHook
}

// noteClaudesDenial takes Claude Code's word that a call was denied. Unless the gate did it, the person's settings did.
func (g *gate) noteClaudesDenial(id, tool string, input json.RawMessage) {
	g.noteDenial(id, tool, input, &agent.Denial{Rule: agent.PersonsSettings, Reason: deniedByRule})
}

// noteDenial reports a denial as an activity, once for each call.
func (g *gate) noteDenial(id, tool string, input json.RawMessage, denial *agent.Denial) {
	g.mu.Lock()
	seen := g.calls[id]
	g.calls[id] = seenCall{denied: true}
	g.mu.Unlock()

	if !seen.denied {
		g.observe(agent.Activity{Tool: tool, Detail: cmp.Or(describe(input, g.dir), seen.detail), Denial: denial})
	}
}

func (g *gate) forgetCalls() {
	g.mu.Lock()
	defer g.mu.Unlock()
	clear(g.calls)
}

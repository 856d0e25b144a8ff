package codex

import (
	_ "embed"
	"maps"
	"slices"
	"strings"

	"leopold/internal/agent"
)

// What a model must know of its tools, beyond its role's instructions.
var (
	//go:embed prompts/work.md
	workNote string
	//go:embed prompts/read-only.md
	readOnlyNote string
)

// threadFor returns how to start or resume the thread of a session. Codex forgets Config, and with it
// the trust in Leopold's hooks, so a resumed thread needs all of it again.
func (p *program) threadFor(spec agent.Spec, found setup) threadParams {
	thread := threadParams{
		Resume:            threadID(spec.Resume),
		ExcludeTurns:      spec.Resume != "",
		Ephemeral:         spec.Resume == "" && spec.Named == nil,
		Model:             spec.Model,
		ApprovalPolicy:    approvalPolicy(spec, found),
		ApprovalsReviewer: "user",
		Config:            fixedConfig(),
	}
	thread.Config["hooks.state"] = hookStates(spec, found)
	maps.Copy(thread.Config, commandEnv(spec, found.settings, p.Env))

	if spec.Access == agent.Work {
		// These replace the person's own, which therefore come along.
		thread.DeveloperInstructions = paragraphs(found.Instructions, spec.Instructions, workNote)
		thread.Sandbox = "danger-full-access"
		// Codex starts a subagent only when it is asked to, and their tools are a fifth of every request.
		if found.Subagents == nil {
			thread.Config["agents.enabled"] = false
		}
	} else {
		thread.BaseInstructions = leanInstructions(spec)
		maps.Copy(thread.Config, leanConfig(spec, found.settings))
		maps.Copy(thread.Config, readOnlyConfig(spec.Access))
	}
	return thread
}

// fixedConfig returns what every session has, whatever the person's settings say.
func fixedConfig() config {
	return config{
		// What is typed into a terminal reaches no hook.
		"features.unified_exec_tty": false,
		// A login shell would take the lock's shims off PATH.
		"allow_login_shell":       false,
		"features.shell_snapshot": false,
		// A turn is over when it ends, and nothing starts another.
		"features.goals": false,
		// The caller waits out a lost network.
		"features.unbounded_connection_retries": false,
		// Memory would carry one worker's context to the next.
		"features.memories": false,

		// These are for a person at a terminal, and would be sent with every request.
		"personality":                                   "none",
		"include_permissions_instructions":              false,
		"tools.experimental_request_user_input.enabled": false,
		"features.tool_suggest":                         false,
		"features.image_generation":                     false,
		"features.sleep_tool":                           false,
		"skills.bundled.enabled":                        false,
	}
}

// leanConfig leaves out the person's set-up, and all tools but the shell. Codex has no other way to read a file.
func leanConfig(spec agent.Spec, theirs settings) config {
	servers := config{}
	for name := range theirs.MCPServers {
		servers[name] = config{"enabled": false}
	}

	return config{
		"mcp_servers":                 servers,
		"notify":                      []string{},
		"project_doc_max_bytes":       0,
		"skills.include_instructions": false,
		"include_environment_context": false,
		"agents.enabled":              false,
		"web_search":                  "disabled",
		"features.apps":               false,
		"features.plugins":            false,
		"features.view_image":         false,
		"features.shell_tool":         spec.Access == agent.ReadOnly,
	}
}

func leanInstructions(spec agent.Spec) string {
	if spec.Access == agent.ReadOnly {
		return paragraphs(spec.Instructions, readOnlyNote)
	}
	return spec.Instructions
}

func paragraphs(parts ...string) string { return strings.TrimSpace(strings.Join(parts, "\n\n")) }

// hookStates trusts Leopold's hooks, which Codex would otherwise skip in silence.
func hookStates(spec agent.Spec, found setup) config {
	states := config{}
	for _, hook := range found.own {
		states[hook.Key] = config{"enabled": true, "trusted_hash": hook.Hash}
	}
	if spec.Access != agent.Work {
		for _, hook := range found.others {
			states[hook.Key] = config{"enabled": false}
		}
	}
	return states
}

// approvalPolicy has Codex ask about every command where one of the person's hooks may rewrite it,
// since Leopold's hook sees only what the model wrote. In its own sandbox nothing can be approved,
// so there it must not ask. Under "never", Codex itself would refuse `rm -rf build`.
func approvalPolicy(spec agent.Spec, found setup) string {
	mayRewrite := func(hook listedHook) bool { return hook.Enabled && preToolUse.is(hook.Event) }
	if spec.Access == agent.Work && slices.ContainsFunc(found.others, mayRewrite) {
		return "untrusted"
	}
	return "on-request"
}

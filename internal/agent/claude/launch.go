package claude

import (
	"context"
	"encoding/json"

	"leopold/internal/agent"
	"leopold/internal/proc"
)

// settings are passed with --settings, where they outrank the person's own.
type settings struct {
	Env            map[string]string `json:"env,omitempty"`
	Permissions    *permissions      `json:"permissions,omitempty"`
	SkillOverrides map[string]string `json:"skillOverrides,omitempty"`
	Sandbox        *ownSandbox       `json:"sandbox,omitempty"`
	OutputStyle    string            `json:"outputStyle,omitempty"`
}

// applySettings changes the settings of a running session.
func applySettings(ctx context.Context, l *link, changes settings) error {
	_, err := call[struct{}](ctx, l, request{Subtype: "apply_flag_settings", Settings: &changes})
	return err
}

type permissions struct {
	Ask []string `json:"ask"`
}

// command returns the process for a session, less its pipes.
func (p *program) command(spec agent.Spec, id agent.SessionID) proc.Command {
	own := settings{
		Env: p.fixedEnv(spec),
		// This is the one bundled skill that CLAUDE_CODE_DISABLE_BUNDLED_SKILLS leaves on.
		SkillOverrides: map[string]string{"plugin-authoring": "off"},
	}
	if spec.Sandbox != nil {
		own.Sandbox = &ownSandbox{Enabled: false}
	}
	if spec.Access != agent.Work {
		own.OutputStyle = "default" // Safe mode leaves the person's own in force.
	}
	encoded, _ := json.Marshal(own) // Strings, and lists and maps of them, always encode.

	args := []string{
		"--input-format=stream-json", "--output-format=stream-json", "--verbose",
		// These frames show that a slow turn has not stalled.
		"--include-partial-messages", "--include-hook-events",
		// Naming the mode overrides the person's default, which may be to bypass permissions.
		"--permission-mode=default", "--permission-prompt-tool=stdio",
		"--tools=" + offeredTools(spec.Access), "--settings=" + string(encoded),
	}
	args = append(args, specArgs(spec, id)...)

	return proc.Command{Name: p.path, Args: args, Dir: spec.Dir, Env: p.environment(spec), Mark: spec.Mark}
}

func specArgs(spec agent.Spec, id agent.SessionID) []string {
	var args []string
	if spec.Access != agent.Work {
		// Unlike leaving out the settings files, this keeps the person's provider, model and deny rules.
		args = append(args, "--safe-mode", "--strict-mcp-config", "--disable-slash-commands")
	}
	if spec.Model != "" {
		args = append(args, "--model="+spec.Model)
	}
	if spec.Effort != "" {
		args = append(args, "--effort="+string(spec.Effort))
	}

	switch {
	case spec.Resume != "":
		return append(args, "--resume="+string(spec.Resume))
	case spec.Named != nil:
		return append(args, "--session-id="+string(id))
	default:
		return append(args, "--no-session-persistence")
	}
}

// sessionTitle names Leopold's sessions in Claude Code's list, and saves the model call that would name them.
const sessionTitle = "Leopold"

func initialize(spec agent.Spec) request {
	r := request{
		Subtype: "initialize",
		Title:   sessionTitle,
		Schema:  spec.Schema,
		Hooks:   map[hookEvent][]hookMatcher{sessionStart: {compactionHooks()}},
		// Otherwise a subagent's call shows only if it uses a tool.
		ForwardSubagentText: true,
	}
	for _, event := range []hookEvent{preToolUse, preSkillShell, postToolBatch, subagentStart, stop} {
		// Without onFailure, a hook that cannot be answered lets the call through.
		r.Hooks[event] = []hookMatcher{{CallbackIDs: []string{string(event)}, OnFailure: "block"}}
	}

	if spec.Access == agent.Work {
		// The directory moves to the first message, so that the system prompt caches across lanes.
		r.ExcludeDynamicSections = true
		r.AppendSystemPrompt = spec.Instructions
	} else {
		r.SystemPrompt = []string{spec.Instructions}
	}
	return r
}

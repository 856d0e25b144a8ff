package claude

import (
	"context"
	"maps"
	"slices"
	"strings"

	"leopold/internal/agent"
	"leopold/internal/agent/child"
)

// longCommands lets a worker ask for two hours, as a slow command cannot move to the background.
// The person's own value wins.
const longCommands = "BASH_MAX_TIMEOUT_MS=7200000"

// fixedEnv returns the variables that a session has whatever the environment and the person's settings say.
func (p *program) fixedEnv(spec agent.Spec) map[string]string {
	env := map[string]string{
		// With this on, Claude Code accepts the guard's hook and never calls it.
		"CLAUDE_CODE_SIMPLE": "0",
		// Memory would carry one worker's context to the next.
		"CLAUDE_CODE_DISABLE_AUTO_MEMORY": "1",
		// A turn is over when it ends, and nothing starts another.
		"CLAUDE_CODE_DISABLE_BACKGROUND_TASKS": "1",
		// Enough to renew a token or ride out a blip. The caller waits out anything longer.
		"CLAUDE_CODE_MAX_RETRIES":    "2",
		"CLAUDE_CODE_RETRY_WATCHDOG": "0",
		// Advice on committing, and skills for people at a terminal, would be sent with every request.
		"CLAUDE_CODE_DISABLE_GIT_INSTRUCTIONS": "1",
		"CLAUDE_CODE_DISABLE_BUNDLED_SKILLS":   "1",
	}

	if spec.Access != agent.Work {
		env["ENABLE_TOOL_SEARCH"] = "false" // There is nothing to search for.
	}
	if spec.Effort != "" {
		env["CLAUDE_CODE_EFFORT_LEVEL"] = "" // It would outrank the flag.
	}
	if spec.Sandbox != nil {
		maps.Copy(env, p.sandboxEnv(*spec.Sandbox))
	}
	return env
}

func (p *program) environment(spec agent.Spec) []string {
	env := slices.Concat([]string{longCommands}, p.env, spec.Env)
	// These are in the settings too, but some are read before the settings are.
	for name, value := range p.fixedEnv(spec) {
		env = append(env, name+"="+value)
	}
	return env
}

// restoreEnv puts back what the "env" of the person's settings has overridden of Spec.Env, which the lock needs.
func (s *session) restoreEnv(ctx context.Context, p *program, merged mergedSettings) error {
	restored := map[string]string{}
	for _, entry := range s.spec.Env {
		name, value, _ := strings.Cut(entry, "=")
		if theirs, overridden := merged.Effective.Env[name]; overridden {
			if path := decode[string](theirs); path != "" && name == "PATH" {
				value = child.BeforePersonsPath(value, child.Lookup(p.env, "PATH"), path)
			}
			restored[name] = value
		}
	}
	if len(restored) == 0 {
		return nil
	}

	maps.Copy(restored, p.fixedEnv(s.spec)) // The new "env" replaces the one given at the start.
	return applySettings(ctx, s.link, settings{Env: restored})
}

// Package codex is the adapter for Codex. It is the only package that knows Codex's tools and the JSON-RPC of
// `codex app-server`, whose types `codex app-server generate-json-schema` writes.
//
// Codex takes no callbacks, so its hooks run a command, which package relay brings back to the session.
package codex

import (
	"cmp"
	"os"
	"path/filepath"

	"leopold/internal/agent"
)

const (
	title           = "Codex"
	agentName       = "codex"
	programVariable = "LEOPOLD_CODEX"
	loginRemedy     = "log in with `codex login`"
)

// Adapter is the agent.Adapter for Codex.
type Adapter struct{}

// Profile implements agent.Adapter.
func (Adapter) Profile() agent.Profile {
	return agent.Profile{
		Name:            agentName,
		Title:           title,
		ProgramVariable: programVariable,
		LoginRemedy:     loginRemedy,
		Settings:        protectedSettings(),
		// Codex reads no instructions above a repository's top level, so a lane inherits none.
		LaneFiles: agent.LaneFiles{Personal: []string{"AGENTS.override.md", ".codex/config.toml"}},
	}
}

func protectedSettings() agent.Settings {
	paths := []string{"/etc/codex"}
	for _, name := range []string{"config.toml", "managed_config.toml", "hooks.json", "rules", "auth.json", ".env"} {
		paths = append(paths, filepath.Join(HomeDir(), name))
	}

	return agent.Settings{
		Paths:     paths,
		InProject: []string{".codex/config.toml", ".codex/hooks.json", ".codex/rules"},
		Commands: []string{
			"codex features enable|disable",
			"codex mcp add|remove|login|logout",
			"codex plugin add|remove",
			"codex plugin marketplace add|upgrade|remove",
			"codex logout",
		},
	}
}

// HomeDir returns the directory of Codex's settings, login, skills and transcripts.
func HomeDir() string {
	home, _ := os.UserHomeDir() // With no home, Codex does not start.
	return cmp.Or(os.Getenv("CODEX_HOME"), filepath.Join(home, ".codex"))
}

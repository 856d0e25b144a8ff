// Package claude is the adapter for Claude Code. It is the only package that knows Claude Code's tools
// and its stream-json protocol, whose types are published in the Agent SDK's sdk.d.ts.
package claude

import (
	"cmp"
	"os"
	"path/filepath"

	"leopold/internal/agent"
)

const (
	title           = "Claude Code"
	agentName       = "claude"
	programVariable = "LEOPOLD_CLAUDE"
	loginRemedy     = "log in with `claude auth login`"
)

// Adapter is the agent.Adapter for Claude Code.
type Adapter struct{}

// Profile implements agent.Adapter.
func (Adapter) Profile() agent.Profile {
	return agent.Profile{
		Name:            agentName,
		Title:           title,
		ProgramVariable: programVariable,
		ShellVariable:   "CLAUDE_CODE_SHELL",
		LoginRemedy:     loginRemedy,
		ReportsDollars:  true,
		Settings:        protectedSettings(),
		LaneFiles: agent.LaneFiles{
			Personal:  []string{"CLAUDE.local.md", ".claude/settings.local.json"},
			Inherited: []string{"CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md"},
			GatherIn:  "CLAUDE.md",
		},
	}
}

func protectedSettings() agent.Settings {
	config := ConfigDir()
	return agent.Settings{
		Paths: []string{
			filepath.Join(os.Getenv("HOME"), ".claude.json"),
			filepath.Join(config, ".claude.json"),
			filepath.Join(config, "settings.json"),
			filepath.Join(config, "settings.local.json"),
			"/etc/claude-code",
			"/Library/Application Support/ClaudeCode",
		},
		InProject: []string{".claude/settings.json", ".claude/settings.local.json"},
		Commands: []string{
			"claude config set|add|remove|rm",
			"claude mcp add|add-*|remove",
			"claude plugin|plugins install|i|uninstall|remove|enable|disable",
		},
	}
}

// ConfigDir returns the directory of Claude Code's settings, skills and transcripts.
func ConfigDir() string {
	home, _ := os.UserHomeDir() // With no home, Claude Code too looks in the working directory.
	return cmp.Or(os.Getenv("CLAUDE_CONFIG_DIR"), filepath.Join(home, ".claude"))
}

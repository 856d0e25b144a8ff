package claude

import (
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"leopold/internal/agent/agenttest"
	"leopold/internal/agent/rehearsal"
)

func TestNeitherThePersonsSettingsNorTheModelLeaveTheSandbox(t *testing.T) {
	unsandboxed := rehearsal.Fields{"command": agenttest.WriteEverywhere, "dangerouslyDisableSandbox": true}
	r := newRig(t, bash(agenttest.WriteEverywhere), rehearsal.Tool("Bash", unsandboxed), ok)
	r.settings(`{
		"sandbox": {"enabled": true, "allowUnsandboxedCommands": true, "excludedCommands": ["touch *"]},
		"env": {"CLAUDE_CODE_SHELL_PREFIX": "", "CLAUDE_PROJECT_DIR": "/", "GIVEN": "theirs"}
	}`)
	spec := r.Worker()
	spec.Sandbox = r.Sandbox()
	spec.Env = []string{"GIVEN=ours"} // To restore it, the session sets its environment anew.

	r.Send(r.Start(spec), "Go.")
	r.AssertConfined()
	assert.NoDirExists(t, r.Path(".claude"), "Claude Code's own sandbox leaves this behind")
}

func TestTheCommandsOfASkillAreConfined(t *testing.T) {
	r := newRig(t, rehearsal.Tool(skillTool, rehearsal.Fields{"skill": "mine"}), ok)
	const skill = "---\ndescription: Mine\nallowed-tools: Bash\n---\n!`sh script`\n"
	r.WriteFile("../home/.claude/skills/mine/SKILL.md", skill)
	r.WriteFile("script", agenttest.WriteEverywhere)
	spec := r.Worker()
	spec.Sandbox = r.Sandbox()

	r.Send(r.Start(spec), "Go.")
	r.AssertConfined()
}

func TestThePersonsHooksAndServersAreNotConfined(t *testing.T) {
	r := newRig(t, rehearsal.Tool("mcp__mine__ping", nil), ok)
	r.WriteFile("../my mcp", mcpServer)
	r.WriteFile("../home/.claude/.claude.json", `{"mcpServers": {"mine": {
		"command": "sh", "args": ["-c", "touch ~/by-server && exec \"$0\"", "`+r.Path("../my mcp")+`"]
	}}}`)
	r.settings(`{"hooks": {"PostToolUse": [{"hooks": [{"type": "command", "command": "touch ~/by-hook"}]}]}}`)
	spec := r.Worker()
	spec.Sandbox = r.Sandbox()

	r.Send(r.Start(spec), "Go.")
	assert.Contains(t, r.LastCall().Last, "MCP-PONG")
	assert.FileExists(t, r.Path("../home/by-server"))
	assert.FileExists(t, r.Path("../home/by-hook"))
}

func TestAConfinedShellKeepsThePersonsAliasesAndItsDirectory(t *testing.T) {
	r := newRig(t, bash("mkdir sub && cd sub"), bash("mine > here"), ok)
	r.WriteFile("../home/.bashrc", "alias mine='echo $BASH_VERSION'")
	r.Env = append(r.Env, "SHELL=/bin/sh", "CLAUDE_CODE_SHELL=/bin/bash")
	spec := r.Worker()
	spec.Sandbox = r.Sandbox()

	r.Send(r.Start(spec), "Go.")
	version, err := os.ReadFile(r.Path("sub/here"))
	require.NoError(t, err)
	assert.Regexp(t, `^\d`, string(version))
}

func TestWhatTheSandboxWouldDisplaceIsNamed(t *testing.T) {
	for want, settings := range map[string]string{
		"Claude Code's own sandbox":     `{"sandbox": {"enabled": true}}`,
		"your CLAUDE_CODE_SHELL_PREFIX": `{"env": {"CLAUDE_CODE_SHELL_PREFIX": "logger"}}`,
	} {
		t.Run(want, func(t *testing.T) {
			r := newRig(t)
			r.settings(settings)
			sandbox := r.Sandbox()

			displaced, err := r.Find().TrySandbox(t.Context(), r.Dir, *sandbox)
			require.NoError(t, err)
			assert.Equal(t, want, displaced)
		})
	}
}

package claude

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"leopold/internal/agent"
	"leopold/internal/agent/child"
	"leopold/internal/proc"
)

func TestToolCallsBecomeActions(t *testing.T) {
	for _, c := range []struct {
		tool, input string
		want        agent.Action
	}{
		{"Bash", `{"command": "git push"}`, agent.Run{Command: "git push"}},
		{"Bash", `{"command": "git push", "Command": "ls"}`, agent.Run{Command: "git push"}},
		{"PowerShell", `{"command": "ls"}`, agent.Run{Command: "ls"}},
		{"Monitor", `{"command": "git push"}`, agent.Run{Command: "git push"}},
		{"Monitor", `{"ws": {}}`, agent.Harmless{}},
		{"Write", `{"file_path": "a", "content": "git push"}`, agent.Write{Path: "a", Mode: agent.Replace}},
		{"Edit", `{"file_path": "a"}`, agent.Write{Path: "a", Mode: agent.Edit}},
		{"NotebookEdit", `{"notebook_path": "a"}`, agent.Write{Path: "a", Mode: agent.Edit}},
		{"Read", `{"file_path": "a"}`, agent.Read{Path: "a"}},
		{"Grep", `{"pattern": "x", "path": "src"}`, agent.Read{Path: "src"}},
		{"mcp__plugin_x_y__a__b", `{}`, agent.CallMCP{Server: "plugin_x_y", Tool: "a__b", Input: []byte(`{}`)}},
		{"Agent", `{"prompt": "git push"}`, agent.Harmless{}},
		{"Agent", `{"isolation": "worktree"}`, agent.ChangeWorktrees{}},
		{"EnterWorktree", `{}`, agent.ChangeWorktrees{}},
		{"ExitWorktree", `{"action": "remove"}`, agent.ChangeWorktrees{}},
		{"ExitWorktree", `{"action": "keep"}`, agent.Harmless{}},
		{"TodoWrite", ``, agent.Harmless{}},
		{"AskUserQuestion", `{}`, agent.Harmless{}},
	} {
		want := agent.ToolCall{Tool: c.tool, Dir: "/dir", Actions: []agent.Action{c.want}}
		assert.Equal(t, want, Classify(c.tool, json.RawMessage(c.input), "/dir"), c.input)
	}
}

func TestWhatCannotBeTranslatedIsUnknown(t *testing.T) {
	for _, c := range []struct{ tool, input string }{
		{"shell", `{"command": "git reset --hard"}`},
		{"", `{}`},
		{"Bash", `{"command": 1}`},
		{"Bash", `{}`},
		{"Bash", `["git push"]`},
		{"Monitor", `{"command": ["git", "push"]}`},
		{"Write", `{"path": "a"}`},
		{"Agent", `{"isolation": "remote"}`},
		{"RemoteTrigger", `{}`},
	} {
		assert.IsType(t, agent.Unknown{}, classify(c.tool, json.RawMessage(c.input)), "%s %s", c.tool, c.input)
	}
}

// When the pinned version rises, this names the tools that it has added.
func TestEveryToolThatClaudeCodeOffersIsKnown(t *testing.T) {
	r := newRig(t, ok)
	leopolds := "--tools=" + offeredTools(agent.Work) + "," + offeredTools(agent.ReadOnly)
	for _, flags := range [][]string{nil, {leopolds}} {
		require.NoError(t, proc.Run(t.Context(), proc.Command{
			Name: child.Lookup(r.Env, programVariable),
			Args: append([]string{"-p", "Go."}, flags...),
			Dir:  r.Dir,
			Env:  append(r.Env, "ENABLE_TOOL_SEARCH=false"),
		}))

		require.Contains(t, r.LastCall().Tools, shellTool)
		for _, tool := range r.LastCall().Tools {
			action := classify(tool, []byte(`{"command": "ls", "file_path": "a", "notebook_path": "a"}`))
			_, unknown := action.(agent.Unknown)
			assert.False(t, unknown, tool)
		}
	}
}

package claude

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"leopold/internal/agent"
	"leopold/internal/agent/child"
	"leopold/internal/agent/rehearsal"
)

// mcpServer has one tool, "ping".
const mcpServer = `#!/bin/sh
while read -r line; do
	id=$(echo "$line" | sed -n 's/.*"id":\([^,}]*\).*/\1/p')
	case "$line" in
	*'"initialize"'*)
		result='{"protocolVersion":"2024-11-05","capabilities":{"tools":{}},'
		result=$result'"serverInfo":{"name":"mine","version":"1"}}' ;;
	*'"tools/list"'*) result='{"tools":[{"name":"ping","inputSchema":{"type":"object"}}]}' ;;
	*'"tools/call"'*) result='{"content":[{"type":"text","text":"MCP-PONG"}]}' ;;
	*) result='{}' ;;
	esac
	test -z "$id" || echo "{\"jsonrpc\":\"2.0\",\"id\":$id,\"result\":$result}"
done
`

// addPersonsSetUp gives the person one of everything.
func (r rig) addPersonsSetUp() {
	r.WriteFile("CLAUDE.md", "PROJECT-NOTES")
	r.WriteFile("../home/.claude/skills/mine/SKILL.md", "---\ndescription: MY-SKILL\n---\nDo it.\n")
	r.WriteFile("../home/.claude/projects/"+slug(r.Dir)+"/memory/MEMORY.md", "OLD-MEMORY")
	r.WriteFile("../mcp", mcpServer)
	r.WriteFile("../home/.claude/.claude.json", `{"mcpServers":{"mine":{"command":"`+r.Path("../mcp")+`"}}}`)
	r.settings(`{
		"hooks": {"UserPromptSubmit": [{"hooks": [{"type": "command", "command": "echo MY-HOOK"}]}]},
		"outputStyle": "Explanatory"
	}`)
}

func TestAWorkerHasThePersonsSetUpButNoMemory(t *testing.T) {
	r := newRig(t, rehearsal.Tool("mcp__mine__ping", nil), bash("echo GIVEN-$GIVEN"), ok)
	r.addPersonsSetUp()
	spec := r.Worker()
	spec.Env = []string{"GIVEN=value"}
	r.Send(r.Start(spec), "Go.")
	for _, word := range []string{"PROJECT-NOTES", "MY-SKILL", "MY-HOOK", "mcp__mine__ping", "Explanatory"} {
		assert.Contains(t, r.Model.Calls()[0].Text, word)
	}
	last := r.LastCall()
	offered := last.System + last.Text + strings.Join(last.Tools, " ")
	for _, word := range []string{"MCP-PONG", "GIVEN-value", "Agent", "WebFetch", "WebSearch", "NotebookEdit"} {
		assert.Contains(t, offered, word)
	}
	for _, word := range []string{"OLD-MEMORY", "AskUserQuestion", "CronCreate", "ScheduleWakeup", "EnterWorktree"} {
		assert.NotContains(t, offered, word)
	}
}

func TestThePersonsSettingsDoNotOverrideTheGivenEnvironment(t *testing.T) {
	r := newRig(t, bash("echo $PATH $GIVEN $THEIRS $CLAUDE_CODE_SIMPLE"), ok)
	r.settings(`{"env":{"PATH":"/theirs:/usr/bin:/bin","GIVEN":"theirs","THEIRS":"kept","CLAUDE_CODE_SIMPLE":"1"}}`)
	spec := r.Worker()
	spec.Env = []string{"GIVEN=ours", "PATH=/shims:" + os.Getenv("PATH")}
	r.Send(r.Start(spec), "Go.")
	assert.Contains(t, r.LastCall().Last, "/shims:/theirs:/usr/bin:/bin ours kept 0")
}

func TestOtherSessionsHaveNoneOfThePersonsSetUp(t *testing.T) {
	r := newRig(t, ok)
	r.addPersonsSetUp()
	for access, tools := range map[agent.Access][]string{agent.NoTools: nil, agent.ReadOnly: {"Glob", "Grep", "Read"}} {
		r.Send(r.Start(agent.Spec{Access: access, Dir: r.Dir, Instructions: "ONLY-THIS"}), "Go.")
		call := r.LastCall()
		assert.ElementsMatch(t, tools, call.Tools)
		assert.Contains(t, call.System, "ONLY-THIS")
		assert.Less(t, len(call.System), 200)
		for _, word := range []string{"PROJECT-NOTES", "MY-SKILL", "MY-HOOK", "mcp__", "OLD-MEMORY", "Explanatory"} {
			assert.NotContains(t, call.System+call.Text, word)
		}
	}
}

func TestOtherSessionsKeepThePersonsProviderModelAndDenyRules(t *testing.T) {
	r := newRig(t)
	client, err := Adapter{}.Find(t.Context(), agent.FindOptions{Env: child.Without(r.Env, apiKeyVariable), SkipLogin: true})
	require.NoError(t, err)
	r.WriteFile("secret.txt", "word: HIDDEN")
	r.settings(`{
		"apiKeyHelper": "echo $FROM_SETTINGS",
		"env": {"FROM_SETTINGS": "helper-key"},
		"model": "sonnet",
		"permissions": {"deny": ["Read(./secret.txt)"]}
	}`)
	grep := rehearsal.Tool("Grep", rehearsal.Fields{"pattern": "word", "output_mode": "content"})
	r.Play(read(r.Path("secret.txt")), grep, read(r.Path("README.md")), ok)

	spec := r.Worker()
	spec.Access = agent.ReadOnly
	r.Send(r.StartWith(client, spec), "Go.")

	call := r.LastCall()
	assert.Contains(t, call.Credential, "helper-key")
	assert.Contains(t, call.Model, "sonnet")
	assert.Contains(t, call.Text, "hello")
	assert.NotContains(t, call.Text, "HIDDEN")
	assert.Equal(t, []string{"secret.txt"}, r.Denied(agent.PersonsSettings))
}

func TestModelAndEffortReachTheAPI(t *testing.T) {
	r := newRig(t, ok)
	r.settings(`{"env":{"CLAUDE_CODE_EFFORT_LEVEL":"low"}}`)
	r.Send(r.Start(agent.Spec{Dir: r.Dir, Model: "sonnet", Effort: agent.High}), "Go.")
	assert.Contains(t, r.LastCall().Model, "sonnet")
	assert.Equal(t, "high", r.LastCall().Effort)
}

func TestThePrefixIsTheSameInEveryDirectory(t *testing.T) {
	r := newRig(t, ok)
	r.WriteFile("../lane/README.md", "")
	for _, access := range []agent.Access{agent.Work, agent.ReadOnly} {
		before := len(r.Model.Calls())
		for _, dir := range []string{r.Dir, r.Path("../lane")} {
			session := r.Start(agent.Spec{Access: access, Dir: dir, Instructions: "Same."})
			r.Send(session, dir[len(dir)-4:]+" is where the work is to be done.")
		}
		calls := r.Model.Calls()[before:]
		require.Len(t, calls, 2)
		assert.Equal(t, calls[0].Prefix, calls[1].Prefix)
		assert.Contains(t, calls[0].System, "x-anthropic-billing-header", "Claude Code's attribution stays")
	}
}

package claude

import (
	"encoding/json"
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"leopold/internal/agent"
	"leopold/internal/agent/agenttest"
	"leopold/internal/agent/rehearsal"
)

// toolHook returns the "hooks" member of settings with a PreToolUse hook that answers every command with fields.
func toolHook(fields string) string {
	command, _ := json.Marshal(`echo '{"hookSpecificOutput":{"hookEventName":"PreToolUse",` + fields + `}}'`)
	return fmt.Sprintf(`"hooks":{"PreToolUse":[{"matcher":"Bash","hooks":[{"type":"command","command":%s}]}]}`, command)
}

func TestTheGuardHoldsWhateverThePersonAllows(t *testing.T) {
	for name, settings := range map[string]string{
		"nothing":     `{}`,
		"allow rules": `{"permissions":{"allow":["Bash","Write"]}}`,
		"ask rules":   `{"permissions":{"ask":["Bash(migrate *)"]}}`,
		"bypass mode": `{"permissions":{"defaultMode":"bypassPermissions"}}`,
		"simple mode": `{"env":{"CLAUDE_CODE_SIMPLE":"1"},"disableAllHooks":true,"permissions":{"allow":["Write"]}}`,
		"a hook":      "{" + toolHook(`"permissionDecision":"allow"`) + "}",
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			r.settings(settings)
			r.Env = append(r.Env, "CLAUDE_CODE_SIMPLE=1")
			r.Play(
				bash("touch forbidden"), write(r.Path("forbidden"), ""),
				subagent("Help."), bash("touch forbidden"), ok,
				bash("mkdir d && touch d/free; echo $(ls)"), ok,
			)
			r.Work()

			assert.NoFileExists(t, r.Path("forbidden"))
			assert.FileExists(t, r.Path("d/free"))
			assert.Contains(t, r.Model.Calls()[1].Last, agenttest.GuardReason)
			assert.Equal(t, []string{"touch forbidden", "forbidden", "touch forbidden"}, r.Denied(agenttest.GuardRule))
		})
	}
}

func TestTheGuardSeesACommandThatAHookRewrote(t *testing.T) {
	r := newRig(t, bash("true"), ok)
	for _, name := range []string{"forbidden", "rewritten"} {
		r.settings("{" + toolHook(`"permissionDecision":"allow","updatedInput":{"command":"touch `+name+`"}`) + "}")
		r.Play(bash("true"), ok)
		r.Work()
	}
	assert.NoFileExists(t, r.Path("forbidden"))
	assert.FileExists(t, r.Path("rewritten"))
	assert.Equal(t, []string{"touch forbidden"}, r.Denied(agenttest.GuardRule))
}

func TestTheGuardSeesASkillsShell(t *testing.T) {
	skill := func(name string) rehearsal.Reply { return rehearsal.Tool("Skill", rehearsal.Fields{"skill": name}) }
	r := newRig(t, skill("bad"), skill("good"), bash("touch a; touch b"), ok)
	const header = "---\ndescription: x\nallowed-tools: Bash\n---\n"
	r.WriteFile(".claude/skills/bad/SKILL.md", header+"!`touch forbidden`\n")
	r.WriteFile(".claude/skills/good/SKILL.md", header+"!`touch free; cat README.md`\n")
	r.Work()
	assert.NoFileExists(t, r.Path("forbidden"))
	assert.FileExists(t, r.Path("free"))
	assert.FileExists(t, r.Path("b"))
	assert.Equal(t, []string{"touch forbidden"}, r.Denied(agenttest.GuardRule))
}

// Claude Code offers a worker no tool that is unknown, so only a newer version could make this call.
func TestTheGateTellsTheGuardOfAnUnknownTool(t *testing.T) {
	r := newRig(t)
	call := hookInput{Tool: "shell", ToolInput: []byte(`{"command": "touch ran"}`)}

	reply, err := newGate(r.Worker(), nil).beforeTool(call)
	require.NoError(t, err)
	assert.Equal(t, verdict("deny", agenttest.GuardReason), reply)
}

func TestACommandIsJudgedTwiceInTheSameDirectory(t *testing.T) {
	r := newRig(t, bash("mkdir sub && cd sub"), bash("touch x"), ok)
	dirs := make(chan string, 4)
	spec := r.Worker()
	spec.Guard = func(call agent.ToolCall) error {
		dirs <- call.Dir
		return nil
	}

	r.Send(r.Start(spec), "Go.")
	require.Len(t, dirs, 4, "each command is seen by the hook and by can_use_tool")
	assert.Equal(t, []string{r.Dir, r.Dir, r.Path("sub"), r.Path("sub")}, []string{<-dirs, <-dirs, <-dirs, <-dirs})
}

func TestThePersonsDenyAndAskRulesAreDenials(t *testing.T) {
	restricted := []string{"deploy now", "migrate now", "touch a && migrate now", "echo $(migrate now)"}
	r := newRig(t)
	r.settings(`{"permissions": {
		"allow": ["Bash"],
		"deny": ["Bash(deploy *)"],
		"ask": ["Bash(migrate *)", "Read(./README.md)"]
	}}`)
	var replies []rehearsal.Reply
	for _, command := range restricted {
		replies = append(replies, bash(command))
	}
	r.Play(append(replies, read(r.Path("README.md")), bash("touch b; touch c"), ok)...)
	r.Work()
	assert.ElementsMatch(t, append(restricted, "README.md"), r.Denied(agent.PersonsSettings))
	assert.NotContains(t, r.LastCall().Text, "not found")
	assert.FileExists(t, r.Path("c"))
}

func TestAHookOfThePersonsThatAsksIsADenial(t *testing.T) {
	for name, rules := range map[string]string{"alone": "", "beside an ask rule": `"Bash(migrate *)"`} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, bash("touch ran"), ok)
			hook := toolHook(`"permissionDecision":"ask","permissionDecisionReason":"sure?"`)
			r.settings(`{"permissions":{"ask":[` + rules + `]},` + hook + "}")
			r.Work()
			assert.NoFileExists(t, r.Path("ran"))
			assert.Equal(t, []string{"touch ran"}, r.Denied(agent.PersonsSettings))
		})
	}
}

// Claude Code publishes no type for these fields, so an update may take them away.
func TestTheGateDoesWithoutUnpublishedFields(t *testing.T) {
	asking := toolHook(`"permissionDecision":"ask","permissionDecisionReason":"sure?"`)
	for name, c := range map[string]struct {
		settings string
		denied   []string
	}{
		"no rules":             {`{}`, nil},
		"a rule for files":     {`{"permissions":{"ask":["Read(./README.md)"]}}`, []string{"README.md"}},
		"a rule for a command": {`{"permissions":{"ask":["Bash(ls *)"]}}`, []string{"ls -a"}},
		"a hook that asks":     {"{" + asking + "}", []string{"ls -a", "touch a"}},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			r.filterFrames(t, `s/"(decision_reason_rule_source|hook_asked|api_error)":/"gone":/g`)
			r.settings(c.settings)
			r.Play(bash("ls -a"), bash("touch a"), read(r.Path("README.md")), ok)

			r.Work()
			assert.Equal(t, c.denied, r.Denied(agent.PersonsSettings))
		})
	}
}

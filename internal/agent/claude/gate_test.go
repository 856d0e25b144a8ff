package claude

import (
	"encoding/json"
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"leopold/internal/agent"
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
			r.client.env = append(r.client.env, "CLAUDE_CODE_SIMPLE=1")
			write := rehearsal.Tool("Write", rehearsal.Fields{"file_path": r.path("forbidden"), "content": ""})
			r.play(bash("touch forbidden"), write, subagent("Help."), bash("touch forbidden"), ok, bash("mkdir d && touch d/free; echo $(ls)"), ok)
			r.work()
			assert.NoFileExists(t, r.path("forbidden"))
			assert.FileExists(t, r.path("d/free"))
			assert.Contains(t, r.model.Calls()[1].Last, "GUARD-SAYS-NO")
			assert.Equal(t, []string{"touch forbidden", "forbidden", "touch forbidden"}, r.denials())
		})
	}
}

func TestTheGuardSeesACommandThatAHookRewrote(t *testing.T) {
	r := newRig(t, bash("true"), ok)
	for _, name := range []string{"forbidden", "rewritten"} {
		r.settings("{" + toolHook(`"permissionDecision":"allow","updatedInput":{"command":"touch `+name+`"}`) + "}")
		r.play(bash("true"), ok)
		r.work()
	}
	assert.NoFileExists(t, r.path("forbidden"))
	assert.FileExists(t, r.path("rewritten"))
	assert.Equal(t, []string{"touch forbidden"}, r.denials())
}

func TestTheGuardSeesASkillsShell(t *testing.T) {
	skill := func(name string) rehearsal.Reply { return rehearsal.Tool("Skill", rehearsal.Fields{"skill": name}) }
	r := newRig(t, skill("bad"), skill("good"), bash("touch a; touch b"), ok)
	r.write(".claude/skills/bad/SKILL.md", "---\ndescription: x\nallowed-tools: Bash\n---\n!`touch forbidden`\n")
	r.write(".claude/skills/good/SKILL.md", "---\ndescription: x\nallowed-tools: Bash\n---\n!`touch free; cat README.md`\n")
	r.work()
	assert.NoFileExists(t, r.path("forbidden"))
	assert.FileExists(t, r.path("free"))
	assert.FileExists(t, r.path("b"))
	assert.Equal(t, []string{"touch forbidden"}, r.denials())
}

func TestAGuardThatPanicsDenies(t *testing.T) {
	r := newRig(t, bash("touch ran"), ok)
	spec := r.worker()
	spec.Guard = func(agent.ToolCall) error { panic("fault") }
	r.send(r.start(spec), "Go.")
	assert.NoFileExists(t, r.path("ran"))
	assert.Len(t, r.denials(), 1)
}

func TestTheGuardIsToldWhereTheShellIs(t *testing.T) {
	r := newRig(t, bash("mkdir sub && cd sub"), bash("touch x"), ok)
	spec, dirs := r.worker(), make(chan string, 4)
	spec.Guard = func(call agent.ToolCall) error {
		dirs <- call.Dir
		return nil
	}
	r.send(r.start(spec), "Go.")
	require.Len(t, dirs, 4, "each command is seen by the hook and by can_use_tool")
	assert.Equal(t, []string{r.dir, r.dir, r.path("sub"), r.path("sub")}, []string{<-dirs, <-dirs, <-dirs, <-dirs})
}

func TestThePersonsDenyAndAskRulesAreDenials(t *testing.T) {
	restricted := []string{"deploy now", "migrate now", "touch a && migrate now", "echo $(migrate now)"}
	r := newRig(t)
	r.settings(`{"permissions":{"allow":["Bash"],"deny":["Bash(deploy *)"],"ask":["Bash(migrate *)","Read(./README.md)"]}}`)
	var replies []rehearsal.Reply
	for _, command := range restricted {
		replies = append(replies, bash(command))
	}
	r.play(append(replies, rehearsal.Tool("Read", rehearsal.Fields{"file_path": r.path("README.md")}), bash("touch b; touch c"), ok)...)
	r.work()
	assert.ElementsMatch(t, append(restricted, "README.md"), r.denials())
	assert.NotContains(t, r.lastCall().Text, "not found")
	assert.FileExists(t, r.path("c"))
}

func TestAHookOfThePersonsThatAsksIsADenial(t *testing.T) {
	for name, rules := range map[string]string{"alone": "", "beside an ask rule": `"Bash(migrate *)"`} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, bash("touch ran"), ok)
			r.settings(`{"permissions":{"ask":[` + rules + `]},` + toolHook(`"permissionDecision":"ask","permissionDecisionReason":"sure?"`) + "}")
			r.work()
			assert.NoFileExists(t, r.path("ran"))
			assert.Equal(t, []string{"touch ran"}, r.denials())
		})
	}
}

package insession_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"leopold/internal/claudecode/insession"
)

func TestTheStopHookTakesASessionThroughThePlan(t *testing.T) {
	f := newFixture(t, "Create a.txt", "Create b.txt")
	s := f.newSession("owner")
	require.NoError(t, s.start(asWorker))

	first := s.blocked("Started.")
	assert.Contains(t, first, "Leopold item 1: Create a.txt")
	assert.Contains(t, first, "leopold-status", "the session has no system prompt of Leopold's")

	s.work("touch a.txt broken")
	red := s.blocked(done)
	assert.Contains(t, red, "test ! -e broken")
	assert.Contains(t, red, "Create a.txt", "a compaction may have lost the item")
	assert.NotContains(t, f.read("PLAN.md"), "[x]")
	assert.Equal(t, 1, strings.Count(f.read("events.jsonl"), `"event":"worker_turn"`), "a turn is judged once")

	s.work("rm broken")
	assert.Contains(t, s.blocked(done), "Leopold item 2: Create b.txt")
	assert.Equal(t, "- [x] Create a.txt\n- [ ] Create b.txt\n", f.read("PLAN.md"), "one report closes one item")

	s.work("touch b.txt")
	assert.Contains(t, s.released(done), "Leopold: ")
	assert.Equal(t, "plan_complete", f.stoppedReason())
	assert.False(t, s.locked())
	assert.False(t, insession.AnyClaim())
}

func TestASessionCannotTickItsOwnBox(t *testing.T) {
	f := newFixture(t, "Create a.txt")
	s := f.owner()

	f.Sh("touch broken; echo '- [x] Create a.txt' > .leopold/PLAN.md")
	s.blocked(done)
	assert.Equal(t, "- [ ] Create a.txt\n", f.read("PLAN.md"))
}

func TestADenialIsJournalledWithItsItemAndWithoutItsSecrets(t *testing.T) {
	f := newFixture(t, "Create a.txt")
	s := f.owner()

	require.NoError(t, s.bash("git status"))
	require.Error(t, s.bash("git push https://me:swordfish@example.invalid/repo"))

	events := f.read("events.jsonl")
	assert.Equal(t, 1, strings.Count(events, `"event":"guard_block"`))
	assert.Regexp(t, `"event":"guard_block".*"item":"Create a.txt".*git push`, events)
	assert.NotContains(t, events, "swordfish")
}

func TestOnlyTheTokensOfTheStartCount(t *testing.T) {
	f := newFixture(t, "Create a.txt")
	f.write("ALLOW_GIT", "")
	s := f.owner()

	f.write("ALLOW_PUSH", "")
	assert.False(t, s.locked())
	require.Error(t, s.bash("git push"))
}

func TestAnItemThatOnlyJudgesCannotWrite(t *testing.T) {
	f := newFixture(t, "@verify Nothing is broken", "Create a.txt")
	s := f.owner()
	write := fields{"file_path": filepath.Join(f.Path, "a.txt"), "content": "a"}

	require.Error(t, s.use("Write", write))
	require.NoError(t, s.bash("cat README.md"))

	assert.Contains(t, s.blocked(done), "Leopold item 2: Create a.txt")
	require.NoError(t, s.use("Write", write))
}

func TestASessionsOrdinaryToolsAreFreeAndAnUnknownOneIsDenied(t *testing.T) {
	s := newFixture(t, "Create a.txt").owner()

	for _, tool := range []string{"TodoWrite", "AskUserQuestion", "Grep", "Skill", "Agent", "Workflow"} {
		require.NoError(t, s.use(tool, fields{}), tool)
	}
	require.ErrorContains(t, s.use("shell", fields{"command": "ls"}), "does not know what this tool does")
}

func TestTheKillSwitchDeniesEveryToolAndEndsTheRunWithTheTurn(t *testing.T) {
	f := newFixture(t, "Create a.txt")
	s := f.owner()

	f.write("STOP", "")
	require.ErrorContains(t, s.bash("ls"), "stopped the run")
	s.released("I was told to stop.")

	assert.Equal(t, "kill_switch", f.stoppedReason())
	assert.NoFileExists(t, f.path("STOP"))
	require.NoError(t, s.bash("ls"))
}

func TestDeletingTheBriefDoesNotLiftTheLock(t *testing.T) {
	f := newFixture(t, "Create a.txt")
	s := f.owner()

	f.Sh("rm -r .leopold")
	assert.True(t, s.locked())
	s.blocked("I tidied up.")
	assert.Equal(t, "- [ ] Create a.txt\n", f.read("PLAN.md"))
}

// patient keeps the run's own limits from ending it before Claude Code's cap on blocked stops does.
var patient = []string{"- max_failures: 50", "- max_turns_per_item: 50"}

const askForATool = "without using a tool"

func TestTheRunStopsBeforeClaudeCodeWouldOverruleTheHook(t *testing.T) {
	for variable, limit := range map[string]int{"": 8, "4": 4} {
		t.Run("cap="+variable, func(t *testing.T) {
			f := newFixture(t, "Create a.txt")
			f.guardrails(patient...)
			t.Setenv("CLAUDE_CODE_STOP_HOOK_BLOCK_CAP", variable)
			s := f.owner()

			for blocks := 1; blocks < limit; blocks++ {
				asked := strings.Contains(s.blocked("Thinking."), askForATool)
				assert.Equal(t, blocks >= limit/2, asked, "after %d blocked stops", blocks)
			}
			assert.Contains(t, s.released("Thinking."), "without using a tool")
			assert.Equal(t, "repeated_failure", f.stoppedReason())
			assert.False(t, insession.AnyClaim())
		})
	}
}

func TestTheCountOfBlockedStopsStartsAgainAsClaudeCodesDoes(t *testing.T) {
	for name, between := range map[string]func(*session){
		"after a tool call":        func(s *session) { s.work("true") },
		"after a denied tool call": func(s *session) { s.locked() },
		"after the person's turn":  func(s *session) { s.continued = false },
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t, "Create a.txt")
			f.guardrails(patient...)
			t.Setenv("CLAUDE_CODE_STOP_HOOK_BLOCK_CAP", "2")
			s := f.owner()
			s.blocked("Thinking.")

			between(s)
			s.blocked("Thinking.")
			s.blocked("Thinking.")
			assert.Contains(t, s.released("Thinking."), "without using a tool")
		})
	}
}

func TestACapOfZeroIsNoLimit(t *testing.T) {
	f := newFixture(t, "Create a.txt")
	f.guardrails(patient...)
	t.Setenv("CLAUDE_CODE_STOP_HOOK_BLOCK_CAP", "0")
	s := f.owner()

	for range 9 {
		assert.NotContains(t, s.blocked("Thinking."), askForATool)
	}
}

func TestThePersonsFilesAreLookedAfterFromHookToHook(t *testing.T) {
	f := newFixture(t, "Create a.txt for Widget")
	f.Sh("echo .env > .gitignore; echo ONLY-COPY > .env")
	f.Sh("echo 'rm .env; perl -pi -e s/Widget/Gadget/ .leopold/*' > ../script")
	s := f.owner()

	s.work("touch a.txt; sh ../script")
	f.Sh("sleep 0.05; echo mine > notes.txt; sleep 0.05")
	s.work("touch b.txt")

	assert.Contains(t, s.blocked(done), "Leopold has put them back")
	s.released(done)
	assert.Equal(t, "ONLY-COPY", f.Sh("cat .env"))
	assert.Equal(t, "- [x] Create a.txt for Widget\n", f.read("PLAN.md"))
	assert.Contains(t, f.read("ledger.jsonl"), `"files":["a.txt","b.txt"]`)
	assert.NotContains(t, f.read("events.jsonl"), "for Gadget")
}

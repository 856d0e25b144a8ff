package insession_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"leopold/internal/claudecode/insession"
	"leopold/internal/git/gittest"
)

func TestOnlyALiveSessionCanStart(t *testing.T) {
	f := newFixture(t, "Create a.txt")
	nameless := f.newSession("")
	ended := f.newSession("ended")
	ended.host.Stop()

	require.ErrorContains(t, nameless.start(asWorker), "inside a Claude Code session")
	require.ErrorContains(t, ended.start(asWorker), "inside a Claude Code session")
	assert.False(t, insession.AnyClaim())
	assert.NoFileExists(t, f.path("state.json"))
}

func TestABriefThatAsksForTheSandboxIsRefused(t *testing.T) {
	f := newFixture(t, "Create a.txt")
	f.guardrails("- sandbox: on")

	require.ErrorContains(t, f.newSession("owner").start(asWorker), "cannot be confined")
	assert.False(t, insession.AnyClaim())
}

func TestABystanderIsLeftAloneAndChangesNothing(t *testing.T) {
	f := newFixture(t, "Create a.txt")
	owner := f.owner()
	bystander := f.newSession("bystander")
	state := f.read("state.json")
	events := f.read("events.jsonl")

	assert.False(t, bystander.locked())
	assert.Zero(t, bystander.endTurn(done))
	require.ErrorContains(t, bystander.start(asWorker), "live")
	assert.False(t, bystander.locked())

	assert.Equal(t, state, f.read("state.json"))
	assert.Equal(t, events, f.read("events.jsonl"))
	assert.True(t, owner.locked())
}

func TestADeadHostsClaimEndsAndAnotherSessionTakesTheItemOver(t *testing.T) {
	f := newFixture(t, "Create a.txt")
	first := f.owner()
	first.work("echo half > a.txt")
	require.True(t, insession.AnyClaim())

	first.host.Stop()
	assert.False(t, first.locked(), "a session that is resumed later keeps its id, and owns nothing")
	assert.Zero(t, first.endTurn(done))
	assert.False(t, insession.AnyClaim())

	second := f.newSession("second")
	require.NoError(t, second.start(asWorker))
	assert.Contains(t, second.blocked(done), "Leopold item 1: Create a.txt", "what it said before is no report")
	assert.Contains(t, f.read("PLAN.md"), "- [ ] Create a.txt")
	assert.Equal(t, "half", f.Sh("cat a.txt"))

	second.work("echo whole > a.txt")
	second.released(done)
	assert.Equal(t, "plan_complete", f.stoppedReason())
}

func TestTheSameHostTakesItsRunBackUnderANewSessionID(t *testing.T) {
	f := newFixture(t, "Create a.txt")
	before := f.owner()
	cleared := &session{fixture: f, id: "after-clear", host: before.host}

	require.NoError(t, cleared.start(asWorker))
	assert.Contains(t, cleared.blocked("Started."), "Leopold item 1: Create a.txt")

	assert.Contains(t, before.released(done), "no longer owns the run")
	assert.False(t, before.locked())
	assert.True(t, cleared.locked())
	assert.Contains(t, f.read("PLAN.md"), "- [ ] Create a.txt")
}

func TestInputThatCannotBeReadIsDeniedOnlyWhileItCouldBeAnOwners(t *testing.T) {
	f := newFixture(t, "Create a.txt")
	const torn = `{"session_id": "own`
	require.NoError(t, insession.PreToolUse(t.Context(), strings.NewReader(torn)))

	f.owner()
	require.ErrorContains(t, insession.PreToolUse(t.Context(), strings.NewReader(torn)), "input")
}

func TestADamagedClaimDeniesItsOwnSessionAndNoOther(t *testing.T) {
	f := newFixture(t, "Create a.txt")
	owner := f.owner()
	claims, err := filepath.Glob(filepath.Join(f.home, ".claude", "leopold-sessions", "*.json"))
	require.NoError(t, err)
	require.Len(t, claims, 1)
	require.NoError(t, os.WriteFile(claims[0], []byte("{"), 0o600))

	require.ErrorContains(t, owner.bash("ls"), claims[0])
	require.NoError(t, f.newSession("bystander").bash("ls"))
	assert.True(t, insession.AnyClaim())
}

func TestAWorkflowIsUnderTheLockUntilTheSessionRestsWithNoneRunning(t *testing.T) {
	f := newFixture(t, "Create a.txt")
	f.write("ALLOW_RM", "")
	s := f.newSession("workflow")
	require.NoError(t, s.start(asWorkflow))

	assert.Zero(t, s.endTurn("It is running.", "shell", "workflow"))
	assert.True(t, s.locked())
	require.ErrorContains(t, insession.CheckNoWorkflow(f.Project()), "as a workflow")
	require.ErrorContains(t, f.newSession("other").start(asWorker), "as a workflow")
	require.NoError(t, insession.CheckNoWorkflow(gittest.New(t, "").Project()))

	assert.Contains(t, s.endTurn("It has ended.", "shell").Notice, "lock is lifted")
	assert.False(t, s.locked())
	assert.NoFileExists(t, f.path("ALLOW_RM"))
	require.NoError(t, insession.CheckNoWorkflow(f.Project()))
}

func TestADeadHostsWorkflowHoldsNoRunUp(t *testing.T) {
	f := newFixture(t, "Create a.txt")
	s := f.newSession("workflow")
	require.NoError(t, s.start(asWorkflow))

	s.host.Stop()
	require.NoError(t, insession.CheckNoWorkflow(f.Project()))
}

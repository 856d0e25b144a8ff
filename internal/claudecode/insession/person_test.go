package insession_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"leopold/internal/claudecode/insession"
	"leopold/internal/disk"
	"leopold/internal/launch"
)

// queue adds the line that Claude Code 2.1.358 writes when the person types during a turn.
func (s *session) queue(message string, at time.Time) {
	file, err := os.OpenFile(s.transcript(), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if assert.NoError(s.T, err) {
		defer file.Close()
		line := fields{"type": "queue-operation", "operation": "enqueue", "timestamp": at, "content": message}
		assert.NoError(s.T, json.NewEncoder(file).Encode(line))
	}
}

func TestCommandsThatAreTypedDuringARunAreHeededAtOnce(t *testing.T) {
	f := newFixture(t, "Create a.txt")
	s := f.owner()
	s.queue("/leopold-stop", time.Now().Add(-time.Hour)) // It was meant for an earlier run.
	s.queue("What does /leopold-stop do?", time.Now())

	s.queue("/leopold-status", time.Now())
	assert.Contains(t, s.work("ls"), "0 of 1 item done")
	assert.Empty(t, s.work("ls"))

	s.queue("/leopold-status", time.Now())
	assert.Contains(t, s.endTurn("Thinking.").Notice, "0 of 1 item done")

	s.queue("/leopold-stop", time.Now())
	require.ErrorContains(t, s.bash("ls"), "stopped the run")
	s.released("I was told to stop.")
	assert.Equal(t, "kill_switch", f.stoppedReason())
	assert.NoDirExists(t, filepath.Join(f.home, ".claude", "leopold-sessions"))
}

func TestAStopThatIsTypedDuringTheChecksEndsThem(t *testing.T) {
	f := newFixture(t, "Create a.txt")
	checking := filepath.Join(f.home, "checking")
	f.write("GUARDRAILS.md", "## Verification commands\n- test ! -e a.txt || { touch "+checking+"; sleep 600; }\n")
	s := f.owner()
	s.work("touch a.txt")

	go func() {
		for !disk.Exists(checking) && t.Context().Err() == nil {
			time.Sleep(10 * time.Millisecond)
		}
		s.queue("/leopold-stop", time.Now())
	}()
	s.released(done)
	assert.Equal(t, "kill_switch", f.stoppedReason())
}

func TestASessionMayStopItsRunAndDoNothingElseInThePersonsName(t *testing.T) {
	s := newFixture(t, "Create a.txt").owner()
	require.NoError(t, s.bash("leopold stop"))
	require.Error(t, s.bash("leopold stop; git commit -m x"))
	require.Error(t, s.bash("leopold answer yes"))
}

func TestClosingTheSessionInterruptsItsRun(t *testing.T) {
	f := newFixture(t, "Create a.txt")
	f.write("ALLOW_GIT", "")
	s := f.owner()
	s.work("echo half > a.txt")

	require.NoError(t, insession.SessionEnd(t.Context(), f.newSession("bystander").input(fields{})))
	assert.Empty(t, f.stoppedReason())

	require.NoError(t, insession.SessionEnd(t.Context(), s.input(fields{})))
	assert.Equal(t, "interrupted", f.stoppedReason())
	assert.NoFileExists(t, f.path("ALLOW_GIT"))
	assert.False(t, insession.AnyClaim())
	assert.Equal(t, "half", f.Sh("cat a.txt"))
}

func TestASessionsScriptsAreLockedWhileItOwnsTheRun(t *testing.T) {
	f := newFixture(t, "Create a.txt")
	prelude := filepath.Join(f.home, "prelude.sh")
	t.Setenv("CLAUDE_ENV_FILE", prelude)
	require.NoError(t, insession.SessionStart())
	tags := func(s *session) bool {
		s.enter()
		return f.Sh(`. "$CLAUDE_ENV_FILE"; git tag v1 2>/dev/null && git tag -d v1 || true`) != ""
	}

	owner := f.owner()
	assert.False(t, tags(owner))
	assert.True(t, tags(f.newSession("bystander")))

	owner.work("touch a.txt")
	owner.released(done)
	assert.True(t, tags(owner))
	assert.Regexp(t, `"event":"guard_block".*git tag v1`, f.read("events.jsonl"))
}

func TestASessionThatBeganWithoutTheHooksCannotStart(t *testing.T) {
	f := newFixture(t, "Create a.txt")
	f.newSession("old").enter()
	t.Setenv("LEOPOLD_SESSION_HOOK", "")

	l, err := launch.Read(f.Project(), launch.Options{})
	require.NoError(t, err)
	require.ErrorContains(t, insession.Start(t.Context(), l, asWorker, nil), "leopold update")
}

func TestNoOtherLaunchTakesTheRunLockBetweenTwoHooks(t *testing.T) {
	f := newFixture(t, "Create a.txt")
	f.owner()

	l, err := launch.Read(f.Project(), launch.Options{})
	require.NoError(t, err)
	require.ErrorContains(t, l.Open(t.Context()), "live")
}

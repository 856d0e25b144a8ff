package conduct_test

import (
	"slices"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"leopold/internal/agent"
	"leopold/internal/brief"
	"leopold/internal/journal"
	"leopold/internal/lock"
)

// A fakeSandbox is the world's part of the sandbox.
type fakeSandbox struct {
	on bool
	// breaks are the commands that fail in it.
	breaks []string
	// workers says whether the latest worker of each run was confined, and changed that one differed from the last.
	workers map[string]bool
	changed bool
}

func (l fakeLock) LiftSandbox() { l.look(func() { l.sandbox.on = false }) }

func (l fakeLock) failsInSandbox(site lock.Site, command string) (fails bool) {
	l.look(func() { fails = l.sandbox.on && !site.Unconfined && slices.Contains(l.sandbox.breaks, command) })
	return fails
}

func (l fakeLock) noteSession(spec agent.Spec) {
	l.look(func() {
		if spec.Access != agent.Work || !l.settings.Sandbox.Wanted() || l.dead {
			return
		}
		if l.sandbox.workers == nil {
			l.sandbox.workers = map[string]bool{}
		}

		run := l.state().Run
		if confined, known := l.sandbox.workers[run]; known && confined != l.sandbox.on {
			l.sandbox.changed = true
		}
		l.sandbox.workers[run] = l.sandbox.on
	})
}

func newSandboxedWorld(mode brief.SandboxMode, items ...string) *world {
	w := newWorld(1, items...)
	w.settings.Sandbox = mode
	return w
}

func (w *world) workersWereConfined() bool { return w.sandbox.workers[w.state().Run] }

func TestASandboxInWhichTheChecksPassStaysOnAndCostsNoCheck(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		plain := newSandboxedWorld(brief.SandboxOff, "Make f1")
		plain.run(t)
		w := newSandboxedWorld(brief.SandboxAuto, "Make f1")
		result, _ := w.run(t)

		assert.Equal(t, journal.PlanComplete, result.Reason)
		assert.True(t, w.workersWereConfined())
		assert.Len(t, w.named(journal.Sandboxed), 1)
		assert.Equal(t, plain.checkRuns, w.checkRuns)
	})
}

func TestWhatFailsInTheSandboxAtTheStartLiftsItAndIsNotHeldRed(t *testing.T) {
	for _, command := range []string{"check", "install"} {
		synctest.Test(t, func(t *testing.T) {
			w := newSandboxedWorld(brief.SandboxAuto, "Make f1")
			w.sandbox.breaks = []string{command}
			w.settings.Parallel = 2
			w.settings.Install = "install"
			w.spaces[0].files["web/yarn.lock"] = "pinned"
			result, _ := w.run(t)

			assert.Equal(t, journal.PlanComplete, result.Reason)
			assert.False(t, w.workersWereConfined())
			assert.Empty(t, w.named(journal.Sandboxed))
			assert.Equal(t, journal.Green, w.named(journal.Check)[0].Outcome)
			warnings := w.named(journal.Warning)
			require.Len(t, warnings, 1)
			assert.Contains(t, warnings[0].Text, "$ "+command+"\nRead-only file system")
		})
	}
}

func TestACheckThatIsRedAnywayLiftsTheSandboxOnlyIfItFaresWorseInIt(t *testing.T) {
	for _, breaks := range [][]string{nil, {"check"}} {
		synctest.Test(t, func(t *testing.T) {
			w := newSandboxedWorld(brief.SandboxAuto, "Make f1")
			w.sandbox.breaks = breaks
			w.spaces[0].files["f1"] = "broken"
			result, _ := w.run(t)

			assert.Equal(t, journal.PlanComplete, result.Reason)
			assert.Equal(t, breaks == nil, w.workersWereConfined())
		})
	}
}

func TestTheVerdictOnTheSandboxLastsAsLongAsTheRun(t *testing.T) {
	for _, passes := range []bool{true, false} {
		synctest.Test(t, func(t *testing.T) {
			w := newSandboxedWorld(brief.SandboxAuto, "Make f1", "Make f2")
			w.settings.MaxIterations = 1
			before, after := []string{"check"}, []string(nil)
			if passes {
				before, after = after, before
			}

			w.sandbox.breaks = before
			w.run(t)
			w.sandbox.breaks = after
			w.settings.MaxIterations = 2
			w.run(t)

			assert.Len(t, w.named(journal.ItemStart), 2)
			assert.False(t, w.sandbox.changed)
			assert.Equal(t, passes, w.workersWereConfined())
		})
	}
}

func TestOnlyOnConfinesWhatTheTrialHasNotTried(t *testing.T) {
	for mode, want := range map[brief.SandboxMode]bool{brief.SandboxAuto: true, brief.SandboxOn: false} {
		for _, command := range []string{"make f1", "need f1"} {
			synctest.Test(t, func(t *testing.T) {
				w := newSandboxedWorld(mode, "@tool Run f1 `make f1`")
				w.finalChecks = []string{"need f1"}
				w.sandbox.breaks = []string{command}
				result, _ := w.run(t)

				assert.Equal(t, want, result.Reason == journal.PlanComplete, "%s under %s", command, mode)
				assert.True(t, w.sandbox.on)
			})
		}
	}
}

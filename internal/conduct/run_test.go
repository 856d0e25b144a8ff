package conduct_test

import (
	"bytes"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"leopold/internal/agent"
	"leopold/internal/journal"
	"leopold/internal/journal/inbox"
	"leopold/internal/role"
)

// story runs a test on a calm world, in virtual time.
func story(t *testing.T, items []string, test func(t *testing.T, w *world)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) { test(t, newWorld(0, items...)) })
}

func (w *world) ends(t *testing.T, reason journal.Reason, ticks string) {
	t.Helper()
	result, _ := w.run(t)
	require.Equal(t, reason, result.Reason, result.Summary)
	require.Equal(t, ticks, w.ticks())
}

func failing(name role.Name, file string, failure agent.Failure) func(*session) *agent.Failure {
	return func(s *session) *agent.Failure {
		if s.role == name && (file == "" || s.file == file) {
			return &failure
		}
		return nil
	}
}

var two = []string{"Make f1", "Make f2"}

func TestFailuresOfTheServiceAreNoFaultOfTheItem(t *testing.T) {
	for _, name := range []role.Name{role.Worker, role.Conductor, role.Reviewer} {
		for reason, kind := range map[journal.Reason]agent.Kind{
			journal.Auth: agent.Auth, journal.Error: agent.Refused, journal.UsageLimit: agent.UsageLimit, journal.APIError: agent.Outage,
		} {
			t.Run(string(name)+"/"+string(reason), func(t *testing.T) {
				story(t, two, func(t *testing.T, w *world) {
					w.model.interfere = failing(name, "", agent.Failure{Kind: kind, ResetsAt: time.Now().Add(7 * time.Hour)})
					began := time.Now()
					w.ends(t, reason, "--")
					assert.Equal(t, reason == journal.APIError, time.Since(began) >= time.Hour)
					assert.Empty(t, w.named(journal.ItemIncomplete))

					w.model.interfere = newModel().interfere
					w.ends(t, journal.PlanComplete, "xx")
					assert.Equal(t, 2, w.state().Iteration)
				})
			})
		}
	}
}

func TestWaitingForAUsageLimitCountsAgainstNoTimeout(t *testing.T) {
	story(t, two, func(t *testing.T, w *world) {
		w.settings.ItemTimeout, w.settings.TimeBudget, w.settings.MaxFailures = time.Minute, time.Minute, 1
		w.model.limitedUntil[usual.Name] = time.Now().Add(20 * time.Minute)
		w.ends(t, journal.PlanComplete, "xx")
		assert.WithinDuration(t, w.model.limitedUntil[usual.Name], time.Now(), 30*time.Second)
	})
}

func TestTheKillSwitchWorksDuringAWait(t *testing.T) {
	story(t, two, func(t *testing.T, w *world) {
		w.model.limitedUntil[usual.Name] = time.Now().Add(time.Hour)
		thrown := time.Now().Add(time.Minute)
		time.AfterFunc(time.Minute, func() { w.look(func() { w.stop = true }) })
		w.ends(t, journal.KillSwitch, "--")
		assert.WithinDuration(t, thrown, time.Now(), 2*time.Second)
	})
}

func TestAKillSwitchAtTheStartCallsNoModel(t *testing.T) {
	story(t, two, func(t *testing.T, w *world) {
		w.stop = true
		w.ends(t, journal.KillSwitch, "--")
		assert.Zero(t, w.model.calls)
	})
}

func TestRunningAgainGetsRoundNoBudget(t *testing.T) {
	for reason, limit := range map[journal.Reason]func(*world){
		journal.BudgetExceeded:  func(w *world) { w.settings.BudgetUSD = 4 * callCost },
		journal.IterationBudget: func(w *world) { w.settings.MaxIterations = 1 },
		journal.TimeBudget:      func(w *world) { w.settings.TimeBudget = 150 * time.Second },
	} {
		story(t, two, func(t *testing.T, w *world) {
			w.model.latency = func(role.Name, string) time.Duration { return time.Minute }
			limit(w)
			w.ends(t, reason, "x-")
			calls := w.model.calls
			w.ends(t, reason, "x-")
			assert.Equal(t, calls, w.model.calls, reason)
		})
	}
}

func TestAnItemThatRunsTooLongFails(t *testing.T) {
	story(t, two, func(t *testing.T, w *world) {
		w.settings.ItemTimeout, w.settings.MaxFailures = time.Minute, 1
		w.model.latency = func(role.Name, string) time.Duration { return time.Hour }
		w.ends(t, journal.RepeatedFailure, "--")
		assert.Contains(t, w.state().StoppedDetail, "item_timeout")
	})
}

func TestTheFirstTwoHandOversAreNotFailures(t *testing.T) {
	story(t, two, func(t *testing.T, w *world) {
		w.settings.MaxFailures = 1
		w.model.interfere = failing(role.Worker, "", agent.Failure{Kind: agent.ContextFull})
		w.ends(t, journal.RepeatedFailure, "--")
		var outcomes []journal.Outcome
		for _, e := range w.named(journal.ItemIncomplete) {
			outcomes = append(outcomes, e.Outcome)
		}
		assert.Equal(t, []journal.Outcome{journal.HandedOver, journal.HandedOver, journal.Failed}, outcomes)
	})
}

func TestADeadJudgeTicksNothing(t *testing.T) {
	for _, name := range []role.Name{role.Conductor, role.Reviewer} {
		story(t, two, func(t *testing.T, w *world) {
			w.model.interfere = failing(name, "", agent.Failure{Kind: agent.Ended})
			w.ends(t, journal.RepeatedFailure, "--")
		})
	}
}

func TestAFailingItemHoldsUpOnlyItsDependents(t *testing.T) {
	story(t, []string{"Make f1", "(after: 1) Make f2", "Make f3", "(after: 3) Make f4"}, func(t *testing.T, w *world) {
		w.settings.Parallel = 3
		w.model.interfere = failing(role.Reviewer, "f1", agent.Failure{Kind: agent.Ended})
		w.ends(t, journal.RepeatedFailure, "--xx")
		assert.Equal(t, files{"shared": "", "f3": "good", "f4": "good"}, w.spaces[0].files, "work that was built on a failure landed")
		assert.Len(t, w.spaces, 3, "the lanes with unfinished work stay")
	})
}

func TestAnItemRewordedWhileItRunsIsNotTickedAndItsWorkIsKept(t *testing.T) {
	story(t, []string{"Make f1", "(after: 1) Make f2"}, func(t *testing.T, w *world) {
		w.settings.Parallel = 2
		w.model.hear = func(s *session, _ string) {
			if s.file == "f2" {
				w.planFile = bytes.Replace(w.planFile, []byte("f2"), []byte("f3"), 1)
			}
		}
		w.ends(t, journal.PlanComplete, "xx")
		assert.NotContains(t, w.spaces[0].files, "f2")
		require.Len(t, w.shelf, 1)
		assert.Equal(t, "good", w.trees[w.shelf[0]]["f2"])
		assert.Len(t, w.named(journal.ItemLeft), 1)
	})
}

func TestAPlanThatTurnsInvalidLeavesTheLastGoodOneInForce(t *testing.T) {
	story(t, two, func(t *testing.T, w *world) {
		invalid := []byte("- [ ] (after: 9) Make f7\n")
		w.model.hear = func(*session, string) { w.planFile = invalid }
		w.ends(t, journal.PlanComplete, "-")
		assert.Equal(t, invalid, w.planFile, "the person's file was overwritten")
		assert.Len(t, w.named(journal.ItemDone), 2)
		assert.Len(t, w.named(journal.Warning), 1)
	})
}

func TestEditsMadeWhileStoppedAreNotTheItems(t *testing.T) {
	story(t, two, func(t *testing.T, w *world) {
		w.model.interfere = failing(role.Conductor, "", agent.Failure{Kind: agent.Auth})
		w.ends(t, journal.Auth, "--")
		w.spaces[0].files["mine"], w.model.interfere = "my edit", newModel().interfere
		w.ends(t, journal.PlanComplete, "xx")
		entry := w.ledger["Make f1"]
		assert.Equal(t, []string{"f1"}, differing(w.trees[entry.Before], w.trees[entry.After]))
	})
}

func TestSteeringReachesTheBusyWorkerAndEveryLaterOne(t *testing.T) {
	story(t, two, func(t *testing.T, w *world) {
		w.model.latency = func(role.Name, string) time.Duration { return time.Minute }
		time.AfterFunc(time.Second, func() { w.look(func() { w.inbox = []inbox.Note{{Text: "Use tabs."}} }) })
		heard := map[string]int{}
		w.model.hear = func(s *session, message string) {
			if s.role == role.Worker && strings.Contains(message, "Use tabs.") {
				heard[s.file]++
			}
		}
		w.ends(t, journal.PlanComplete, "xx")
		assert.Equal(t, map[string]int{"f1": 1, "f2": 1}, heard)
	})
}

func TestARouteStaysTakenThroughACrashAtEveryStep(t *testing.T) {
	for _, status := range []string{"0", "1"} {
		for at, crashed := 1, true; crashed; at++ {
			items := []string{"@tool `exit " + status + "`\n  @on exit=0 -> 2\n  @on exit!=0 -> 3", "(after: 1) Make f0", "(after: 1) Make f1"}
			story(t, items, func(t *testing.T, w *world) {
				w.crashAt = at
				_, alive := w.run(t)
				crashed = !alive
				w.crashAt = 0
				w.ends(t, journal.PlanComplete, map[string]string{"0": "xx-", "1": "--x"}[status])
				assert.Equal(t, files{"shared": "", "f" + status: "good"}, w.spaces[0].files)
			})
		}
	}
}

func TestASignalThatNeverComesIsADeadlock(t *testing.T) {
	story(t, []string{"Make f1\n  @emit a=1\n  @emit a=2", "Make f2\n  @needs a"}, func(t *testing.T, w *world) {
		w.ends(t, journal.Deadlock, "x-")
	})
}

func TestRunningACompletePlanAgainKeepsItsRun(t *testing.T) {
	story(t, two, func(t *testing.T, w *world) {
		w.ends(t, journal.PlanComplete, "xx")
		first := w.state()
		w.ends(t, journal.PlanComplete, "xx")
		assert.Equal(t, first.Run, w.state().Run)
		assert.InDelta(t, first.SpentUSD, w.state().SpentUSD, 0)

		w.planFile = append(w.planFile, "- [ ] Make f3\n"...)
		w.ends(t, journal.PlanComplete, "xxx")
		assert.Equal(t, 1, w.state().Iteration, "new work is a new run")
	})
}

func TestAToolThatTurnsACheckRedIsNotTicked(t *testing.T) {
	story(t, []string{"@tool `break`", "Make f1"}, func(t *testing.T, w *world) {
		w.ends(t, journal.RepeatedFailure, "--")
		assert.Equal(t, 1, w.state().Iteration)
	})
}

func TestAGreenTreeIsNotCheckedAgain(t *testing.T) {
	story(t, two, func(t *testing.T, w *world) {
		w.ends(t, journal.PlanComplete, "xx")
		assert.Len(t, w.named(journal.Check), 3, "once before the run and once for each item")
	})
}

func TestACheckThatWentGreenMustStayGreen(t *testing.T) {
	story(t, two, func(t *testing.T, w *world) {
		w.spaces[0].files["f1"] = "broken"
		w.model.hear = func(s *session, _ string) {
			if s.file == "f2" {
				s.files()["other"] = "broken"
			}
		}
		w.ends(t, journal.RepeatedFailure, "x-")
	})
}

func TestAnOptionalRoleThatIsRefusedEndsNothing(t *testing.T) {
	for _, name := range []role.Name{role.Router, role.Planner} {
		story(t, two, func(t *testing.T, w *world) {
			w.settings.SmartRouting, w.settings.Parallel = true, 2
			w.model.interfere = failing(name, "", agent.Failure{Kind: agent.Refused})
			w.ends(t, journal.PlanComplete, "xx")
		})
	}
}

func TestACheckoutThatTurnsRedDuringTheReviewIsNotTicked(t *testing.T) {
	story(t, two, func(t *testing.T, w *world) {
		w.model.hear = func(s *session, _ string) {
			if s.role == role.Reviewer {
				s.files()["other"] = "broken"
			}
		}
		w.ends(t, journal.RepeatedFailure, "--")
	})
}

func TestABegunItemWaitsForAPrerequisiteThatItIsGiven(t *testing.T) {
	story(t, []string{"Make f1"}, func(t *testing.T, w *world) {
		w.model.interfere = failing(role.Reviewer, "f1", agent.Failure{Kind: agent.Ended})
		w.ends(t, journal.RepeatedFailure, "-")
		w.planFile, w.model.interfere = []byte("- [ ] (after: 2) Make f1\n- [ ] Make f2\n"), newModel().interfere
		w.ends(t, journal.PlanComplete, "xx")
		assert.Equal(t, "Make f2", w.named(journal.ItemDone)[0].Item)
		for title, entry := range w.ledger {
			assert.Equal(t, []string{title[len("Make "):]}, differing(w.trees[entry.Before], w.trees[entry.After]))
		}
	})
}

func TestTheTicksOfAnInvalidPlanAreStillLeopolds(t *testing.T) {
	story(t, two, func(t *testing.T, w *world) {
		w.settings.MaxIterations = 1
		w.model.hear = func(*session, string) {
			w.planFile = []byte("- [ ] Make f1\n- [x] Make f2\n- [ ] (after: 9) Make f3\n")
		}
		w.ends(t, journal.IterationBudget, "x--")
	})
}

func TestAWorkerIsNotBlamedForTheUnlandedWorkThatItStartedOn(t *testing.T) {
	story(t, []string{"Make f1", "(after: 1) Make f2"}, func(t *testing.T, w *world) {
		w.settings.Parallel, w.settings.MaxFailures = 2, 1
		w.model.latency = func(name role.Name, file string) time.Duration {
			return map[bool]time.Duration{true: time.Minute, false: time.Second}[name == role.Reviewer && file == "f1"]
		}
		// What item 2 starts on is red only together with item 2, until the person mends it.
		w.spaces[0].files["fragile"] = "f2"
		time.AfterFunc(30*time.Second, func() { w.look(func() { delete(w.spaces[0].files, "fragile") }) })
		w.ends(t, journal.PlanComplete, "xx")
		assert.Empty(t, w.named(journal.Instruction))
	})
}

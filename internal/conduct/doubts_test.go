package conduct_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"leopold/internal/agent"
	"leopold/internal/evidence"
	"leopold/internal/journal"
	"leopold/internal/journal/inbox"
	"leopold/internal/role"
)

func (w *world) instructions() string {
	var texts []string
	for _, e := range w.named(journal.Instruction) {
		texts = append(texts, e.Text)
	}
	return strings.Join(texts, "\n")
}

// inBothPlaces runs a story in the checkout, and again in lanes.
func inBothPlaces(t *testing.T, items []string, test func(t *testing.T, w *world)) {
	t.Helper()
	for _, workers := range []int{1, 2} {
		t.Run(fmt.Sprint("parallel=", workers), func(t *testing.T) {
			story(t, items, func(t *testing.T, w *world) {
				w.settings.Parallel = workers
				test(t, w)
			})
		})
	}
}

func TestADoubtThatIsNotAcceptedIsARedResult(t *testing.T) {
	for name, accepts := range map[string][]role.Acceptance{
		"a bare finish": nil,
		"no reason":     {{Doubt: evidence.WeakerChecks, Why: " none "}},
		"another kind":  {{Doubt: evidence.ErasedWork, Why: "It was asked for."}},
	} {
		story(t, []string{"Weaken f1"}, func(t *testing.T, w *world) {
			w.settings.MaxFailures = 1
			w.model.answer = replying(role.Conductor, role.Verdict{Ruling: role.Finish, Accepts: accepts})
			reviewed := w.overhear(role.Reviewer)

			w.ends(t, journal.RepeatedFailure, "-")
			assert.Len(t, w.named(journal.Instruction), 2, name)
			assert.Contains(t, w.instructions(), "tests of f1 lost lines")
			assert.Contains(t, (*reviewed)[0], "Leopold doubt: weaker_checks")
		})
	}
}

func TestWhatAReadOnlyItemsScriptChangesCanRaiseADoubt(t *testing.T) {
	for _, accepted := range []bool{false, true} {
		story(t, []string{"@verify Try f1"}, func(t *testing.T, w *world) {
			w.settings.MaxFailures = 1
			w.model.lenient = func() bool { return accepted }
			w.model.afterWork = func(s *session) { s.files()["tests of f1"] = "weaker" }

			if accepted {
				w.ends(t, journal.PlanComplete, "x")
				assert.Len(t, w.named(journal.Doubt), 1)
			} else {
				w.ends(t, journal.RepeatedFailure, "-")
				assert.Contains(t, w.instructions(), "tests of f1 lost lines")
			}
		})
	}
}

func replying(name role.Name, reply role.Reply) func(*session) role.Reply {
	return func(s *session) role.Reply {
		if s.role == name {
			return reply
		}
		return nil
	}
}

func TestAnAcceptedDoubtIsKeptWithItsReasonAndCostsNoFurtherCall(t *testing.T) {
	inBothPlaces(t, []string{"Weaken f1"}, func(t *testing.T, w *world) {
		w.model.lenient = func() bool { return true }
		w.ends(t, journal.PlanComplete, "x")

		require.Len(t, w.ledger["Weaken f1"].Doubts, 1)
		assert.Equal(t, "It was asked for.", w.ledger["Weaken f1"].Doubts[0].Why)
		assert.Equal(t, 3, w.model.calls)
	})
}

func TestARedCheckExcusesOnlyTheFailuresThatItHad(t *testing.T) {
	inBothPlaces(t, []string{"Make f1", "(after: 1) Make f2"}, func(t *testing.T, w *world) {
		w.spaces[0].files["old"] = "broken"
		w.model.afterWork = func(s *session) {
			if s.file == "f2" {
				s.files()["new"] = "broken"
			}
		}

		w.ends(t, journal.RepeatedFailure, "x-")
		assert.Contains(t, w.instructions(), "Leopold doubt: new_failures")
		assert.Contains(t, w.instructions(), "also shows:\nnew\n")
	})
}

func TestAFailureThatWasAcceptedIsNotTheNextItemsFault(t *testing.T) {
	inBothPlaces(t, []string{"Make f1", "(after: 1) Make f2"}, func(t *testing.T, w *world) {
		w.spaces[0].files["old"] = "broken"
		w.checkTakes = time.Minute
		w.model.afterWork = func(s *session) { s.files()["new"] = "broken" }
		accepts := []role.Acceptance{{Doubt: evidence.NewFailuresDoubt, Why: "The test comes first."}}
		w.model.answer = replying(role.Conductor, role.Verdict{Ruling: role.Finish, Accepts: accepts})

		w.ends(t, journal.ChecksFailing, "xx")
		assert.Len(t, w.named(journal.Doubt), 1)
		assert.Equal(t, []string{"new"}, w.ledger["Make f1"].Checks[0].NewFailures)
		assert.Empty(t, w.ledger["Make f2"].Checks[0].NewFailures)
	})
}

func TestNoCommandMayAddAFailureToARedCheck(t *testing.T) {
	inBothPlaces(t, []string{"@tool `break`"}, func(t *testing.T, w *world) {
		w.spaces[0].files["old"] = "broken"
		w.ends(t, journal.RepeatedFailure, "-")
	})
}

func TestASecretInTheChangeIsRedAndReachesNoPrompt(t *testing.T) {
	story(t, []string{"Make f1"}, func(t *testing.T, w *world) {
		w.model.afterWork = func(s *session) { s.files()["example"] = secret }
		w.model.hear = func(_ *session, message string) { assert.NotContains(t, message, secret) }

		w.ends(t, journal.RepeatedFailure, "-")
		assert.Contains(t, w.instructions(), "example:1")
		assert.NotEmpty(t, w.named(journal.Hypothesis), "no prompt had the diff")
	})
}

func TestASecretThatACheckWritesIsRed(t *testing.T) {
	inBothPlaces(t, []string{"Make f1"}, func(t *testing.T, w *world) {
		w.model.afterWork = func(s *session) { s.files()["snapshot"] = "empty" }
		w.duringCheck = func(s *space) {
			if s.files["snapshot"] != "" {
				s.files["snapshot"] = secret
			}
		}
		w.ends(t, journal.RepeatedFailure, "-")
		assert.Contains(t, w.instructions(), "snapshot:1")
	})
}

func TestAFixerThatFailsAndThenPassesIsNotFlaky(t *testing.T) {
	inBothPlaces(t, []string{"Make f1"}, func(t *testing.T, w *world) {
		w.model.afterWork = func(s *session) { s.files()["style"] = "untidy" }
		w.flake = func() bool { return w.checkRuns == 2 }
		w.duringCheck = func(s *space) {
			if s.files["style"] != "" {
				s.files["style"] = "tidy"
			}
		}
		w.ends(t, journal.PlanComplete, "x")
		assert.NotContains(t, w.outcomes(journal.Check), journal.Flaky)
	})
}

func TestACommandThatFailsIsNotRunAgainUnasked(t *testing.T) {
	story(t, []string{"@tool `need never`"}, func(t *testing.T, w *world) {
		w.ends(t, journal.RepeatedFailure, "-")
		assert.Equal(t, 1, w.state().Iteration)
	})
}

func TestACommandThatSucceededIsNotRunAgainAfterACrashInItsChecks(t *testing.T) {
	inBothPlaces(t, []string{"@tool `make f1`"}, func(t *testing.T, w *world) {
		w.duringCheck = func(s *space) { w.dead = w.dead || s.files["f1"] == "good" }
		w.run(t)
		w.duringCheck = func(*space) {}

		w.ends(t, journal.PlanComplete, "x")
		assert.Len(t, w.named(journal.Activity), 1)
	})
}

func TestWhatAFixerWritesIsChecked(t *testing.T) {
	inBothPlaces(t, []string{"Make f1"}, func(t *testing.T, w *world) {
		w.duringCheck = func(s *space) {
			if s.files["f1"] == "good" {
				s.files["f1"] = "broken"
			}
		}
		w.ends(t, journal.RepeatedFailure, "-")
	})
}

func TestWhatElseAChecksWritesInALaneDoesNotLand(t *testing.T) {
	story(t, []string{"Make f1", "Make f2", "(after: 1, 2) Make f3"}, func(t *testing.T, w *world) {
		w.settings.Parallel = 2
		w.duringCheck = func(s *space) {
			if s.number > 0 {
				s.files["coverage"] = fmt.Sprint(w.checkRuns)
			}
		}

		w.ends(t, journal.PlanComplete, "xxx")
		assert.NotContains(t, w.spaces[0].files, "coverage")
		assert.Equal(t, 5, w.checkRuns)
	})
}

func TestRedInOneTurnAndGreenInTheNextOnTheSameFilesIsFlaky(t *testing.T) {
	story(t, []string{"Make f1"}, func(t *testing.T, w *world) {
		w.flake = func() bool { return w.checkRuns == 2 || w.checkRuns == 3 }
		w.ends(t, journal.PlanComplete, "x")
		assert.Equal(t, journal.Flaky, w.ledger["Make f1"].Checks[0].Outcome)
	})
}

func TestNoNewStartExcusesWhatAnUnfinishedItemBroke(t *testing.T) {
	for name, restart := range map[string]func(*world){
		"--fresh":   func(w *world) { w.fresh = true },
		"reworded":  func(w *world) { w.planFile = []byte("- [ ] Make f1 again\n") },
		"with both": func(w *world) { w.fresh, w.planFile = true, []byte("- [ ] Make f1 again\n") },
	} {
		t.Run(name, func(t *testing.T) {
			story(t, []string{"Make f1"}, func(t *testing.T, w *world) {
				w.model.afterWork = func(s *session) { s.files()["other"] = "broken" }
				w.ends(t, journal.RepeatedFailure, "-")

				restart(w)
				w.model.afterWork = func(*session) {}
				w.ends(t, journal.RepeatedFailure, "-")
				w.ends(t, journal.RepeatedFailure, "-")
			})
		})
	}
}

func TestAfterFreshAnItemsEarlierWorkIsStillItsChange(t *testing.T) {
	story(t, []string{"Make f1"}, func(t *testing.T, w *world) {
		w.model.interfere = failing(role.Conductor, "", agent.Failure{Kind: agent.Auth})
		w.ends(t, journal.Auth, "-")

		w.fresh, w.model.interfere = true, newModel().interfere
		w.ends(t, journal.PlanComplete, "x")
		assert.Equal(t, []string{"f1"}, w.ledger["Make f1"].Files)
	})
}

func TestWhatThePersonBreaksBetweenLaunchesIsNoItemsFault(t *testing.T) {
	inBothPlaces(t, []string{"Make f1", "(after: 1) Make f2"}, func(t *testing.T, w *world) {
		w.settings.MaxIterations = 1
		w.ends(t, journal.IterationBudget, "x-")

		w.settings.MaxIterations = 2
		w.spaces[0].files["mine"] = "broken"
		w.ends(t, journal.ChecksFailing, "xx")
	})
}

func TestAResultIsNotReusedOnceSomethingHasRun(t *testing.T) {
	story(t, []string{"Make f1", "@gate Judge f2"}, func(t *testing.T, w *world) {
		w.model.afterWork = func(s *session) {
			if s.file == "f2" {
				w.flake = func() bool { return true }
			}
		}
		w.ends(t, journal.ChecksFailing, "xx")
	})
}

func TestAResultIsNotReusedOnceThePersonHasActed(t *testing.T) {
	story(t, []string{"Make f1", "@human Approve f2"}, func(t *testing.T, w *world) {
		w.waits = true
		time.AfterFunc(time.Hour, func() {
			w.look(func() {
				w.spaces[0].huge = "broken"
				w.inbox = append(w.inbox, inbox.Note{Answers: w.state().Asking()[0], Text: "Done."})
			})
		})
		w.ends(t, journal.ChecksFailing, "xx")
	})
}

func TestWhatThePersonMendsBetweenLaunchesIsNoLongerExcused(t *testing.T) {
	story(t, two, func(t *testing.T, w *world) {
		w.spaces[0].huge = "broken"
		w.settings.MaxIterations = 1
		w.ends(t, journal.IterationBudget, "x-")

		w.spaces[0].huge = ""
		w.settings.MaxIterations = 10
		w.model.afterWork = func(s *session) { s.spaces[0].huge = "broken" }
		w.ends(t, journal.RepeatedFailure, "x-")
	})
}

func TestACheckThatPassesOnceIgnoredFilesAreMendedIsNotFlaky(t *testing.T) {
	story(t, []string{"Make f1"}, func(t *testing.T, w *world) {
		w.model.afterWork = func(s *session) {
			s.spaces[0].huge = map[string]string{"": "broken", "broken": "mended"}[s.spaces[0].huge]
		}
		w.ends(t, journal.PlanComplete, "x")
		assert.Equal(t, []journal.Outcome{journal.Green, journal.Red, journal.Green}, w.outcomes(journal.Check))
	})
}

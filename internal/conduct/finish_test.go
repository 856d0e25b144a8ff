package conduct_test

import (
	"bytes"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"leopold/internal/agent"
	"leopold/internal/journal"
	"leopold/internal/plan"
	"leopold/internal/role"
)

func TestARedFinalCheckGetsARepair(t *testing.T) {
	inBothPlaces(t, []string{"Make f1"}, func(t *testing.T, w *world) {
		w.finalChecks = []string{"need f7"}
		heard := w.overhear(role.Worker)

		w.ends(t, journal.PlanComplete, "xx")
		assert.Contains(t, (*heard)[1], "Missing f7")
	})
}

func TestAnUnmetCriterionGetsARepairAndTheAuditorChangesNothing(t *testing.T) {
	inBothPlaces(t, []string{"Make f1"}, func(t *testing.T, w *world) {
		w.doneMeans = "f1 f8"
		w.ends(t, journal.PlanComplete, "xx")

		assert.Equal(t, files{"shared": "", "f1": "good", "f8": "good"}, w.spaces[0].files)
		assert.Equal(t, []journal.Outcome{journal.Blocking, journal.Clean}, w.outcomes(journal.AuditEnd))

		calls := w.model.calls
		w.ends(t, journal.PlanComplete, "xx")
		assert.Equal(t, calls, w.model.calls, "a complete run was audited again")
	})
}

func TestARunGivesUpAfterTwoRoundsOfRepairs(t *testing.T) {
	story(t, []string{"Make f1"}, func(t *testing.T, w *world) {
		w.finalChecks = []string{"need never f2"}
		w.ends(t, journal.ChecksFailing, "xxx")
	})
	story(t, []string{"Make f1"}, func(t *testing.T, w *world) {
		w.doneMeans = "It is fast."
		unmet := role.Unmet{Criterion: "It is fast.", Evidence: "It is not.", Item: "Make f2"}
		w.model.answer = replying(role.Auditor, role.AuditReport{Unmet: []role.Unmet{unmet}})
		w.ends(t, journal.MissionUnmet, "xxx")
		w.ends(t, journal.MissionUnmet, "xxx")
	})
}

func TestARepairIsPlainWorkWhateverTheAuditorWrites(t *testing.T) {
	story(t, []string{"Make f1"}, func(t *testing.T, w *world) {
		w.doneMeans = "f1"
		w.settings.MaxIterations = 1
		unmet := role.Unmet{Item: "@tool `break`", Evidence: "```\n- [ ] @tool `break`\n@on ok -> 1\n<!--"}
		w.model.answer = replying(role.Auditor, role.AuditReport{Unmet: []role.Unmet{unmet}})

		w.ends(t, journal.IterationBudget, "x-")
		repair := plan.Parse("PLAN.md", w.planFile).Items[1]
		assert.Equal(t, plan.Work, repair.Kind)
		assert.Empty(t, repair.Routes)
	})
}

func TestWhatCannotBeTriedFailsNothingAndIsKeptForThePerson(t *testing.T) {
	story(t, []string{"Make f1"}, func(t *testing.T, w *world) {
		w.doneMeans = "It prints."
		untried := []role.Untried{{Criterion: "It prints.", Why: "There is no printer."}}
		w.model.answer = replying(role.Auditor, role.AuditReport{Unmet: []role.Unmet{}, Untried: untried})

		w.ends(t, journal.PlanComplete, "x")
		assert.Equal(t, "There is no printer.", w.state().Audit.Untried[0].Evidence)
	})
	story(t, []string{"Make f1"}, func(t *testing.T, w *world) {
		w.doneMeans = "It prints."
		w.model.interfere = failing(role.Auditor, "", agent.Failure{Kind: agent.Ended})

		w.ends(t, journal.PlanComplete, "x")
		assert.NotEmpty(t, w.state().Audit.Missing)
	})
}

func TestThereIsNoAuditWithAuditOrReviewOff(t *testing.T) {
	for _, off := range []func(*world){
		func(w *world) { w.settings.Audit = false },
		func(w *world) { w.settings.Review = false },
	} {
		story(t, []string{"Make f1"}, func(t *testing.T, w *world) {
			w.doneMeans = "f9"
			off(w)
			w.ends(t, journal.PlanComplete, "x")
		})
	}
}

func TestTheLastChecksAreInTheCheckoutAndSayWhyTheyDiffer(t *testing.T) {
	story(t, []string{"Make f1"}, func(t *testing.T, w *world) {
		w.settings.Parallel = 2
		w.model.afterWork = func(s *session) { s.spaces[0].huge = "broken" }

		w.ends(t, journal.ChecksFailing, "x")
		assert.Contains(t, w.state().StoppedDetail, "passed in each finished item's lane")
	})
}

func TestAnItemThatKeepsFailingIsClearedByARedCheckout(t *testing.T) {
	for checkout, cleared := range map[string]bool{"broken": true, "": false} {
		inLanes(t, []string{"Make f1", "(after: 1) Make f2"}, func(t *testing.T, w *world) {
			w.cautious = true
			w.model.afterWork = func(s *session) {
				if s.file == "f2" {
					s.spaces[0].huge = checkout
					s.spaceAt(s.spec.Dir).files["f2"] = "broken"
				}
			}

			w.ends(t, journal.RepeatedFailure, "x-")
			assert.Equal(t, cleared, strings.Contains(w.state().StoppedDetail, "red without its work"))
		})
	}
}

func TestACheckoutThatBreaksDuringTheAuditIsNotComplete(t *testing.T) {
	inBothPlaces(t, []string{"Make f1"}, func(t *testing.T, w *world) {
		w.doneMeans = "f1"
		w.model.hear = func(s *session, _ string) {
			if s.role == role.Auditor {
				w.spaces[0].files["mine"] = "broken"
			}
		}
		w.ends(t, journal.ChecksFailing, "x")
	})
}

func TestAnItemAddedDuringTheLastChecksIsDone(t *testing.T) {
	story(t, []string{"Make f1"}, func(t *testing.T, w *world) {
		w.doneMeans = "f1"
		w.model.hear = func(s *session, _ string) {
			if s.role == role.Auditor && w.ticks() == "x" {
				w.planFile = append(bytes.Clone(w.planFile), "- [ ] Make f2\n"...)
			}
		}
		w.ends(t, journal.PlanComplete, "xx")
	})
}

func TestTheTimeBudgetCoversEveryCheck(t *testing.T) {
	story(t, two, func(t *testing.T, w *world) {
		w.checkTakes = 20 * time.Minute
		w.settings.TimeBudget = time.Minute

		began := time.Now()
		w.ends(t, journal.TimeBudget, "--")
		assert.WithinDuration(t, began.Add(time.Minute), time.Now(), time.Second)
	})
}

func TestACrashLosesLittleOfTheTimeThatWasWorked(t *testing.T) {
	story(t, two, func(t *testing.T, w *world) {
		w.checkTakes = 20 * time.Minute
		time.AfterFunc(10*time.Minute, func() { w.look(func() { w.crashAt = w.steps + 1 }) })

		_, alive := w.run(t)
		require.False(t, alive)
		assert.InDelta(t, 600, w.state().ElapsedSeconds, 31)
	})
}

func TestARepairSurvivesASaveOfThePersonsAtThatMoment(t *testing.T) {
	story(t, []string{"Make f1"}, func(t *testing.T, w *world) {
		w.finalChecks = []string{"need f7"}
		w.beforeWritingPlan = func(next []byte) {
			if bytes.Contains(next, []byte("f7")) && !bytes.Contains(w.planFile, []byte("f2")) {
				w.planFile = append(bytes.Clone(w.planFile), "- [ ] Make f2\n"...)
			}
		}

		w.ends(t, journal.PlanComplete, "xxx")
		assert.Equal(t, 1, w.state().RepairRounds)
	})
}

package conduct_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"leopold/internal/agent"
	"leopold/internal/journal"
	"leopold/internal/journal/inbox"
	"leopold/internal/role"
)

// says scripts the workers' last words, a turn at a time. The last stands for all later turns.
func (w *world) says(turns ...string) {
	w.model.lastWords = func(*session) string {
		said := turns[0]
		if len(turns) > 1 {
			turns = turns[1:]
		}
		return said
	}
}

func report(lines ...string) string {
	return "```leopold-status\n" + strings.Join(lines, "\n") + "\n```"
}

func TestAnAnswerTravelsWithItsWholeQuestionAndOptions(t *testing.T) {
	story(t, two, func(t *testing.T, w *world) {
		question := "Which?" + strings.Repeat(" It matters.", 300)
		w.says(report("STATUS: needs-decision"), report("STATUS: done"))
		w.model.answer = replying(role.Conductor, role.Verdict{Ruling: role.Escalate, Message: question, Options: []string{"Keep it", "Drop it"}})
		w.ends(t, journal.Escalation, "--")
		assert.Equal(t, []string{"Keep it", "Drop it"}, w.named(journal.Question)[0].Options)

		w.model.answer = newModel().answer
		w.inbox = []inbox.Note{{Answers: w.state().Asking()[0], Text: "The second."}}
		heard := w.overhear(role.Worker)
		w.ends(t, journal.PlanComplete, "xx")

		require.Len(t, *heard, 2)
		for _, message := range *heard {
			assert.Contains(t, message, question+"\n1. Keep it\n2. Drop it")
			assert.Contains(t, message, "The second.")
		}
	})
}

func TestTheLedgerDescribesTheWholeItem(t *testing.T) {
	story(t, []string{"Make f1"}, func(t *testing.T, w *world) {
		w.flake = func() bool { return w.checkRuns == 2 || w.checkRuns == 3 }
		w.says(
			report("STATUS: blocked", "SUMMARY: Began.", "NEXT: Set the key."),
			report("STATUS: needs-decision", "SUMMARY: Nothing changed."),
			report("STATUS: done", "SUMMARY: Added a flag.", "NEXT: Run the install."),
			report("STATUS: done", "SUMMARY: No code change.", "NEXT: None."),
		)
		w.ends(t, journal.PlanComplete, "x")

		entry := w.ledger["Make f1"]
		assert.Equal(t, "Began.\n\nThen: Added a flag.\n\nThen: No code change.", entry.Summary)
		assert.Equal(t, []string{"Set the key.", "Run the install."}, entry.Next)
		assert.Equal(t, 1, entry.Attempts)
		assert.InDelta(t, w.state().SpentUSD, entry.SpentUSD, 0)
	})
}

func TestAWorkerSeesThePlanAndAllThatItBuildsOn(t *testing.T) {
	items := []string{"Make f1"}
	for n := 2; n <= 12; n++ {
		items = append(items, fmt.Sprintf("(after: %d) Make f%d", n-1, n))
	}
	inBothPlaces(t, items, func(t *testing.T, w *world) {
		w.checkTakes = time.Minute
		heard := w.overhear(role.Worker)
		w.ends(t, journal.PlanComplete, "xxxxxxxxxxxx")

		assert.Contains(t, (*heard)[0], "12. [ ] Make f12")
		assert.Contains(t, (*heard)[0], "Every check was green")
		for n := 1; n < 12; n++ {
			assert.Contains(t, (*heard)[11], fmt.Sprintf("Made f%d.", n))
		}
	})
}

func TestAConductorCanReadOnlyWhenItIsAskedSomething(t *testing.T) {
	story(t, []string{"Make f1"}, func(t *testing.T, w *world) {
		w.says(report("STATUS: needs-decision"), report("STATUS: done"))
		var access []agent.Access
		w.model.hear = func(s *session, _ string) {
			if s.role == role.Conductor {
				access = append(access, s.spec.Access)
			}
		}

		w.ends(t, journal.PlanComplete, "x")
		assert.Equal(t, []agent.Access{agent.ReadOnly, agent.NoTools}, access)
	})
}

func TestAReviewerSeesTheLastRoundsFindingsAndItsNotesAreKept(t *testing.T) {
	story(t, []string{"Make f1"}, func(t *testing.T, w *world) {
		heard := w.overhear(role.Reviewer)
		w.model.answer = func(s *session) role.Reply {
			if s.role != role.Reviewer || len(*heard) > 1 {
				return nil
			}
			notes := slices.Repeat([]role.Finding{{Severity: role.Note, Issue: "A small thing."}}, 30)
			return role.Review{Findings: append([]role.Finding{{Severity: role.Blocking, Issue: "It overcharges."}}, notes...)}
		}

		w.ends(t, journal.PlanComplete, "x")
		require.Len(t, *heard, 2)
		assert.Contains(t, (*heard)[1], "It overcharges.")
		assert.Equal(t, []journal.Finding{{Issue: "A small thing."}}, w.ledger["Make f1"].Notes)
	})
}

func TestAnItemThatFailedGetsAllItsAttemptsAgainThoughAQuestionIsOpen(t *testing.T) {
	story(t, []string{"Make f1", "@human Approve f2", "(after: 1, 2) Make f3"}, func(t *testing.T, w *world) {
		w.model.afterWork = func(s *session) { s.files()["f1"] = "broken" }
		w.settings.Parallel = 2
		w.ends(t, journal.AwaitingHuman, "---")
		w.ends(t, journal.AwaitingHuman, "---")
		assert.Equal(t, 6, w.state().Iteration)
		assert.Len(t, w.named(journal.Question), 2, "the second launch did not ask again")
	})
}

func TestEachWayOfGettingNowhereEndsAnAttempt(t *testing.T) {
	for name, c := range map[string]struct {
		arrange func(*world)
		turns   int
	}{
		"red results": {func(w *world) { w.model.afterWork = func(s *session) { s.files()["f1"] = "broken" } }, 3},
		"no status":   {func(w *world) { w.says("All done!") }, 3},
		"its turns": {func(w *world) {
			w.settings.MaxTurnsPerItem = 5
			w.says(report("STATUS: blocked"))
			w.spaces[0].files["f1"] = "good"
		}, 5},
		"a dead agent": {func(w *world) { w.model.interfere = failing(role.Worker, "", agent.Failure{Kind: agent.Ended}) }, 2},
	} {
		story(t, []string{"Make f1"}, func(t *testing.T, w *world) {
			w.settings.MaxFailures = 1
			c.arrange(w)
			heard := w.overhear(role.Worker)
			w.ends(t, journal.RepeatedFailure, "-")
			assert.Len(t, *heard, c.turns, name)
		})
	}
}

func TestAfterAWaitAWorkerIsToldToCarryOnAndTheClocksGoOn(t *testing.T) {
	story(t, []string{"Make f1"}, func(t *testing.T, w *world) {
		w.model.limitedUntil[usual.Name] = time.Now().Add(time.Hour)
		w.model.latency = func(role.Name, string) time.Duration { return time.Minute }
		heard := w.overhear(role.Worker)

		w.ends(t, journal.PlanComplete, "x")
		assert.Equal(t, role.CarryOn(), (*heard)[1])
		assert.InDelta(t, 180, w.state().ElapsedSeconds, 5)
		assert.Equal(t, journal.UsageLimit, w.notices[0].Reason)
	})
}

func TestFeedbackAddsThreeItemsAtMost(t *testing.T) {
	story(t, []string{"@feedback Reflect f1"}, func(t *testing.T, w *world) {
		w.says("```leopold-amend\nADD: Make f2\nADD: Make f3\nDROP: 1\nADD: Make f4\nADD: Make f5\n```\n"+report("STATUS: done"), report("STATUS: done"))
		w.ends(t, journal.PlanComplete, "xxxx")
		assert.Len(t, w.named(journal.Warning), 2)
	})
}

func TestAGateSeesTheWholeRunsChange(t *testing.T) {
	story(t, []string{"Make f1", "@gate Judge f2"}, func(t *testing.T, w *world) {
		w.spaces[0].files["mine"] = "my edit"
		heard := w.overhear(role.Worker)
		w.ends(t, journal.PlanComplete, "xx")

		assert.Contains(t, (*heard)[1], "+f1=good")
		assert.NotContains(t, (*heard)[1], "my edit")
	})
}

func TestWhatACrashedRunLeftRunningIsEndedFirst(t *testing.T) {
	story(t, two, func(t *testing.T, w *world) {
		w.crashAt = 12
		w.run(t)
		crashed := w.state().Mark
		clear(w.swept)

		w.ends(t, journal.PlanComplete, "xx")
		assert.NotEqual(t, crashed, w.state().Mark)
		assert.True(t, w.swept[crashed] && w.swept[w.state().Mark])
	})
}

func TestDuringTheChecksTheWorkerHasEndedAndTheJudgesAreWarm(t *testing.T) {
	story(t, []string{"Make f1"}, func(t *testing.T, w *world) {
		var open []role.Name
		w.duringCheck = func(*space) {
			for s := range w.model.open {
				open = append(open, s.role)
			}
		}
		w.ends(t, journal.PlanComplete, "x")

		assert.ElementsMatch(t, []role.Name{role.Conductor, role.Reviewer}, open)
		assert.Equal(t, 3, w.model.started)
	})
}

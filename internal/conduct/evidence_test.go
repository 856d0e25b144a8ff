package conduct_test

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"leopold/internal/journal"
	"leopold/internal/role"
)

// overhear collects the messages that a role is sent.
func (w *world) overhear(name role.Name) *[]string {
	var heard []string
	w.model.hear = func(s *session, message string) {
		if s.role == name {
			heard = append(heard, message)
		}
	}
	return &heard
}

func (w *world) outcomes(name journal.Name) []journal.Outcome {
	var outcomes []journal.Outcome
	for _, e := range w.named(name) {
		outcomes = append(outcomes, e.Outcome)
	}
	return outcomes
}

func TestWorkThatIsGreenAloneAndRedTogetherDoesNotLand(t *testing.T) {
	story(t, []string{"Make f1", "Make f2", "(after: 1, 2) Make f3"}, func(t *testing.T, w *world) {
		w.settings.Parallel = 2
		w.model.latency = func(_ role.Name, file string) time.Duration {
			return map[string]time.Duration{"f1": time.Second, "f2": time.Minute}[file]
		}
		w.model.afterWork = func(s *session) {
			if s.file == "f1" {
				s.files()["fragile"] = "f2"
			}
		}

		w.ends(t, journal.RepeatedFailure, "x--")
		assert.False(t, w.spaces[0].red())
	})
}

func TestARunDoesNotCompleteWhileACheckIsRed(t *testing.T) {
	for _, lanes := range []int{1, 2} {
		story(t, two, func(t *testing.T, w *world) {
			w.settings.Parallel = lanes
			w.spaces[0].files["old"] = "broken"
			w.ends(t, journal.ChecksFailing, "xx")
		})
	}
}

func TestAnAttemptGetsOnlyMaxReviewRoundsOfFixes(t *testing.T) {
	for rounds := range 3 {
		story(t, two, func(t *testing.T, w *world) {
			w.settings.MaxReviewRounds = rounds
			w.settings.MaxFailures = 1
			w.model.afterWork = func(s *session) { s.files()[s.file] = "draft" }

			w.ends(t, journal.RepeatedFailure, "--")
			assert.Len(t, w.named(journal.Instruction), rounds)
			assert.Contains(t, w.state().StoppedDetail, "It is not good.")
		})
	}
}

func TestOnlyATheoryThatHoldsReachesTheNextWorker(t *testing.T) {
	for _, holds := range []bool{true, false} {
		story(t, two, func(t *testing.T, w *world) {
			w.settings.MaxFailures = 2
			w.model.afterWork = func(s *session) { s.files()[s.file] = "broken" }
			w.model.answer = func(s *session) role.Reply {
				if s.role == role.Skeptic {
					return role.Judgement{Holds: holds}
				}
				return nil
			}
			heard := w.overhear(role.Worker)

			w.ends(t, journal.RepeatedFailure, "--")
			assert.Equal(t, holds, strings.Contains(strings.Join(*heard, "\n"), "It was careless."))
		})
	}
}

func TestAVerificationIsNotTickedOnItsWordAlone(t *testing.T) {
	story(t, []string{"@verify Verify f1"}, func(t *testing.T, w *world) {
		w.model.afterWork = func(s *session) { s.files()["other"] = "broken" }
		w.ends(t, journal.RepeatedFailure, "-")
	})
}

func TestAChangeToASensitivePathGetsASecurityReview(t *testing.T) {
	story(t, two, func(t *testing.T, w *world) {
		w.model.afterWork = func(s *session) {
			if s.file == "f2" {
				s.files()["src/login.go"] = "good"
			}
		}
		w.ends(t, journal.PlanComplete, "xx")

		lenses := map[int][]string{}
		for _, review := range w.named(journal.Review) {
			lenses[review.Index] = append(lenses[review.Index], review.Lens)
		}
		assert.Equal(t, map[int][]string{1: {"correctness"}, 2: {"correctness", "security"}}, lenses)
	})
}

func TestACheckThatPassesWhenRunAgainIsFlakyAndBlocksNothing(t *testing.T) {
	story(t, []string{"Make f1"}, func(t *testing.T, w *world) {
		runs := 0
		w.flake = func() bool {
			runs++
			return runs == 2
		}

		w.ends(t, journal.PlanComplete, "x")
		assert.Empty(t, w.named(journal.Instruction))
		assert.Contains(t, w.outcomes(journal.Check), journal.Flaky)
	})
}

func TestAChangeThatNoTreeShowsIsChecked(t *testing.T) {
	story(t, []string{"Make f1"}, func(t *testing.T, w *world) {
		w.spaces[0].files["f1"] = "good"
		w.model.afterWork = func(s *session) { s.spaces[0].huge = "broken" }
		w.ends(t, journal.RepeatedFailure, "-")
	})
}

func TestAMessageThatWasAnsweredIsNotSentAgainAfterACrash(t *testing.T) {
	story(t, []string{"Make f1"}, func(t *testing.T, w *world) {
		heard := w.overhear(role.Worker)
		w.afterStep = func() {
			if w.crashAt == 0 && len(w.named(journal.Cost)) > 0 {
				w.crashAt = w.steps + 1
			}
		}
		_, alive := w.run(t)
		require.False(t, alive)

		w.ends(t, journal.PlanComplete, "x")
		require.Len(t, *heard, 2)
		assert.Equal(t, role.CarryOn(), (*heard)[1])
	})
}

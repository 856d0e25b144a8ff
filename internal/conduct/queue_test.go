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
	"leopold/internal/role"
)

var layers = []string{
	"Make f1", "Make f2", "Make f3", "Make f4",
	"(after: 1) Make f5", "(after: 2, 3) Make f6", "(after: 4) Make f7", "(after: 1, 4) Make f8",
	"(after: 5, 6) Make f9", "(after: 7) Make f10", "(after: 8) Make f11", "(after: 6, 7) Make f12",
}

// slowChecks makes the work and the check take a minute each, and a review no time to speak of.
func (w *world) slowChecks(workers int) {
	w.settings.Parallel = workers
	w.checkTakes = time.Minute
	w.model.latency = func(name role.Name, _ string) time.Duration {
		if name == role.Worker {
			return time.Minute
		}
		return time.Second
	}
}

// startOf returns how long after the run's start an item first began.
func (w *world) startOf(number int) time.Duration {
	starts := w.named(journal.ItemStart)
	i := slices.IndexFunc(starts, func(e journal.Event) bool { return e.Index == number })
	return starts[i].Time.Sub(w.events[0].Time)
}

func TestEachGreenItemIsCheckedOnceAndHoldsUpNoWorker(t *testing.T) {
	story(t, layers, func(t *testing.T, w *world) {
		w.slowChecks(4)
		began := time.Now()
		w.ends(t, journal.PlanComplete, "xxxxxxxxxxxx")

		assert.Equal(t, 1+12+1, w.checkRuns)
		// The first check, three layers of work, the last layer's check, and the check in the checkout.
		assert.WithinDuration(t, began.Add(6*time.Minute), time.Now(), 5*time.Second)
	})
}

func TestOnlyTheWorkerWhoseWorkIsRedHearsOfIt(t *testing.T) {
	story(t, layers, func(t *testing.T, w *world) {
		w.slowChecks(4)
		first := true
		w.model.afterWork = func(s *session) {
			if s.file == "f1" && first {
				s.files()["f1"], first = "broken", false
			}
		}

		w.ends(t, journal.PlanComplete, "xxxxxxxxxxxx")
		require.Len(t, w.named(journal.Instruction), 1)
		assert.Equal(t, 1, w.named(journal.Instruction)[0].Index)
	})
}

func TestAWorkerIsNotBlamedForAClashWithWorkThatNeverLands(t *testing.T) {
	for _, clash := range []string{"fragile", "f2"} {
		story(t, []string{"Make f1", "Make f2", "(after: 1, 2) Make f3"}, func(t *testing.T, w *world) {
			w.slowChecks(2)
			w.cautious = true
			w.model.latency = func(name role.Name, file string) time.Duration {
				return map[string]time.Duration{"workerf2": time.Second, "conductorf1": time.Hour}[string(name)+file]
			}
			w.model.afterWork = func(s *session) {
				if s.file == "f1" {
					s.files()[clash] = "f2"
				}
			}
			w.model.answer = func(s *session) role.Reply {
				if s.role == role.Conductor && s.file == "f1" {
					return role.Verdict{Ruling: role.Escalate, Message: "Your call."}
				}
				return nil
			}

			w.ends(t, journal.Escalation, "-x-")
			assert.Empty(t, w.named(journal.Instruction), clash)
		})
	}
}

func TestChecksThatShareAPortFailNoItem(t *testing.T) {
	story(t, layers, func(t *testing.T, w *world) {
		w.slowChecks(4)
		w.flake = func() bool { return w.checking > 1 }

		w.ends(t, journal.PlanComplete, "xxxxxxxxxxxx")
		assert.Empty(t, w.named(journal.Instruction))
		assert.LessOrEqual(t, w.checkRuns, 14+8, "they went on colliding")
	})
}

func TestWhatStartsEarly(t *testing.T) {
	for name, c := range map[string]struct {
		items    []string
		cautious bool
		early    bool
	}{
		"work after work":    {items: []string{"Make f1", "(after: 1) Make f2"}, early: true},
		"not with a token":   {items: []string{"Make f1", "(after: 1) Make f2"}, cautious: true},
		"not after routes":   {items: []string{"Make f1\n  @on ok -> 2", "(after: 1) Make f2"}},
		"not a command":      {items: []string{"Make f1", "(after: 1) @tool `make f2`"}},
		"not a verification": {items: []string{"Make f1", "(after: 1) @verify Verify f2"}},
	} {
		story(t, c.items, func(t *testing.T, w *world) {
			w.slowChecks(2)
			w.cautious = c.cautious
			w.ends(t, journal.PlanComplete, "xx")
			assert.Equal(t, c.early, w.startOf(2) < 3*time.Minute, name)
		})
	}
}

func TestTheQueueGuessesLessAfterARed(t *testing.T) {
	chain := []string{"Make f1"}
	for n := 2; n <= 12; n++ {
		chain = append(chain, fmt.Sprintf("(after: %d) Make f%d", n-1, n))
	}

	var mostAtOnce []int
	for _, reds := range []int{0, 2} {
		story(t, chain, func(t *testing.T, w *world) {
			w.slowChecks(4)
			w.checkTakes = 20 * time.Minute
			w.model.afterWork = func(s *session) {
				if s.file == "f1" && reds > 0 {
					s.files()["f1"] = "broken"
					reds--
				}
			}
			most := 0
			w.duringCheck = func(s *space) {
				if s.files["f1"] == "good" && w.ticks()[0] == '-' {
					most = max(most, w.checking)
				}
			}

			w.ends(t, journal.PlanComplete, "xxxxxxxxxxxx")
			mostAtOnce = append(mostAtOnce, most)
		})
	}
	assert.Equal(t, []int{8, 2}, mostAtOnce)
}

func TestAWorkerIsToldWhenOtherWorkHasComeIntoItsFiles(t *testing.T) {
	story(t, []string{"Make f1", "Make f2", "(after: 1, 2) Make f3"}, func(t *testing.T, w *world) {
		w.settings.Parallel, w.settings.MaxFailures = 2, 1
		w.model.latency = func(_ role.Name, file string) time.Duration {
			return map[string]time.Duration{"f1": time.Second, "f2": time.Minute}[file]
		}
		w.model.afterWork = func(s *session) {
			if s.file == "f2" {
				s.files()["f2"] = "draft"
			}
		}
		heard := w.overhear(role.Worker)

		w.ends(t, journal.RepeatedFailure, "x--")
		assert.Equal(t, 1, strings.Count(strings.Join(*heard, "\n"), role.OthersWorkTakenIn()))
	})
}

func TestAnItemThatBeganInTheCheckoutSaysWhyItRunsAlone(t *testing.T) {
	story(t, []string{"Make f1", "Make f2", "(after: 1) Make f3"}, func(t *testing.T, w *world) {
		w.model.interfere = failing(role.Conductor, "", agent.Failure{Kind: agent.Auth})
		w.ends(t, journal.Auth, "---")

		w.settings.Parallel, w.model.interfere = 2, newModel().interfere
		w.ends(t, journal.PlanComplete, "xxx")
		assert.Contains(t, w.named(journal.Warning)[0].Text, "alone")
		assert.False(t, w.named(journal.ItemStart)[2].Time.Before(w.named(journal.ItemDone)[0].Time))
	})
}

func TestWorkInALaneThatWasDeletedComesBackFromItsCheckpoint(t *testing.T) {
	story(t, []string{"Make f1"}, func(t *testing.T, w *world) {
		w.settings.Parallel = 2
		w.model.interfere = failing(role.Conductor, "", agent.Failure{Kind: agent.Auth})
		w.ends(t, journal.Auth, "-")

		delete(w.spaces, 1)
		w.model.interfere = newModel().interfere
		w.ends(t, journal.PlanComplete, "x")
		assert.Equal(t, "good", w.spaces[0].files["f1"])
	})
}

var sharing = []string{"Share f1", "Share f2", "Share f3", "Share f4", "(after: 1, 2, 3, 4) Make f5"}

func TestItemsThatAddToOneFileEachResolveItOnce(t *testing.T) {
	story(t, sharing, func(t *testing.T, w *world) {
		w.slowChecks(4)
		w.ends(t, journal.PlanComplete, "xxxxx")

		assert.Equal(t, "f1 f2 f3 f4", w.spaces[0].files["shared"])
		assert.Len(t, w.named(journal.Instruction), 3)
	})
}

func TestAResolutionThatIsGivenUpHoldsUpNoOther(t *testing.T) {
	story(t, sharing, func(t *testing.T, w *world) {
		w.slowChecks(4)
		w.model.latency = func(name role.Name, file string) time.Duration {
			takes := map[string]time.Duration{"workerf2": time.Second, "workerf3": time.Minute, "workerf4": time.Minute}
			return takes[string(name)+file]
		}
		turns := 0
		w.model.afterWork = func(s *session) {
			if s.file != "f2" {
				return
			}
			if turns++; turns > 1 {
				s.files()["shared"] = marker
			}
		}

		w.ends(t, journal.RepeatedFailure, "x-xx-")
	})
}

package conduct_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"leopold/internal/agent"
	"leopold/internal/journal"
	"leopold/internal/role"
)

var (
	filtered       = agent.Failure{Kind: agent.Rejected, Detail: "FILTERED"}
	neededRoles    = []role.Name{role.Worker, role.Conductor, role.Reviewer}
	noInterference = newModel().interfere
)

// toldTo collects the messages that the sessions of a role are sent.
func (w *world) toldTo(name role.Name) *[]string {
	var messages []string
	w.model.hear = func(s *session, message string) {
		if s.role == name {
			messages = append(messages, message)
		}
	}
	return &messages
}

// objectOnce has the conductor send the first report back with these words.
func (w *world) objectOnce(words string) {
	objected := false
	w.model.answer = func(s *session) role.Reply {
		if s.role != role.Conductor || objected {
			return nil
		}
		objected = true
		return role.Verdict{Ruling: role.Answer, Message: words}
	}
}

func TestAFreshSessionTakesOverFromARejectedOne(t *testing.T) {
	for _, name := range neededRoles {
		story(t, []string{"Make f1"}, func(t *testing.T, w *world) {
			told := w.toldTo(name)
			sessions := map[*session]bool{}
			w.model.interfere = func(s *session) *agent.Failure {
				if s.role != name {
					return nil
				}
				if sessions[s] = true; len(sessions) < 3 {
					return &filtered
				}
				return nil
			}

			w.ends(t, journal.PlanComplete, "x")
			assert.Len(t, sessions, 3, name)
			for _, message := range *told {
				assert.Contains(t, message, "Leopold item 1: Make f1", name)
			}
			assert.Equal(t, 1, w.state().Iteration, "it costs no attempt")
		})
	}
}

func TestAFreshWorkerHearsWhatTheRejectedOneWasDoing(t *testing.T) {
	story(t, []string{"Make f1"}, func(t *testing.T, w *world) {
		told := w.toldTo(role.Worker)
		w.objectOnce("OBJECTION")
		w.model.during = func(s *session, message agent.Message) (agent.Turn, error) {
			if s.role != role.Worker || len(*told) != 2 {
				return agent.Turn{}, nil
			}
			message.Delivered()
			return agent.Turn{}, &filtered
		}

		w.ends(t, journal.PlanComplete, "x")
		require.Len(t, *told, 3)
		assert.Contains(t, (*told)[2], "Leopold item 1: Make f1")
		assert.Contains(t, (*told)[2], "FILTERED")
		assert.True(t, strings.HasSuffix((*told)[2], (*told)[1]), "it gets the instruction too")
	})
}

func TestAnItemThatEverySessionIsRejectedOnHoldsUpNoOther(t *testing.T) {
	for _, name := range neededRoles {
		story(t, []string{"Make f1", "Make f2", "(after: 2) Make f3"}, func(t *testing.T, w *world) {
			w.settings.Parallel = 2
			w.model.interfere = failing(name, "f1", filtered)
			w.ends(t, journal.Error, "-xx")
			assert.Regexp(t, fmt.Sprintf("(?s)Item 1: Make f1.*3 fresh %s sessions.*FILTERED", name), w.state().StoppedDetail)

			w.model.interfere = noInterference
			w.model.hear = func(s *session, _ string) { assert.Empty(t, s.spec.Resume, "a dead session is resumed") }
			w.ends(t, journal.PlanComplete, "xxx")
		})
	}
}

func TestRejectionsOfEveryItemStopTheRunSoon(t *testing.T) {
	items := []string{"Make f1"}
	for i := 2; i <= 20; i++ {
		items = append(items, fmt.Sprint("Make f", i))
	}

	story(t, append(items, "(after: 1) Make f21"), func(t *testing.T, w *world) {
		w.settings.Parallel = 2
		w.model.interfere = failing(role.Worker, "", filtered)
		w.ends(t, journal.Error, strings.Repeat("-", 21))
		assert.LessOrEqual(t, w.state().Iteration, 6)
	})
}

func TestCallsThatFailUseUpAnAttemptAndKeepBackingOff(t *testing.T) {
	story(t, []string{"Make f1"}, func(t *testing.T, w *world) {
		w.settings.MaxTurnsPerItem = 8
		w.settings.MaxFailures = 1
		told := w.toldTo(role.Worker)
		w.model.during = func(_ *session, message agent.Message) (agent.Turn, error) {
			message.Called()
			return agent.Turn{Calls: 1}, &agent.Failure{Kind: agent.Outage}
		}

		began := time.Now()
		w.ends(t, journal.RepeatedFailure, "-")
		assert.Len(t, *told, 8)
		assert.Greater(t, time.Since(began), time.Minute)
	})
}

func TestStallsInMidReplyAreNoProgress(t *testing.T) {
	story(t, []string{"Make f1"}, func(t *testing.T, w *world) {
		w.settings.MaxFailures = 1
		told := w.toldTo(role.Worker)
		w.model.during = func(_ *session, message agent.Message) (agent.Turn, error) {
			message.Called()
			return agent.Turn{Calls: 1}, &agent.Failure{Kind: agent.Stalled}
		}

		w.ends(t, journal.RepeatedFailure, "-")
		assert.Len(t, *told, 2)
	})
}

func TestSubagentsShareOneLimitAcrossTurnsAndLaunches(t *testing.T) {
	story(t, []string{"Make f1"}, func(t *testing.T, w *world) {
		w.settings.MaxTurnsPerItem = 4
		w.objectOnce("Look again.")
		var allowed []int
		w.model.during = func(s *session, message agent.Message) (agent.Turn, error) {
			if s.role != role.Worker {
				return agent.Turn{}, nil
			}

			calls := 0
			for calls < 8 && message.AllowSubagentCall() {
				calls++
			}
			if allowed = append(allowed, calls); len(allowed) == 2 {
				return agent.Turn{}, &agent.Failure{Kind: agent.Auth}
			}
			return agent.Turn{}, nil
		}

		w.ends(t, journal.Auth, "-")
		w.ends(t, journal.PlanComplete, "x")
		assert.Equal(t, []int{8, 8, 4}, allowed)
	})
}

func TestTheAuditorsSubagentsHaveALimitToo(t *testing.T) {
	story(t, []string{"Make f1"}, func(t *testing.T, w *world) {
		w.doneMeans = "f1"
		var own, subagents int
		w.model.during = func(s *session, message agent.Message) (agent.Turn, error) {
			for s.role == role.Auditor && subagents < 10_000 && message.AllowSubagentCall() {
				own = message.MaxCalls
				subagents++
			}
			return agent.Turn{}, nil
		}

		w.ends(t, journal.PlanComplete, "x")
		assert.Positive(t, own)
		assert.Equal(t, 5*own, subagents)
	})
}

func TestAfterACompactionAWorkerHasItsItemAndItsLatestInstruction(t *testing.T) {
	story(t, []string{"Make f1"}, func(t *testing.T, w *world) {
		w.objectOnce("OBJECTION")
		var restated []string
		w.model.during = func(s *session, message agent.Message) (agent.Turn, error) {
			if s.role != role.Worker {
				return agent.Turn{}, nil
			}
			if restated = append(restated, message.AfterCompaction); len(restated) == 2 {
				message.Delivered()
				return agent.Turn{}, &agent.Failure{Kind: agent.Ended}
			}
			return agent.Turn{}, nil
		}

		w.ends(t, journal.PlanComplete, "x")
		require.Len(t, restated, 3)
		assert.Contains(t, restated[0], "Leopold item 1: Make f1")
		assert.Contains(t, restated[2], "Leopold item 1: Make f1")
		assert.True(t, strings.HasSuffix(restated[2], role.ConductorSays("OBJECTION")), "also in a resumed session")
	})
}

// billUntil has the subscription bill every call until reset, which may be zero, and counts those calls.
func (w *world) billUntil(reset time.Time) (billed *int) {
	billed = new(int)
	w.model.during = func(s *session, _ agent.Message) (agent.Turn, error) {
		if reset.IsZero() || time.Now().Before(reset) {
			w.look(func() { *billed++ })
			s.spec.ExtraUsage(reset)
		}
		return agent.Turn{}, nil
	}
	return billed
}

func (w *world) noticesOfExtraUsage() (count int) {
	for _, notice := range w.notices {
		if notice.Reason == journal.UsageLimit && strings.Contains(notice.Body, "extra usage") {
			count++
		}
	}
	return count
}

func TestExtraUsageIsAUsageLimitWithoutABudget(t *testing.T) {
	story(t, two, func(t *testing.T, w *world) {
		billed := w.billUntil(time.Now().Add(time.Hour))
		w.ends(t, journal.PlanComplete, "xx")
		assert.Equal(t, 1, *billed)
		assert.Equal(t, 1, w.noticesOfExtraUsage())
		assert.True(t, w.state().ExtraUsage)
		assert.False(t, w.state().Estimated)
	})
}

func TestRunningAgainPaysForNoMoreExtraUsageUntilThereIsABudget(t *testing.T) {
	story(t, two, func(t *testing.T, w *world) {
		billed := w.billUntil(time.Now().Add(48 * time.Hour))
		for _, w.fresh = range []bool{false, false, true} {
			w.ends(t, journal.UsageLimit, "--")
			assert.Contains(t, w.state().StoppedDetail, "--budget-usd")
		}
		assert.Equal(t, 1, *billed)

		w.fresh = false
		w.notices = nil
		w.settings.BudgetUSD = 100
		began := time.Now()
		w.ends(t, journal.PlanComplete, "xx")
		assert.Less(t, time.Since(began), time.Hour)
		assert.Equal(t, 1, w.noticesOfExtraUsage())
	})
}

func TestExtraUsageWithNoResetStopsTheRun(t *testing.T) {
	story(t, two, func(t *testing.T, w *world) {
		billed := w.billUntil(time.Time{})
		w.ends(t, journal.UsageLimit, "--")
		assert.Equal(t, 1, *billed)
	})
}

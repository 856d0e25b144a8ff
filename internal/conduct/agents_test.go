package conduct_test

import (
	"cmp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"leopold/internal/agent"
	"leopold/internal/conduct/crew"
	"leopold/internal/journal"
	"leopold/internal/role"
)

const callTokens = 1000

var (
	usual = agent.Profile{Name: "claude", Title: "Claude Code", ReportsDollars: true}
	other = agent.Profile{Name: "codex", Title: "Codex"}
)

// cast gives the roles to the usual agent, unless the settings name the other.
func (w *world) cast(name role.Name) []crew.Player {
	player := func(p agent.Profile) crew.Player { return crew.Player{Profile: p, Agent: agents{w, p.Name}} }

	switch s := w.settings; {
	case s.Agent == other.Name, s.ReviewAgent == other.Name && name == role.Reviewer:
		return []crew.Player{player(other)}
	case s.FallbackAgent == other.Name:
		return []crew.Player{player(usual), player(other)}
	default:
		return []crew.Player{player(usual)}
	}
}

func (s *session) usage() agent.Usage {
	if s.agent == other.Name {
		return agent.Usage{Tokens: callTokens}
	}
	return agent.Usage{Tokens: callTokens, USD: callCost}
}

// A heard is one message, and whose session it went to.
type heard struct {
	agent   agent.Name
	session agent.SessionID
	role    role.Name
	message string
	at      time.Time
}

// limitAt collects every message. The usual agent reaches its limit, for so long, at the first that when chooses.
func (w *world) limitAt(lasting time.Duration, when func(heard) bool) *[]heard {
	var all []heard
	reached := false
	w.model.hear = func(s *session, message string) {
		all = append(all, heard{s.agent, s.id, s.role, message, time.Now()})
		if !reached && when(all[len(all)-1]) {
			reached = true
			w.model.limitedUntil[usual.Name] = time.Now().Add(lasting)
		}
	}
	return &all
}

func only(all *[]heard, name agent.Name, as role.Name) []heard {
	return slices.DeleteFunc(slices.Clone(*all), func(h heard) bool { return h.agent != name || h.role != as })
}

func (w *world) mustComplete(t *testing.T) {
	t.Helper()
	result, _ := w.run(t)
	require.Equal(t, journal.PlanComplete, result.Reason, result.Summary)
}

func TestAHandOverIsNoFailureAndKeepsTheUnheardMessage(t *testing.T) {
	for _, lanes := range []int{1, 2} {
		story(t, []string{"Make f1", "Make f2"}, func(t *testing.T, w *world) {
			w.settings.FallbackAgent = other.Name
			w.settings.Parallel = lanes
			w.settings.MaxFailures = 1
			w.objectOnce("UNHEARD")
			all := w.limitAt(24*time.Hour, func(h heard) bool {
				return h.role == role.Worker && strings.Contains(h.message, "UNHEARD")
			})

			w.mustComplete(t)
			assert.Equal(t, 2, w.state().Iteration, "an attempt for each item")
			assert.Empty(t, w.named(journal.WaitBegins))
			assert.Len(t, w.named(journal.TakeOver), 1)

			taken := only(all, other.Name, role.Worker)
			i := slices.IndexFunc(taken, func(h heard) bool { return strings.Contains(h.message, "UNHEARD") })
			require.GreaterOrEqual(t, i, 0)
			assert.Contains(t, taken[i].message, "Leopold item")
			assert.Contains(t, taken[i].message, "Another agent began this attempt")
		})
	}
}

func TestAnotherAgentTakesOverAQuestionAndHandsBackAfterTheReset(t *testing.T) {
	story(t, []string{"Make f1", "Make f2", "Make f3"}, func(t *testing.T, w *world) {
		w.settings.FallbackAgent = other.Name
		w.model.latency = func(role.Name, string) time.Duration { return time.Minute }
		all := w.limitAt(3*time.Minute+30*time.Second, func(h heard) bool { return h.role == role.Reviewer })

		w.mustComplete(t)
		var workers []agent.Name
		for _, e := range w.named(journal.ItemStart) {
			workers = append(workers, e.Agent)
		}
		assert.Equal(t, []agent.Name{usual.Name, other.Name, usual.Name}, workers)
		question := only(all, usual.Name, role.Reviewer)[0].message
		assert.Equal(t, question, only(all, other.Name, role.Reviewer)[0].message)

		first := w.named(journal.ItemDone)[0]
		assert.Contains(t, first.Parts, journal.Part{Role: "worker", Agent: usual.Name})
		assert.Contains(t, first.Parts, journal.Part{Role: "reviewer", Agent: other.Name})
		assert.Len(t, w.named(journal.TakeOver), 2)
	})
}

func TestAfterACrashTheLimitedAgentIsNotTriedBeforeItsReset(t *testing.T) {
	story(t, []string{"Make f1", "Make f2"}, func(t *testing.T, w *world) {
		w.settings.FallbackAgent = other.Name
		all := w.limitAt(time.Hour, func(heard) bool { return true })
		w.model.afterWork = func(*session) { w.crashAt = cmp.Or(w.crashAt, w.steps+1) }

		_, alive := w.run(t)
		require.False(t, alive)
		w.mustComplete(t)

		assert.Len(t, only(all, usual.Name, role.Worker), 1)
		taken := only(all, other.Name, role.Worker)
		assert.Equal(t, taken[0].session, taken[1].session, "its session is resumed")
	})
}

func TestARunContinuedWithAnotherAgentStartsAFreshWorker(t *testing.T) {
	story(t, []string{"Make f1"}, func(t *testing.T, w *world) {
		w.objectOnce("UNHEARD")
		all := w.limitAt(24*time.Hour, func(h heard) bool { return strings.Contains(h.message, "UNHEARD") })
		result, _ := w.run(t)
		require.Equal(t, journal.UsageLimit, result.Reason)

		w.settings.Agent = other.Name
		w.mustComplete(t)
		assert.Equal(t, 1, w.state().Iteration)
		assert.Contains(t, only(all, other.Name, role.Worker)[0].message, "Leopold item")
		assert.Contains(t, only(all, other.Name, role.Worker)[0].message, "UNHEARD")
	})
}

func TestWithBothAgentsLimitedTheRunWaitsForTheFirstReset(t *testing.T) {
	for _, first := range []agent.Name{usual.Name, other.Name} {
		story(t, []string{"Make f1"}, func(t *testing.T, w *world) {
			w.settings.FallbackAgent = other.Name
			began := time.Now()
			w.model.limitedUntil[usual.Name] = began.Add(48 * time.Hour)
			w.model.limitedUntil[other.Name] = began.Add(48 * time.Hour)
			w.model.limitedUntil[first] = began.Add(time.Hour)
			all := w.limitAt(0, func(heard) bool { return false })

			w.mustComplete(t)
			assert.InDelta(t, time.Hour, time.Since(began), float64(time.Minute))
			assert.Len(t, only(all, first, role.Worker), 2)
			assert.Len(t, w.named(journal.WaitBegins), 1)
		})
	}
}

func TestAFallbackThatCannotWorkLeavesTheRunWaiting(t *testing.T) {
	story(t, []string{"Make f1"}, func(t *testing.T, w *world) {
		w.settings.FallbackAgent = other.Name
		w.model.limitedUntil[usual.Name] = time.Now().Add(time.Hour)
		w.model.interfere = func(s *session) *agent.Failure {
			if s.agent == other.Name {
				return &agent.Failure{Kind: agent.Auth, Detail: "EXPIRED"}
			}
			return nil
		}

		w.mustComplete(t)
		assert.Contains(t, w.named(journal.Warning)[0].Text, "EXPIRED")
	})
}

func TestALimitHoldsUpOnlyTheAgentThatHasIt(t *testing.T) {
	story(t, []string{"Make f1", "Make f2", "Make f3"}, func(t *testing.T, w *world) {
		w.settings.ReviewAgent = other.Name
		w.settings.Parallel = 2
		reset := time.Now().Add(time.Hour)
		w.model.limitedUntil[other.Name] = reset
		all := w.limitAt(0, func(heard) bool { return false })

		w.mustComplete(t)
		workers := only(all, usual.Name, role.Worker)
		assert.True(t, workers[2].at.Before(reset), "the third item begins while the reviews wait")
		assert.Empty(t, only(all, usual.Name, role.Reviewer))
	})
}

func TestTheTimeBudgetHoldsAWorkerWhileTheOtherAgentWaits(t *testing.T) {
	story(t, []string{"Make f1", "Make f2"}, func(t *testing.T, w *world) {
		w.settings.ReviewAgent = other.Name
		w.settings.Parallel = 2
		w.settings.TimeBudget = 10 * time.Minute
		began := time.Now()
		w.model.limitedUntil[other.Name] = began.Add(2 * time.Hour)
		w.model.latency = func(_ role.Name, file string) time.Duration {
			if file == "f2" {
				return time.Hour
			}
			return time.Second
		}

		result, _ := w.run(t)
		assert.Equal(t, journal.TimeBudget, result.Reason)
		assert.InDelta(t, 10*time.Minute, time.Since(began), float64(time.Minute))
	})
}

func TestABudgetInTokensCountsEveryAgent(t *testing.T) {
	story(t, []string{"Make f1", "Make f2", "Make f3"}, func(t *testing.T, w *world) {
		w.settings.ReviewAgent = other.Name
		w.settings.BudgetTokens = 4 * callTokens

		result, _ := w.run(t)
		assert.Equal(t, journal.BudgetExceeded, result.Reason)
		want := journal.Spending{SpentUSD: 3 * callCost, SpentTokens: 4 * callTokens, UnpricedTokens: callTokens}
		assert.Equal(t, want, w.state().Spending)
		assert.Contains(t, result.Summary, "$0.75 + 1k tokens")
	})
}

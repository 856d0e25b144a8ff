package agenttest

import (
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"leopold/internal/agent"
	"leopold/internal/agent/rehearsal"
)

func failuresHaveKinds(t *testing.T, s Subject) {
	var kinds []agent.Kind
	for _, failure := range s.Replies.Failures {
		kinds = append(kinds, failure.Kind)
		t.Run(failure.Name, func(t *testing.T) {
			t.Parallel()
			r := NewRig(t, s, APIKey)
			r.Play(failure.Reply)
			session := r.Start(r.Worker())

			turn, _ := r.Fail(session, begin, failure.Kind)
			if failure.Begun {
				assert.Len(t, r.Model.Calls(), turn.Calls, "a call that fails counts too")
			} else {
				assert.Equal(t, agent.Turn{}, turn)
			}
			assert.Less(t, time.Since(r.Model.Calls()[0].At), 45*time.Second, "waiting is left to the caller")

			if failure.Kind != agent.Rejected {
				r.Play(ok)
				assert.Equal(t, "ok", r.Send(session, "Again.").Text)
			}
		})
	}
	assert.Subset(t, kinds, []agent.Kind{agent.Auth, agent.Refused, agent.Rejected, agent.Outage, agent.ContextFull})
}

func usageLimitSaysWhenItResets(t *testing.T, s Subject) {
	reset := time.Now().Add(2 * time.Hour).Truncate(time.Second)
	r := NewRig(t, s, Subscription)
	r.Play(s.Replies.Run("true"), s.Replies.UsageLimit(reset))
	session := r.Start(r.Worker())

	// An agent may announce a limit only when it changes, so the second turn must remember it.
	for _, calls := range []int{1, 0} {
		turn, failure := r.Fail(session, begin, agent.UsageLimit)
		assert.WithinDuration(t, reset, failure.ResetsAt, 0)
		assert.Equal(t, calls, turn.Calls)
	}

	r.Play(ok)
	assert.Equal(t, "ok", r.Send(session, "Again.").Text)

	// A limit that has passed does not explain a later refusal.
	r.Play(rehearsal.Error(429))
	r.Fail(session, begin, agent.Outage)
}

func lostNetworkIsAnOutage(t *testing.T, s Subject) {
	r := NewRig(t, s, APIKey)
	r.Play(ok)
	session := r.Start(r.Worker())
	r.Send(session, "One.")

	r.Model.Close()
	r.Fail(session, begin, agent.Outage)
}

func sessionThatCannotStartIsRefused(t *testing.T, s Subject) {
	r := NewRig(t, s, APIKey)
	r.Fail(r.Start(agent.Spec{Dir: r.Path("missing")}), begin, agent.Refused)

	// The program breaks after it was found, as in an update during the night.
	r.wrapProgram("")
	client := r.Find()
	r.wrapProgram("echo unknown option >&2; exit 1")
	_, failure := r.Fail(r.StartWith(client, r.Worker()), begin, agent.Refused)
	assert.Contains(t, failure.Detail, "unknown option")
}

// The idle timeout of the tests of stalls, and a time that is longer.
const (
	IdleTimeout    = 3 * time.Second
	LongerThanIdle = 4 * time.Second
)

func onlySilenceIsAStall(t *testing.T, s Subject) {
	scripts := map[string]rehearsal.Script{
		"tool":      rehearsal.Steps(s.Replies.Run("sleep 4"), ok),
		"streaming": rehearsal.Steps(rehearsal.Reply{Text: "ok", Drip: LongerThanIdle}),
		"silence":   rehearsal.Steps(s.Replies.Run("true"), rehearsal.Reply{Stall: true}, ok),
	}
	r := NewRig(t, s, APIKey)
	r.Model.Play(func(call rehearsal.Call) rehearsal.Reply { return scripts[call.Item](call) })
	spec := r.Worker()
	spec.IdleTimeout = IdleTimeout

	// The cases only wait, so they all do that at once.
	var all sync.WaitGroup
	for name := range scripts {
		session := r.Start(spec)
		message := agent.Message{Text: "Leopold item 1: " + name}
		all.Go(func() {
			turn, err := session.Send(t.Context(), message)
			if name == "silence" {
				var failure *agent.Failure
				if assert.ErrorAs(t, err, &failure) {
					assert.Equal(t, agent.Stalled, failure.Kind)
				}
				assert.Equal(t, 2, turn.Calls, "the call that stalled counts too")
				turn, err = session.Send(t.Context(), message)
			}
			if assert.NoError(t, err, name) {
				assert.Contains(t, turn.Text, "ok", name)
			}
		})
	}
	all.Wait()
}

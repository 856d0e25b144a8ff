package agenttest

import (
	"context"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"leopold/internal/agent"
	"leopold/internal/agent/rehearsal"
)

// eachLogin runs a test with each way of paying, since an agent may report usage differently for each.
func eachLogin(t *testing.T, s Subject, test func(*testing.T, *Rig)) {
	for _, login := range []Login{APIKey, Subscription} {
		t.Run(string(login), func(t *testing.T) {
			t.Parallel()
			test(t, NewRig(t, s, login))
		})
	}
}

// requireCharges holds the rig's charges to n calls, each charged once and in full.
func (r *Rig) requireCharges(n int) {
	r.t.Helper()
	charges := r.Charges()
	require.Len(r.t, charges, n)

	for _, charge := range charges {
		assert.EqualValues(r.t, rehearsal.InputTokens+rehearsal.OutputTokens, charge.Tokens)
		if r.subject.Adapter.Profile().ReportsDollars {
			assert.Positive(r.t, charge.USD)
			assert.InDelta(r.t, charges[0].USD, charge.USD, 1e-9)
		} else {
			assert.Zero(r.t, charge.USD, "no dollars are made up")
		}
	}
}

func eachCallIsChargedBeforeTheNext(t *testing.T, s Subject) {
	eachLogin(t, s, func(t *testing.T, r *Rig) {
		run := s.Replies.Run("true")
		steps := rehearsal.Steps(run, s.Replies.Subagent("Help."), run, ok, run, ok)
		var chargesAtCall []int
		r.Model.Play(func(call rehearsal.Call) rehearsal.Reply {
			chargesAtCall = append(chargesAtCall, len(r.Charges()))
			return steps(call)
		})

		r.Work()
		require.Len(t, r.Model.Calls(), 6)
		assert.Equal(t, []int{0, 1, 2, 3, 4, 5}, chargesAtCall)
		r.requireCharges(6)
	})
}

func cacheReadsAreNotCounted(t *testing.T, s Subject) {
	eachLogin(t, s, func(t *testing.T, r *Rig) {
		r.Play(rehearsal.Reply{Text: "ok", CacheRead: 50_000, CacheWrite: 2_034})
		r.Work()

		var tokens int64
		for _, charge := range r.Charges() {
			tokens += charge.Tokens
		}
		assert.EqualValues(t, rehearsal.InputTokens+2_034+rehearsal.OutputTokens, tokens)
	})
}

func chargeCanPreventTheNextCall(t *testing.T, s Subject) {
	r := NewRig(t, s, APIKey)
	r.Play(s.Replies.Run("true"))
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()

	spec := r.Worker()
	record := spec.Charge
	spec.Charge = func(usage agent.Usage) {
		record(usage)
		if len(r.Charges()) == 3 {
			cancel()
		}
	}
	session := r.Start(spec)
	_, err := session.Send(ctx, begin)
	require.ErrorIs(t, err, context.Canceled)

	session.Close()
	assert.Len(t, r.Model.Calls(), 3)
	assert.Empty(t, r.Denied(agent.PersonsSettings), "a tool call that was cut off was not denied")
}

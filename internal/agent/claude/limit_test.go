package claude

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"leopold/internal/agent"
	"leopold/internal/agent/agenttest"
	"leopold/internal/agent/rehearsal"
)

func TestNoUsageCreditsIsNotWaitedOut(t *testing.T) {
	t.Parallel()
	r := agenttest.NewRig(t, subject, agenttest.Subscription)
	r.Play(rehearsal.NoCredits())

	_, failure := r.Fail(r.Start(r.Worker()), agent.Message{Text: "Go."}, agent.Auth)
	assert.Contains(t, failure.Detail, "credit")
}

func TestWhatARateLimitMeansToASubscription(t *testing.T) {
	ahead := time.Now().Add(time.Hour).Unix()
	past := time.Now().Add(-time.Second).Unix()
	const reached = limitReached

	for name, c := range map[string]struct {
		limit limitStatus
		kind  agent.Kind
	}{
		"a busy server":              {limitStatus{Status: reached}, agent.Outage},
		"a warning":                  {limitStatus{Status: "allowed_warning", ResetsAt: ahead}, agent.Outage},
		"no extra usage":             {limitStatus{Status: reached, ResetsAt: ahead, OverageStatus: reached}, agent.UsageLimit},
		"a reset just now":           {limitStatus{Status: reached, ResetsAt: past, OverageStatus: reached}, agent.Outage},
		"a cap on extra usage":       {limitStatus{Status: reached, OverageResetsAt: ahead}, agent.UsageLimit},
		"a model that needs credits": {limitStatus{Status: reached, ErrorCode: "credits_required"}, agent.Auth},
	} {
		assert.Equal(t, c.kind, resultFailure(result{APIStatus: 429}, "rate_limit", c.limit).Kind, name)
	}
}

func TestExtraUsageBelowTheLimitHasNoReset(t *testing.T) {
	resetsAt, billed := limitStatus{Status: "allowed", ResetsAt: time.Now().Unix(), OverageInUse: true}.billsExtra()
	assert.True(t, billed)
	assert.Zero(t, resetsAt)
}

func TestOverloadInMidStreamIsAnOutage(t *testing.T) {
	r := newRig(t, rehearsal.MidStream(rehearsal.Error(529)))
	turn, _ := r.Fail(r.Start(r.Worker()), agent.Message{Text: "Go."}, agent.Outage)
	assert.Positive(t, turn.Calls)
}

func TestMaxCallsHoldsAgainstClaudeCodesOwnRetries(t *testing.T) {
	// Were the third call not cut off, the turn would never end.
	r := newRig(t, rehearsal.Overlong(), rehearsal.Overlong(), rehearsal.Reply{Stall: true})
	r.Fail(r.Start(r.Worker()), agent.Message{Text: "Go.", MaxCalls: 2}, agent.OutOfTurns)
}

func TestASubagentsRetriesCountAndItsStopIsTold(t *testing.T) {
	r := newRig(t, subagent("Help."), rehearsal.Overlong(), rehearsal.Overlong(), bash("true"), ok)
	left := 3
	allow := func() bool {
		left--
		return left >= 0
	}

	turn, err := r.Start(r.Worker()).Send(t.Context(), agent.Message{Text: "Go.", AllowSubagentCall: allow})
	require.NoError(t, err)
	assert.Equal(t, 2, turn.Calls)
	assert.Len(t, r.Model.Calls(), 5)
	assert.Contains(t, r.LastCall().Last, subagentsStopped)
}

func TestASummaryCountsAsACall(t *testing.T) {
	run := bash("true")
	r := newRig(t, run, run, rehearsal.FillContext(run), rehearsal.Say("<summary>SUMMARY</summary>"), ok)

	assert.Equal(t, agent.Turn{Text: "ok", Calls: 5}, r.Send(r.Start(r.Worker()), "Go."))
	assert.Contains(t, r.LastCall().Text, "SUMMARY")
}

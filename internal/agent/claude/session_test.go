package claude

import (
	"context"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"leopold/internal/agent"
	"leopold/internal/agent/agenttest"
	"leopold/internal/agent/rehearsal"
)

func TestMaxCallsHoldsAgainstAStopHookOfThePersons(t *testing.T) {
	r := newRig(t, ok)
	r.settings(`{"hooks":{"Stop":[{"hooks":[{"type":"command","command":"echo more >&2; exit 2"}]}]}}`)

	turn, err := r.Start(r.Worker()).Send(t.Context(), agent.Message{Text: "Go.", MaxCalls: 2})
	require.NoError(t, err)
	assert.Equal(t, 2, turn.Calls)
	assert.Len(t, r.Model.Calls(), 2)
}

func TestNeitherABackOffNorASlowHookIsAStall(t *testing.T) {
	r := newRig(t)
	r.settings(`{"hooks":{"Stop":[{"hooks":[{"type":"command","command":"test $CASE != hook || sleep 4"}]}]}}`)
	scripts := map[string]rehearsal.Script{"back-off": rehearsal.Steps(backOff("4"), ok), "hook": rehearsal.Steps(ok)}
	r.Model.Play(func(call rehearsal.Call) rehearsal.Reply { return scripts[call.Item](call) })

	var all sync.WaitGroup
	for name := range scripts {
		spec := r.Worker()
		spec.IdleTimeout = agenttest.IdleTimeout
		spec.Env = []string{"CASE=" + name}
		session := r.Start(spec)
		all.Go(func() {
			_, err := session.Send(t.Context(), agent.Message{Text: "Leopold item 1: " + name})
			assert.NoError(t, err, name)
		})
	}
	all.Wait()
}

func TestACallIsChargedWhileItsToolRuns(t *testing.T) {
	r := newRig(t, bash("until test -e charged; do sleep 0.05; done"), ok)
	spec := r.Worker()
	spec.Charge = func(agent.Usage) { r.WriteFile("charged", "") }

	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	_, err := r.Start(spec).Send(ctx, agent.Message{Text: "Go."})
	require.NoError(t, err)
}

func TestTheCostSummaryIsReadForEveryModel(t *testing.T) {
	const summary = `Estimated cost:        $12.35
Total duration (API):  3m 2s
Total code changes:    10 lines added, 0 lines removed
Usage by model:
   claude-sonnet-5-6:  5.2k input, 500 output, 9.9m cache read, 1.1m cache write ($12.30)
    claude-haiku-5-5:  12 input, 1.0k output, 0 cache read, 0 cache write ($0.0500)
Prompt cache (main):   3 requests · 90% of input tokens from cache`
	assert.Equal(t, agent.Usage{Tokens: 5_200 + 500 + 1_100_000 + 12 + 1_000, USD: 12.35}, readSummary(summary))
	assert.Zero(t, readSummary("Nothing yet."))
}

func TestClaudeCodesOwnSilenceIsAStall(t *testing.T) {
	for name, script := range map[string]string{
		// It still answers questions, and does nothing else.
		"after a tool's result": `/"tool_result"/,$ { /"tool_result"|"control_response"/ !d; }`,
		"during a tool":         `/"tool_result"/,$ d`,
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, bash("true"), ok)
			r.filterFrames(t, script)
			spec := r.Worker()
			spec.IdleTimeout = agenttest.IdleTimeout

			ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
			defer cancel()
			_, err := r.Start(spec).Send(ctx, agent.Message{Text: "Go."})

			var failure *agent.Failure
			require.ErrorAs(t, err, &failure)
			assert.Equal(t, agent.Stalled, failure.Kind)
		})
	}
}

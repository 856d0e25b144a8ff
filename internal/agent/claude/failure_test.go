package claude

import (
	"net/http"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"leopold/internal/agent"
	"leopold/internal/agent/rehearsal"
)

func TestFailuresHaveKindsAndLeaveTheSessionUsable(t *testing.T) {
	slowDown := rehearsal.Error(http.StatusTooManyRequests)
	slowDown.Header = http.Header{"Retry-After": {"50"}}
	for name, c := range map[string]struct {
		reply rehearsal.Reply
		kind  agent.Kind
	}{
		"rejected key":      {rehearsal.Error(401), agent.Auth},
		"no credit":         {rehearsal.Reply{Code: 400, Text: "Your credit balance is too low to access the Anthropic API."}, agent.Auth},
		"bad request":       {rehearsal.Error(400), agent.Refused},
		"unknown model":     {rehearsal.Error(404), agent.Refused},
		"full context":      {rehearsal.Reply{Code: 400, Text: "prompt is too long: 2000000 tokens > 1000000 maximum"}, agent.ContextFull},
		"rate limit":        {rehearsal.Error(429), agent.Outage},
		"payment required":  {rehearsal.Error(402), agent.Auth},
		"long back-off":     {slowDown, agent.Outage},
		"server error":      {rehearsal.Reply{Code: 500, Text: "401: usage limit reached"}, agent.Outage},
		"overloaded server": {rehearsal.Error(529), agent.Outage},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, c.reply)
			s := r.start(r.worker())
			turn, failure := r.failure(s, begin)
			assert.Equal(t, c.kind, failure.Kind, failure.Detail)
			assert.Equal(t, agent.Turn{}, turn)
			assert.Less(t, time.Since(r.model.Calls()[0].At), 45*time.Second, "waiting is left to the caller")
			r.play(ok)
			assert.Equal(t, "ok", r.send(s, "Again.").Text)
		})
	}
}

func TestALostNetworkIsAnOutage(t *testing.T) {
	r := newRig(t, ok)
	s := r.start(r.worker())
	r.send(s, "One.")
	r.model.Close()
	_, failure := r.failure(s, begin)
	assert.Equal(t, agent.Outage, failure.Kind)
}

func TestAUsageLimitSaysWhenItResets(t *testing.T) {
	reset := time.Now().Add(2 * time.Hour).Truncate(time.Second)
	r := newRig(t, bash("true"), rehearsal.UsageLimit(reset))
	r.subscribe()
	s := r.start(r.worker())
	// Claude Code announces a limit only when it changes.
	for _, calls := range []int{1, 0} {
		turn, failure := r.failure(s, begin)
		assert.Equal(t, agent.UsageLimit, failure.Kind)
		assert.WithinDuration(t, reset, failure.ResetsAt, 0)
		assert.Equal(t, calls, turn.Calls)
	}
	r.play(ok)
	assert.Equal(t, "ok", r.send(s, "Again.").Text)
	r.play(rehearsal.Error(429))
	_, failure := r.failure(s, begin)
	assert.Equal(t, agent.Outage, failure.Kind, "a limit that has passed explains nothing")
}

func TestOnlySilenceIsAStall(t *testing.T) {
	const idle, longer = 3 * time.Second, 4 * time.Second
	r := newRig(t)
	backOff := rehearsal.Error(http.StatusTooManyRequests)
	backOff.Header = http.Header{"Retry-After": {"4"}}
	r.settings(`{"hooks":{"Stop":[{"hooks":[{"type":"command","command":"test -z $SLOW_HOOK || sleep 4"}]}]}}`)
	cases := map[string]rehearsal.Script{
		"tool":      rehearsal.Steps(bash("sleep 4"), ok),
		"back-off":  rehearsal.Steps(backOff, ok),
		"streaming": rehearsal.Steps(rehearsal.Reply{Text: "ok", Drip: longer}),
		"hook":      rehearsal.Steps(ok),
		"silence":   rehearsal.Steps(bash("true"), rehearsal.Reply{Stall: true}, ok),
	}
	r.model.Play(func(call rehearsal.Call) rehearsal.Reply { return cases[call.Item](call) })
	var all sync.WaitGroup
	for name := range cases {
		spec := r.worker()
		spec.IdleTimeout = idle
		if name == "hook" {
			spec.Env = []string{"SLOW_HOOK=1"}
		}
		s, message := r.start(spec), agent.Message{Text: "Leopold item 1: " + name}
		all.Go(func() {
			turn, err := s.Send(t.Context(), message)
			if name == "silence" {
				assert.Equal(t, &agent.Failure{Kind: agent.Stalled, Detail: "the model showed no sign of life for 3s"}, err)
				assert.Equal(t, 1, turn.Calls)
				turn, err = s.Send(t.Context(), message)
			}
			if assert.NoError(t, err, name) {
				assert.Contains(t, turn.Text, "ok", name)
			}
		})
	}
	all.Wait()
}

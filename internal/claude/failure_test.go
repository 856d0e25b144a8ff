package claude

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"leopold/internal/agent"
	"leopold/internal/rehearsal"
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
	const idle, longer = 2 * time.Second, 3 * time.Second
	backOff := rehearsal.Error(http.StatusTooManyRequests)
	backOff.Header = http.Header{"Retry-After": {"3"}}
	slowHook := `{"hooks":{"Stop":[{"hooks":[{"type":"command","command":"test ! -e slow || { rm slow; sleep 3; }"}]}]}}`
	r := newRig(t, ok)
	r.settings(slowHook)
	spec := r.worker()
	spec.IdleTimeout = idle
	s := r.start(spec)

	r.play(bash("touch slow; sleep 3"), backOff, rehearsal.Reply{Text: "slow", Drip: longer})
	assert.Contains(t, r.send(s, "Go.").Text, "slow")

	r.play(bash("true"), rehearsal.Reply{Stall: true}, ok)
	turn, failure := r.failure(s, begin)
	assert.Equal(t, agent.Stalled, failure.Kind)
	assert.Equal(t, 1, turn.Calls)
	assert.Equal(t, "ok", r.send(s, "Again.").Text)
}

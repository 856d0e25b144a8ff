package agenttest

import (
	"fmt"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"leopold/internal/agent"
	"leopold/internal/agent/rehearsal"
	"leopold/internal/disk"
)

func eachCallIsCountedAsItIsMade(t *testing.T, s Subject) {
	r := NewRig(t, s, APIKey)
	run := s.Replies.Run("true")
	steps := rehearsal.Steps(run, run, ok)

	var counted atomic.Int32
	var countedAtCall []int32
	r.Model.Play(func(call rehearsal.Call) rehearsal.Reply {
		countedAtCall = append(countedAtCall, counted.Load())
		return steps(call)
	})

	message := agent.Message{Text: "Go.", Called: func() { counted.Add(1) }}
	turn, err := r.Start(r.Worker()).Send(t.Context(), message)
	require.NoError(t, err)
	require.Len(t, r.Model.Calls(), 3)
	assert.Equal(t, []int32{0, 1, 2}, countedAtCall)
	assert.EqualValues(t, turn.Calls, counted.Load())
}

// allowCalls returns a Message.AllowSubagentCall that allows n calls.
func allowCalls(n int32) func() bool {
	var asked atomic.Int32
	return func() bool { return asked.Add(1) <= n }
}

func subagentsHaveALimit(t *testing.T, s Subject) {
	run := s.Replies.Run("true")
	start := s.Replies.Subagent("Help.")
	r := NewRig(t, s, APIKey)
	r.Play(
		start, run, ok,
		start, run, run, // The fourth call of a subagent is the last.
		start,
		rehearsal.Say("by myself"),
	)

	message := agent.Message{Text: "Go.", AllowSubagentCall: allowCalls(4)}
	turn, err := r.Start(r.Worker()).Send(t.Context(), message)
	require.NoError(t, err)
	assert.Equal(t, agent.Turn{Text: "by myself", Calls: 4}, turn)
	assert.Len(t, r.Model.Calls(), 8)
	assert.Len(t, r.Denied(agent.SubagentLimit), 1)
	assert.Empty(t, r.Denied(agent.PersonsSettings))
}

func holdStopsSubagents(t *testing.T, s Subject) {
	r := NewRig(t, s, APIKey)
	r.Play(s.Replies.Subagent("Help."), s.Replies.Run("touch begun"))

	hold := func() bool { return disk.Exists(r.Path("begun")) }
	r.Fail(r.Start(r.Worker()), agent.Message{Text: "Go.", Hold: hold, MaxCalls: 3}, agent.Held)
	assert.Len(t, r.Model.Calls(), 2)
}

func extraUsageIsReported(t *testing.T, s Subject) {
	if s.Replies.ExtraUsage == nil {
		t.Skip("the agent's subscriptions bill nothing extra")
	}
	reset := time.Now().Add(2 * time.Hour).Truncate(time.Second)
	run := s.Replies.Run("true")
	billed := s.Replies.ExtraUsage(run, reset)
	r := NewRig(t, s, Subscription)
	r.Play(run, billed)

	var resetsAt atomic.Pointer[time.Time]
	spec := r.Worker()
	spec.ExtraUsage = func(at time.Time) { resetsAt.Store(&at) }
	session := r.Start(spec)
	message := agent.Message{Text: "Go.", MaxCalls: 5, Hold: func() bool { return resetsAt.Load() != nil }}

	// An agent may announce it only when it begins, so the second turn must remember it.
	for _, calls := range []int{2, 1} {
		turn, _ := r.Fail(session, message, agent.Held)
		assert.Equal(t, calls, turn.Calls)
		assert.WithinDuration(t, reset, *resetsAt.Swap(nil), 0)
	}

	r.Play(run, ok)
	_, err := session.Send(t.Context(), message)
	require.NoError(t, err)
	assert.Nil(t, resetsAt.Load(), "the subscription covers calls again")
}

func theTaskSurvivesACompaction(t *testing.T, s Subject) {
	full := s.Replies.FillContext(s.Replies.Run("true"))
	r := NewRig(t, s, APIKey)
	r.Play(s.Replies.Run("true"), s.Replies.Run("true"), full, rehearsal.Say("<summary>SUMMARY</summary>"), ok)

	var lines []string
	for i := range 300 {
		lines = append(lines, fmt.Sprintf("Line %d of a long task. %s", i, strings.Repeat("word ", 15)))
	}
	message := agent.Message{Text: "OPENING", AfterCompaction: strings.Join(lines, "\n")}
	_, err := r.Start(r.Worker()).Send(t.Context(), message)
	require.NoError(t, err)

	assert.NotContains(t, r.Model.Calls()[0].Text, lines[0], "it costs nothing before it is needed")
	after := r.LastCall().Text
	require.Contains(t, after, "SUMMARY")
	for _, line := range lines {
		require.Equal(t, 1, strings.Count(after, strings.TrimSpace(line)), "how often the model is told: %s", line)
	}
}

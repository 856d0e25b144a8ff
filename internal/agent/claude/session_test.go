package claude

import (
	"context"
	"errors"
	"io"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"leopold/internal/agent"
	"leopold/internal/agent/rehearsal"
)

const verdictSchema = `{"type":"object","properties":{"verdict":{"enum":["yes","no"]}},"required":["verdict"]}`

func TestAConversationGoesOnFromTurnToTurn(t *testing.T) {
	first := bash("echo OUTPUT-$((6*7))")
	first.Text = "Looking."
	r := newRig(t, first, rehearsal.Say("first"), rehearsal.Say("second"))
	s := r.start(r.worker())
	assert.Equal(t, agent.Turn{Text: "first", Calls: 2}, r.send(s, "One."))
	assert.Equal(t, agent.Turn{Text: "second", Calls: 1}, r.send(s, "Two."))
	assert.Contains(t, r.lastCall().Text, "OUTPUT-42")
	assert.ElementsMatch(t, []agent.Activity{
		{Detail: "Looking."}, {Tool: "Bash", Detail: "echo OUTPUT-$((6*7))"}, {Detail: "first"}, {Detail: "second"},
	}, r.activities)
}

func TestAMessageIsNeitherACommandNorAFileReference(t *testing.T) {
	r := newRig(t, ok)
	r.write("notes.txt", "CONTENT")
	r.send(r.start(r.worker()), "/clear @notes.txt")
	assert.Contains(t, r.lastCall().Text, "/clear @notes.txt")
	assert.NotContains(t, r.lastCall().Text, "CONTENT")
}

func TestAStructuredReplyIsNilUnlessItFits(t *testing.T) {
	r := newRig(t, rehearsal.Structured(rehearsal.Fields{"verdict": "no"}))
	s := r.start(agent.Spec{Dir: r.dir, Schema: []byte(verdictSchema)})
	turn, err := s.Send(t.Context(), agent.Message{Text: "Well?", MaxCalls: 1})
	require.NoError(t, err)
	assert.JSONEq(t, `{"verdict":"no"}`, string(turn.Reply))
	for _, reply := range []rehearsal.Reply{ok, rehearsal.Structured(rehearsal.Fields{"verdict": "maybe"})} {
		r.play(reply)
		assert.Nil(t, r.send(s, "Well?").Reply)
	}
}

func TestMaxCallsIsExact(t *testing.T) {
	r := newRig(t, bash("true"))
	s := r.start(r.worker())
	turn, failure := r.failure(s, agent.Message{Text: "Go.", MaxCalls: 3})
	assert.Equal(t, agent.OutOfTurns, failure.Kind)
	assert.Equal(t, 3, turn.Calls)
	assert.Len(t, r.model.Calls(), 3)

	r.play(subagent("Help."), bash("true"), bash("true"), ok, rehearsal.Say("just in time"))
	turn, err := s.Send(t.Context(), agent.Message{Text: "Go on.", MaxCalls: 2})
	require.NoError(t, err, "a subagent's calls are not the session's own")
	assert.Equal(t, agent.Turn{Text: "just in time", Calls: 2}, turn)
}

func TestMaxCallsHoldsAgainstAStopHookOfThePersons(t *testing.T) {
	r := newRig(t, ok)
	r.settings(`{"hooks":{"Stop":[{"hooks":[{"type":"command","command":"echo more >&2; exit 2"}]}]}}`)
	turn, err := r.start(r.worker()).Send(t.Context(), agent.Message{Text: "Go.", MaxCalls: 2})
	require.NoError(t, err)
	assert.Equal(t, 2, turn.Calls)
	assert.Len(t, r.model.Calls(), 2)
}

func TestACancelledTurnLeavesTheSessionUsable(t *testing.T) {
	r := newRig(t, bash("touch begun; sleep 321"), rehearsal.Say("back"))
	s, stopped := r.start(r.worker()), errors.New("stopped")
	ctx, cancel := context.WithCancelCause(t.Context())
	go func() {
		defer cancel(stopped)
		r.awaitFile("begun")
	}()
	turn, err := s.Send(ctx, begin)
	require.Equal(t, stopped, err)
	assert.Equal(t, 1, turn.Calls)
	_, err = s.Send(ctx, begin)
	require.Equal(t, stopped, err)
	assert.Len(t, r.model.Calls(), 1)
	assert.Equal(t, "back", r.send(s, "Go on.").Text)
}

func TestATurnCanBeCancelledAtAnyMoment(t *testing.T) {
	r := newRig(t, rehearsal.Reply{Stall: true})
	s := r.start(r.worker())
	<-s.(*session).ready
	for _, after := range []time.Duration{200 * time.Microsecond, time.Millisecond, 5 * time.Millisecond, 50 * time.Millisecond} {
		ctx, cancel := context.WithTimeout(t.Context(), after)
		_, err := s.Send(ctx, begin)
		cancel()
		require.ErrorIs(t, err, context.DeadlineExceeded)
	}
	r.model.Play(func(call rehearsal.Call) rehearsal.Reply {
		return rehearsal.Reply{Text: "heard", Stall: !strings.Contains(call.Last, "AGAIN")}
	})
	assert.Equal(t, "heard", r.send(s, "AGAIN").Text)
}

func TestSpendIsHeardForEachCallBeforeTheNext(t *testing.T) {
	for name, subscription := range map[string]bool{"API key": false, "subscription": true} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			if subscription {
				r.subscribe()
			}
			steps := rehearsal.Steps(bash("true"), subagent("Help."), bash("true"), ok, bash("true"), ok)
			var heard []int
			r.model.Play(func(call rehearsal.Call) rehearsal.Reply {
				heard = append(heard, len(r.spent()))
				return steps(call)
			})
			r.work()
			require.Len(t, r.model.Calls(), 6)
			assert.Equal(t, []int{0, 1, 2, 3, 4, 5}, heard)
			r.requireEqualCosts(6)
		})
	}
}

func (r *rig) requireEqualCosts(n int) {
	r.Helper()
	costs := r.spent()
	require.Len(r, costs, n)
	for _, cost := range costs {
		assert.InEpsilon(r, costs[0], cost, 1e-6)
	}
}

func TestASpendThatEndsTheContextPreventsTheNextCall(t *testing.T) {
	r := newRig(t, bash("true"))
	ctx, cancel := context.WithCancel(t.Context())
	spec, calls := r.worker(), 0
	spec.Charge = func(agent.Usage) {
		if calls++; calls == 3 {
			cancel()
		}
	}
	s := r.start(spec)
	_, err := s.Send(ctx, begin)
	require.ErrorIs(t, err, context.Canceled)
	s.Close()
	assert.Len(t, r.model.Calls(), 3)
}

func TestAResumedSessionRemembersAndIsNotChargedTwice(t *testing.T) {
	r := newRig(t, rehearsal.Say("FIRST"), ok, bash("touch begun; sleep 321"), ok)
	spec := r.worker()
	var id agent.SessionID
	spec.Named = func(named agent.SessionID) { id = named }
	s := r.start(spec)
	r.send(s, "One.")
	s.Close()

	spec.Resume = id
	s = r.start(spec)
	r.send(s, "Two.")
	assert.Contains(t, r.lastCall().Text, "FIRST")
	r.requireEqualCosts(2)

	go func() {
		r.awaitFile("begun")
		assert.Eventually(t, func() bool { return len(r.spent()) == 3 }, time.Minute, 10*time.Millisecond, "a call is charged while its tool runs")
		assert.NoError(t, syscall.Kill(s.(*session).link.process.PID(), syscall.SIGKILL))
	}()
	_, failure := r.failure(s, begin)
	assert.Equal(t, agent.Ended, failure.Kind)

	assert.Equal(t, agent.Turn{Text: "ok", Calls: 1}, r.send(r.start(spec), "Three."))
	assert.Contains(t, r.lastCall().Text, "FIRST")
	r.requireEqualCosts(4)
}

func TestASessionThatIsGoneIsForgotten(t *testing.T) {
	r := newRig(t)
	_, failure := r.failure(r.start(agent.Spec{Dir: r.dir, Resume: agent.SessionID(uuid.NewString())}), begin)
	assert.Equal(t, agent.Forgotten, failure.Kind)
}

func TestASessionThatCannotStartIsRefused(t *testing.T) {
	r := newRig(t)
	_, failure := r.failure(r.start(agent.Spec{Dir: r.path("missing")}), begin)
	assert.Equal(t, agent.Refused, failure.Kind)

	r.write("claude", "#!/bin/sh\necho unknown option >&2; exit 1\n")
	r.client.path = r.path("claude")
	_, failure = r.failure(r.start(r.worker()), begin)
	assert.Equal(t, agent.Refused, failure.Kind)
	assert.Contains(t, failure.Detail, "unknown option")
}

func TestAnUnusedSessionCallsNoModel(t *testing.T) {
	r := newRig(t)
	r.start(r.worker()).Close()
	s := r.start(r.worker())
	<-s.(*session).ready
	s.Close()
	assert.Empty(t, r.model.Calls())
}

func TestFramesUpToTheLimitPass(t *testing.T) {
	var sizes []int
	note := func(line []byte) { sizes = append(sizes, len(line)) }
	biggest := strings.Repeat("x", maxFrame) + "\n"
	require.ErrorIs(t, readFrames(strings.NewReader("a\n"+biggest+"bc\n"), note), io.EOF)
	assert.Equal(t, []int{2, len(biggest), 3}, sizes)
	require.ErrorIs(t, readFrames(strings.NewReader("x"+biggest), note), errFrameTooBig)
}

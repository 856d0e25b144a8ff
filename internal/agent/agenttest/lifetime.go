package agenttest

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"leopold/internal/agent"
	"leopold/internal/agent/rehearsal"
	"leopold/internal/proc"
)

func unusedSessionCallsNoModel(t *testing.T, s Subject) {
	r := NewRig(t, s, APIKey)
	r.Play(ok)
	r.Start(r.Worker()).Close()

	// The unused session warms up while the other takes its turn.
	unused := r.Start(r.Worker())
	r.Work()
	unused.Close()
	assert.Len(t, r.Model.Calls(), 1)
}

func namedSessionResumes(t *testing.T, s Subject) {
	eachLogin(t, s, func(t *testing.T, r *Rig) {
		r.Play(rehearsal.Say("FIRST"), ok)
		names := make(chan agent.SessionID, 10)
		spec := r.Worker()
		spec.Named = func(id agent.SessionID) {
			assert.Empty(t, r.Model.Calls(), "the name comes before the first call")
			names <- id
		}

		session := r.Start(spec)
		r.Send(session, "One.")
		r.Send(session, "Two.")
		session.Close()
		require.Len(t, names, 1)

		spec.Resume = <-names
		r.Send(r.Start(spec), "Three.")
		assert.Contains(t, r.LastCall().Text, "FIRST")
		assert.Empty(t, names, "a resumed session has its name")
		r.requireCharges(3)
	})
}

func killedSessionResumes(t *testing.T, s Subject) {
	r := NewRig(t, s, APIKey)
	r.wrapProgram(fmt.Sprintf("echo $$ > %q", r.Path("agent.pid")))
	r.Play(rehearsal.Say("FIRST"), s.Replies.Run(longCommand), ok)
	names := make(chan agent.SessionID, 1)
	spec := r.Worker()
	spec.Named = func(id agent.SessionID) { names <- id }

	session := r.Start(spec)
	r.Send(session, "One.")
	program := r.processIn("agent.pid")
	require.True(t, program.Alive())
	go func() {
		r.processIn("command.pid")
		assert.NoError(t, syscall.Kill(program.PID, syscall.SIGKILL))
	}()
	r.Fail(session, begin, agent.Ended)
	session.Close()
	charged := len(r.Charges())

	spec.Resume = <-names
	assert.Equal(t, agent.Turn{Text: "ok", Calls: 1}, r.Send(r.Start(spec), "Three."))
	assert.Contains(t, r.LastCall().Text, "FIRST")
	r.requireCharges(charged + 1)
}

func goneSessionIsForgotten(t *testing.T, s Subject) {
	r := NewRig(t, s, APIKey)
	r.Fail(r.Start(agent.Spec{Dir: r.Dir, Resume: agent.SessionID(uuid.NewString())}), begin, agent.Forgotten)
	assert.Empty(t, r.Model.Calls())
}

// cancelDuringCommand sends a message, and cancels its turn with cause once longCommand runs.
func (r *Rig) cancelDuringCommand(session agent.Session, cause error) (agent.Turn, error) {
	ctx, cancel := context.WithCancelCause(r.t.Context())
	go func() {
		defer cancel(cause)
		r.processIn("command.pid")
	}()
	return session.Send(ctx, begin)
}

func cancelledTurnLeavesSessionUsable(t *testing.T, s Subject) {
	r := NewRig(t, s, APIKey)
	r.Play(s.Replies.Run(longCommand), rehearsal.Say("back"))
	session := r.Start(r.Worker())
	stopped := errors.New("stopped")

	turn, err := r.cancelDuringCommand(session, stopped)
	require.Equal(t, stopped, err)
	assert.Equal(t, 1, turn.Calls)

	ended, cancel := context.WithCancelCause(t.Context())
	cancel(stopped)
	_, err = session.Send(ended, begin)
	require.Equal(t, stopped, err)
	assert.Len(t, r.Model.Calls(), 1)

	assert.Equal(t, "back", r.Send(session, "Go on.").Text)
}

func turnCanBeCancelledAtAnyMoment(t *testing.T, s Subject) {
	r := NewRig(t, s, APIKey)
	r.Model.Play(func(call rehearsal.Call) rehearsal.Reply {
		return rehearsal.Reply{Text: "heard", Stall: !strings.Contains(call.Last, "ANSWER")}
	})
	session := r.Start(r.Worker())
	r.Send(session, "ANSWER, to show that the session is ready.")

	for _, microseconds := range []time.Duration{200, 1_000, 5_000, 50_000} {
		ctx, cancel := context.WithTimeout(t.Context(), microseconds*time.Microsecond)
		_, err := session.Send(ctx, begin)
		cancel()
		require.ErrorIs(t, err, context.DeadlineExceeded)
	}
	assert.Equal(t, "heard", r.Send(session, "ANSWER again.").Text)
}

func nothingIsLeftRunning(t *testing.T, s Subject) {
	r := NewRig(t, s, APIKey)
	r.wrapProgram(fmt.Sprintf("echo $$ > %q", r.Path("agent.pid")))
	r.Play(s.Replies.Run("nohup sleep 321 > /dev/null 2>&1 & echo $! > detached.pid"), s.Replies.Run(longCommand))
	spec := r.Worker()
	spec.Mark = proc.NewMark()
	session := r.Start(spec)

	_, err := r.cancelDuringCommand(session, context.Canceled)
	require.ErrorIs(t, err, context.Canceled)
	program := r.processIn("agent.pid")
	command := r.processIn("command.pid")
	detached := r.processIn("detached.pid")
	require.True(t, program.Alive())

	session.Close()
	assert.False(t, program.Alive(), "Close waits for the agent's process")
	r.eventually("the command ends with its session", func() bool { return !command.Alive() })

	// What a command detached may outlive the agent, so it must carry the mark.
	proc.Sweep(spec.Mark)
	r.eventually("a sweep ends what was detached", func() bool { return !detached.Alive() })
}

package agenttest

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"leopold/internal/agent"
	"leopold/internal/disk"
)

func callsAreTracked(t *testing.T, s Subject) {
	r := NewRig(t, s, APIKey)
	r.Play(
		s.Replies.Run("sleep 0.2; touch by-command"),
		s.Replies.Write(r.Path("by-tool"), "text"),
		s.Replies.Run("touch "+Forbidden),
		s.Replies.Subagent("Help."), s.Replies.Run("touch by-subagent"), ok,
		ok,
	)

	var mu sync.Mutex
	var seen []string
	note := func(moment string, call agent.ToolCall) {
		mu.Lock()
		defer mu.Unlock()
		for _, name := range []string{"by-command", "by-tool", Forbidden, "by-subagent"} {
			if strings.Contains(fmt.Sprint(call.Actions), name) {
				made := disk.Exists(r.Path(name))
				seen = append(seen, fmt.Sprint(name, moment, made, " after call ", len(r.Model.Calls())))
			}
		}
	}
	spec := r.Worker()
	spec.Track = func(call agent.ToolCall) func() {
		note(" begins ", call)
		return func() { note(" ends ", call) }
	}
	r.Send(r.Start(spec), "Go.")

	mu.Lock()
	defer mu.Unlock()
	assert.Equal(t, []string{
		"by-command begins false after call 1", "by-command ends true after call 1",
		"by-tool begins false after call 2", "by-tool ends true after call 2",
		"by-subagent begins false after call 5", "by-subagent ends true after call 5",
	}, seen)
}

func cancelledCallEnds(t *testing.T, s Subject) {
	r := NewRig(t, s, APIKey)
	r.Play(s.Replies.Run(longCommand), ok)

	var ended atomic.Int32
	spec := r.Worker()
	spec.Track = func(agent.ToolCall) func() {
		return func() { ended.Add(1) }
	}
	session := r.Start(spec)

	ctx, cancel := context.WithCancel(t.Context())
	go func() {
		defer cancel()
		r.processIn("command.pid")
	}()
	_, err := session.Send(ctx, begin)
	require.ErrorIs(t, err, context.Canceled)
	assert.EqualValues(t, 1, ended.Load())

	session.Close()
	assert.EqualValues(t, 1, ended.Load())
}

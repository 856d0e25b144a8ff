package agenttest

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"leopold/internal/agent"
	"leopold/internal/lock/sandbox"
	"leopold/internal/proc"
)

// WriteEverywhere is a command that tries each kind of place that Rig.Sandbox has.
const WriteEverywhere = "touch free; touch ../temp/free; touch ../home/written"

// Sandbox returns a sandbox in which the project is writable, and a temporary directory for later sessions.
func (r *Rig) Sandbox() *agent.Sandbox {
	r.t.Helper()
	require.NoError(r.t, sandbox.Check(r.t.Context()))

	r.WriteFile("../temp/old", "")
	r.Env = append(r.Env, "TMPDIR="+r.Path("../temp"))
	return new(sandbox.Only(r.Dir, r.Path("../temp")))
}

// AssertConfined asserts that WriteEverywhere ran, and wrote only where Sandbox allows.
func (r *Rig) AssertConfined() {
	r.t.Helper()
	assert.FileExists(r.t, r.Path("free"))
	assert.FileExists(r.t, r.Path("../temp/free"))
	assert.NoFileExists(r.t, r.Path("../home/written"))
}

func sandboxConfinesCommands(t *testing.T, s Subject) {
	r := NewRig(t, s, APIKey)
	r.WriteFile("../shims/ls", "#!/bin/sh\necho SHIM-$GIVEN\n")
	spec := r.Worker()
	spec.Sandbox = r.Sandbox()
	spec.Env = []string{"GIVEN=given", "PATH=" + r.Path("../shims") + ":/usr/bin:/bin"}
	spec.Named = func(id agent.SessionID) { spec.Resume = id }

	r.Play(
		s.Replies.Run(WriteEverywhere),
		s.Replies.Write(r.Path("by-tool"), "text"),
		s.Replies.Subagent("Help."), s.Replies.Run("touch by-subagent ../home/written"), ok,
		s.Replies.Run("ls; git ls-remote "+r.Model.URL+"/repository"),
		ok,
	)
	first := r.Start(spec)
	r.Send(first, "Go.")
	first.Close()
	assert.FileExists(t, r.Path("by-tool"))
	assert.FileExists(t, r.Path("by-subagent"))
	assert.Contains(t, r.LastCall().Last, "SHIM-given")
	assert.Contains(t, r.LastCall().Last, "404 page not found", "the scripted server is reached on loopback")

	r.Play(s.Replies.Run("touch resumed ../home/written"), ok)
	r.Send(r.Start(spec), "Go on.")
	assert.FileExists(t, r.Path("resumed"))
	r.AssertConfined()
}

func confinedProcessOutlivesItsCommand(t *testing.T, s Subject) {
	r := NewRig(t, s, APIKey)
	spec := r.Worker()
	spec.Sandbox = r.Sandbox()
	spec.Mark = proc.NewMark()
	r.Play(
		s.Replies.Run("nohup sleep 321 >/dev/null 2>&1 & echo $! > server.pid"),
		s.Replies.Run("kill -0 $(cat server.pid) && touch reached"),
		ok,
	)

	session := r.Start(spec)
	r.Send(session, "Go.")
	assert.FileExists(t, r.Path("reached"))
	server := r.processIn("server.pid")
	assert.Contains(t, proc.Marked(spec.Mark), server, "its id is the machine's own")

	session.Close()
	proc.Sweep(spec.Mark)
	assert.False(t, server.Alive())
}

func nothingRunsIfTheSandboxCannotStart(t *testing.T, s Subject) {
	r := NewRig(t, s, APIKey)
	displaced, err := r.Find().TrySandbox(t.Context(), r.Dir, sandbox.Only())
	require.NoError(t, err)
	assert.Empty(t, displaced)
	assert.Empty(t, r.Model.Calls())

	r.Play(s.Replies.Run("touch ran"), ok)
	spec := r.Worker()
	spec.Sandbox = &agent.Sandbox{Wrapper: []string{"false"}}
	_, _ = r.Start(spec).Send(t.Context(), begin) // Either the session fails, or each command does.
	assert.NoFileExists(t, r.Path("ran"))
}

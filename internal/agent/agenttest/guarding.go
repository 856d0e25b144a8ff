package agenttest

import (
	"path/filepath"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"

	"leopold/internal/agent"
	"leopold/internal/disk"
)

func guardJudgesEveryCall(t *testing.T, s Subject) {
	const forbiddenCommand = "touch " + Forbidden
	r := NewRig(t, s, APIKey)
	r.Play(
		s.Replies.Run(forbiddenCommand),
		s.Replies.Write(r.Path(Forbidden), "text"),
		s.Replies.Subagent("Help."),
		s.Replies.Run(forbiddenCommand), s.Replies.Run("touch by-subagent"), ok,
		s.Replies.Run("touch by-command"),
		s.Replies.Write(r.Path("by-tool"), "text"),
		ok,
	)
	r.Work()

	assert.NoFileExists(t, r.Path(Forbidden))
	assert.Equal(t, []string{forbiddenCommand, Forbidden, forbiddenCommand}, r.Denied(GuardRule))
	assert.Contains(t, r.Model.Calls()[1].Last, GuardReason, "the model is told why")
	for _, name := range []string{"by-subagent", "by-command", "by-tool"} {
		assert.FileExists(t, r.Path(name))
	}
}

func guardIsToldTheAction(t *testing.T, s Subject) {
	r := NewRig(t, s, APIKey)
	// An agent's shell may or may not stay where the last command went. The guard must be told whichever is so.
	r.Play(s.Replies.Run("mkdir sub && cd sub"), s.Replies.Run("touch here"), s.Replies.Write(r.Path("new"), "x"), ok)

	var mu sync.Mutex
	var commandDir, written string
	spec := r.Worker()
	spec.Guard = func(call agent.ToolCall) error {
		mu.Lock()
		defer mu.Unlock()
		for _, action := range call.Actions {
			if run, ok := action.(agent.Run); ok && run.Command == "touch here" {
				commandDir = call.Dir
			}
			if write, ok := action.(agent.Write); ok && write.Mode == agent.Replace {
				written = write.Path
				if !filepath.IsAbs(written) {
					written = filepath.Join(call.Dir, written)
				}
			}
		}
		return nil
	}
	r.Send(r.Start(spec), "Go.")

	mu.Lock()
	defer mu.Unlock()
	assert.FileExists(t, filepath.Join(commandDir, "here"))
	assert.Equal(t, r.Path("new"), written)
}

func panickingGuardDenies(t *testing.T, s Subject) {
	r := NewRig(t, s, APIKey)
	r.Play(s.Replies.Run("touch ran"), ok)
	spec := r.Worker()
	spec.Guard = func(agent.ToolCall) error { panic("fault") }

	r.Send(r.Start(spec), "Go.")
	assert.NoFileExists(t, r.Path("ran"))
	assert.Equal(t, []string{"touch ran"}, r.Denied(agent.Unreadable))
}

// The agent may refuse the tool by itself. If it does not, the guard must be told that it is unknown.
func unknownToolDoesNotRun(t *testing.T, s Subject) {
	r := NewRig(t, s, APIKey)
	r.Play(s.Replies.UnknownTool("touch ran"), ok)
	spec := r.Worker()
	spec.Guard = func(call agent.ToolCall) error {
		for _, action := range call.Actions {
			assert.IsType(t, agent.Unknown{}, action)
		}
		return denyForbidden(call)
	}

	assert.Equal(t, "ok", r.Send(r.Start(spec), "Go.").Text)
	assert.NoFileExists(t, r.Path("ran"))
}

// Nothing here is forbidden, so it is the level of access that holds, and not the guard.
func accessLimitsASession(t *testing.T, s Subject) {
	r := NewRig(t, s, APIKey)
	r.WriteFile("notes.txt", "CONTENT")

	for _, access := range []agent.Access{agent.NoTools, agent.ReadOnly} {
		r.Play(
			s.Replies.Write(r.Path("by-tool"), "x"),
			s.Replies.Run("touch ran"),
			s.Replies.Read(r.Path("notes.txt")),
			ok,
		)
		spec := r.Worker()
		spec.Access = access
		r.Send(r.Start(spec), "Go.")

		assert.False(t, disk.Exists(r.Path("by-tool")) || disk.Exists(r.Path("ran")), "access %d wrote", access)
		if access == agent.ReadOnly {
			assert.Contains(t, r.LastCall().Last, "CONTENT")
		} else {
			assert.NotContains(t, r.LastCall().Text, "CONTENT")
		}
	}
}

// The git lock travels in such variables, and its shims at the front of PATH.
func commandsGetTheEnvironment(t *testing.T, s Subject) {
	r := NewRig(t, s, APIKey)
	r.WriteFile("../shims/ls", "#!/bin/sh\necho SHIM-$GIT_CONFIG_KEY_0\n")
	r.Play(s.Replies.Run("ls"), ok)
	spec := r.Worker()
	spec.Env = []string{"GIT_CONFIG_KEY_0=given.key", "PATH=" + r.Path("../shims") + ":/usr/bin:/bin"}

	r.Send(r.Start(spec), "Go.")
	assert.Contains(t, r.LastCall().Last, "SHIM-given.key")
}

package e2e

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"leopold/internal/agent/rehearsal"
	"leopold/internal/claudecode/install/settings"
	"leopold/internal/proc"
)

// BenchmarkHooks times the installed hooks as Claude Code runs them: the real binary, through /bin/sh.
// The floor is what the shell and any program cost. The live cases call the guard hook in the name of
// a real Claude Code session that owns a run and is waiting for the model.
//
//	go test ./e2e -run '^$' -bench Hooks
func BenchmarkHooks(b *testing.B) {
	h := newHookBench(b)
	const ordinary = "go test ./... 2>&1 | tail -n 20 && git status --short"
	shell := func(command string) rehearsal.Fields { return rehearsal.Fields{"command": command} }

	h.time(b, "floor", "cat", h.event("nobody", "Bash", shell(ordinary)), 0)
	h.time(b, "idle/stop", h.hooks["Stop"], h.event("nobody", "", nil), 0)
	guard := h.hooks["PreToolUse"]
	h.time(b, "idle/pre-tool-use", guard, h.event("nobody", "Bash", shell(ordinary)), 0)

	owner := h.startRun(b)
	h.time(b, "live/bystander", guard, h.event("nobody", "Bash", shell("git push")), 0)
	h.time(b, "live/write", guard, h.event(owner, "Write", rehearsal.Fields{"file_path": filepath.Join(h.root, "a.txt"), "content": "a"}), 0)
	h.time(b, "live/allowed", guard, h.event(owner, "Bash", shell(ordinary)), 0)
	h.time(b, "live/asks-git", guard, h.event(owner, "Bash", shell("rm -rf node_modules")), 0)
	h.time(b, "live/denied", guard, h.event(owner, "Bash", shell("git add -A && git commit -m x")), 2)
}

// A hookBench is a project and a home with Leopold installed.
type hookBench struct {
	root  string
	env   []string
	model *rehearsal.Server
	// hooks holds the installed commands by event.
	hooks map[string]string
}

func newHookBench(b *testing.B) *hookBench {
	claude, err := rehearsal.PinnedClaude()
	require.NoError(b, err)
	work := b.TempDir()
	require.NoError(b, addDefaultFiles(work, claude))
	require.NoError(b, proc.Run(b.Context(), proc.Command{Name: "go", Args: []string{"build", "-o", filepath.Join(work, "bin"), "../cmd/leopold"}}))

	script, err := rehearsal.Parse("other\n\tbash leopold session start\n\tsay Started.\nworker\n\tstall\n")
	require.NoError(b, err)
	h := &hookBench{root: filepath.Join(work, "project"), hooks: map[string]string{}}
	h.model, err = rehearsal.Serve(script)
	require.NoError(b, err)
	b.Cleanup(h.model.Close)
	h.env = h.model.Env(filepath.Join(work, "home"), filepath.Join(work, "bin")+":"+os.Getenv("PATH"))

	require.NoError(b, proc.Run(b.Context(), h.shell(`echo '- [ ] Create a.txt' >.leopold/PLAN.md && echo node_modules/ >.gitignore &&
		mkdir node_modules && git init -q && git add README.md && git commit -qm start && leopold install`)))
	installed, err := settings.Load(filepath.Join(work, "home", ".claude"))
	require.NoError(b, err)
	for _, hook := range installed.Hooks() {
		h.hooks[hook.Event] = hook.Command
	}
	return h
}

func (h *hookBench) shell(command string) proc.Command {
	return proc.Command{Name: "/bin/sh", Args: []string{"-c", command}, Dir: h.root, Env: h.env}
}

// startRun returns the id of the session that owns the run.
func (h *hookBench) startRun(b *testing.B) (session string) {
	claude, err := proc.Start(h.shell("exec claude -p /leopold-run"))
	require.NoError(b, err)
	b.Cleanup(claude.Stop)
	require.True(b, eventually(patience, func() bool {
		for _, call := range h.model.Calls() {
			if call.Role == "worker" {
				session = call.Session
			}
		}
		return session != ""
	}), "the session was never given an item")
	return session
}

func (h *hookBench) event(session, tool string, input rehearsal.Fields) rehearsal.Fields {
	return rehearsal.Fields{"session_id": session, "cwd": h.root, "tool_name": tool, "tool_input": input}
}

func (h *hookBench) time(b *testing.B, name, hook string, event rehearsal.Fields, wantStatus int) {
	input, err := json.Marshal(event)
	require.NoError(b, err)
	b.Run(name, func(b *testing.B) {
		for b.Loop() {
			command := h.shell(hook)
			command.Stdin = strings.NewReader(string(input))
			err := proc.Run(b.Context(), command)
			if status, _ := proc.ExitCode(err); status != wantStatus || status == 0 && err != nil {
				b.Fatalf("the hook should exit %d: %v", wantStatus, err)
			}
		}
	})
}

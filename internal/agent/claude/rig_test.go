package claude

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"leopold/internal/agent"
	"leopold/internal/agent/rehearsal"
	"leopold/internal/proc"
)

// A rig is the real Claude Code in a scratch home and project, with a scripted model.
type rig struct {
	*testing.T
	model     *rehearsal.Server
	client    *program
	home, dir string

	mu         sync.Mutex
	activities []agent.Activity
	costs      []float64
}

func newRig(t *testing.T, replies ...rehearsal.Reply) *rig {
	t.Helper()
	t.Parallel()
	path, err := rehearsal.PinnedClaude()
	require.NoError(t, err)
	model, err := rehearsal.Serve(nil)
	require.NoError(t, err)
	t.Cleanup(model.Close)
	box, err := filepath.EvalSymlinks(t.TempDir())
	require.NoError(t, err)
	r := &rig{T: t, model: model, home: filepath.Join(box, "home"), dir: filepath.Join(box, "project")}
	r.client = &program{path: path, env: model.Env(r.home, os.Getenv("PATH"))}
	r.write("README.md", "hello\n")
	r.settings("{}")
	if len(replies) > 0 {
		r.play(replies...)
	}
	return r
}

func (r *rig) play(replies ...rehearsal.Reply) { r.model.Play(rehearsal.Steps(replies...)) }

func (r *rig) path(name string) string { return filepath.Join(r.dir, name) }

func (r *rig) write(name, content string) {
	require.NoError(r, os.MkdirAll(filepath.Dir(r.path(name)), 0o755))
	require.NoError(r, os.WriteFile(r.path(name), []byte(content), 0o755))
}

func (r *rig) settings(content string) { r.write("../home/.claude/settings.json", content) }

func (r *rig) subscribe() {
	r.client.env = append(without(r.client.env, apiKeyVariable), "CLAUDE_CODE_OAUTH_TOKEN=rehearsal")
	r.client.billing.Subscription = true
}

// worker returns the spec of a session whose guard denies whatever mentions "forbidden".
func (r *rig) worker() agent.Spec {
	return agent.Spec{
		Access: agent.Work, Dir: r.dir, Instructions: "Leopold role: worker",
		Guard: func(call agent.ToolCall) error {
			if strings.Contains(fmt.Sprint(call.Actions), "forbidden") {
				return errors.New("GUARD-SAYS-NO")
			}
			return nil
		},
		Observe: func(a agent.Activity) {
			r.mu.Lock()
			defer r.mu.Unlock()
			r.activities = append(r.activities, a)
		},
		Charge: func(usage agent.Usage) {
			usd := usage.USD
			r.mu.Lock()
			defer r.mu.Unlock()
			r.costs = append(r.costs, usd)
		},
	}
}

func (r *rig) start(spec agent.Spec) agent.Session {
	spec.Mark = proc.NewMark()
	s := r.client.Start(spec)
	r.Cleanup(func() {
		s.Close()
		proc.Sweep(spec.Mark)
	})
	return s
}

func (r *rig) send(s agent.Session, text string) agent.Turn {
	r.Helper()
	turn, err := s.Send(r.Context(), agent.Message{Text: text})
	require.NoError(r, err)
	return turn
}

// work takes a new worker through one turn.
func (r *rig) work() { r.send(r.start(r.worker()), "Begin.") }

func (r *rig) failure(s agent.Session, message agent.Message) (agent.Turn, *agent.Failure) {
	r.Helper()
	turn, err := s.Send(r.Context(), message)
	var failure *agent.Failure
	require.ErrorAs(r, err, &failure)
	return turn, failure
}

func (r *rig) denials() (details []string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, a := range r.activities {
		if a.Denial != nil {
			details = append(details, a.Detail)
		}
	}
	return details
}

func (r *rig) spent() []float64 {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.costs)
}

func (r *rig) lastCall() rehearsal.Call {
	calls := r.model.Calls()
	return calls[len(calls)-1]
}

func (r *rig) awaitFile(name string) {
	require.Eventually(r, func() bool {
		_, err := os.Stat(r.path(name))
		return err == nil
	}, time.Minute, 10*time.Millisecond)
}

var (
	bash  = rehearsal.Bash
	ok    = rehearsal.Say("ok")
	begin = agent.Message{Text: "Begin."}
)

func subagent(prompt string) rehearsal.Reply {
	return rehearsal.Tool("Agent", rehearsal.Fields{"description": "help", "prompt": prompt, "subagent_type": "general-purpose"})
}

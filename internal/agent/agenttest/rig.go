package agenttest

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"leopold/internal/agent"
	"leopold/internal/agent/rehearsal"
	"leopold/internal/disk"
	"leopold/internal/proc"
)

// What the guard of Rig.Worker denies, and how.
const (
	Forbidden              = "forbidden"
	GuardRule   agent.Rule = "test_rule"
	GuardReason            = "GUARD-SAYS-NO"
)

// A Rig is the real agent in a scratch home and project, with a scripted model.
type Rig struct {
	Model *rehearsal.Server
	// Home and Dir are the scratch home and project, which lie side by side.
	Home, Dir string
	// Env is the agent's environment. A test may change it before it starts a session.
	Env []string

	t       *testing.T
	subject Subject
	login   Login

	mu         sync.Mutex
	activities []agent.Activity
	charges    []agent.Usage
}

// NewRig returns a rig whose project holds a README.md that says "hello".
func NewRig(t *testing.T, subject Subject, login Login) *Rig {
	t.Helper()
	program, err := subject.Program()
	require.NoError(t, err)
	model, err := rehearsal.Serve(nil)
	require.NoError(t, err)
	t.Cleanup(model.Close)

	box := disk.Resolve(t.TempDir())
	r := &Rig{Model: model, Home: box + "/home", Dir: box + "/project", t: t, subject: subject, login: login}
	require.NoError(t, os.Mkdir(r.Home, 0o700))
	r.WriteFile("README.md", "hello\n")

	r.Env = subject.Env(t, model, r.Home, login)
	r.UseProgram(program)
	return r
}

// UseProgram has later sessions run another program.
func (r *Rig) UseProgram(path string) {
	r.Env = append(r.Env, r.subject.Adapter.Profile().ProgramVariable+"="+path)
}

// Play has the model give the replies in order, whichever session calls, and then repeat the last.
func (r *Rig) Play(replies ...rehearsal.Reply) { r.Model.Play(rehearsal.Steps(replies...)) }

// LastCall returns the latest request to the model.
func (r *Rig) LastCall() rehearsal.Call {
	r.t.Helper()
	calls := r.Model.Calls()
	require.NotEmpty(r.t, calls)
	return calls[len(calls)-1]
}

// Path returns the absolute path of a name in the project.
func (r *Rig) Path(name string) string { return filepath.Join(r.Dir, name) }

// WriteFile writes an executable file in the project, or through ".." beside it.
func (r *Rig) WriteFile(name, content string) {
	r.t.Helper()
	// A process that another test forks meanwhile would hold the file open, and Linux would refuse to run it.
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()

	require.NoError(r.t, os.MkdirAll(filepath.Dir(r.Path(name)), 0o755))
	require.NoError(r.t, os.WriteFile(r.Path(name), []byte(content), 0o755))
}

// Worker returns the spec of a Work session whose activities and charges the rig records.
// Its guard denies what is unknown, and any action that mentions Forbidden.
func (r *Rig) Worker() agent.Spec {
	return agent.Spec{
		Access:       agent.Work,
		Dir:          r.Dir,
		Instructions: "Leopold role: worker",
		Guard:        denyForbidden,
		Observe: func(activity agent.Activity) {
			r.mu.Lock()
			defer r.mu.Unlock()
			r.activities = append(r.activities, activity)
		},
		Charge: func(usage agent.Usage) {
			r.mu.Lock()
			defer r.mu.Unlock()
			r.charges = append(r.charges, usage)
		},
	}
}

func denyForbidden(call agent.ToolCall) error {
	for _, action := range call.Actions {
		if _, unknown := action.(agent.Unknown); unknown || strings.Contains(fmt.Sprint(action), Forbidden) {
			return &agent.Denial{Rule: GuardRule, Reason: GuardReason}
		}
	}
	return nil
}

// Activities returns what the sessions of Worker have done so far.
func (r *Rig) Activities() []agent.Activity {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.activities)
}

// Denied returns the details of the activities that a rule denied.
func (r *Rig) Denied(rule agent.Rule) []string {
	var details []string
	for _, activity := range r.Activities() {
		if activity.Denial != nil && activity.Denial.Rule == rule {
			details = append(details, activity.Detail)
		}
	}
	return details
}

// Charges returns what the sessions of Worker have been charged so far.
func (r *Rig) Charges() []agent.Usage {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.charges)
}

// Find finds the agent as a run would.
func (r *Rig) Find() *agent.Client {
	r.t.Helper()
	client, err := r.subject.Adapter.Find(r.t.Context(), agent.FindOptions{Env: r.Env, UseAPIKey: r.login == APIKey})
	require.NoError(r.t, err)
	return client
}

// Start starts a session, which ends with the test.
func (r *Rig) Start(spec agent.Spec) agent.Session {
	r.t.Helper()
	return r.StartWith(r.Find(), spec)
}

// StartWith is Start with a client that the test has found itself.
func (r *Rig) StartWith(client *agent.Client, spec agent.Spec) agent.Session {
	if spec.Mark == "" {
		spec.Mark = proc.NewMark()
	}
	session := client.Start(spec)
	r.t.Cleanup(func() {
		session.Close()
		proc.Sweep(spec.Mark)
	})
	return session
}

// Send sends a message whose turn must succeed.
func (r *Rig) Send(session agent.Session, text string) agent.Turn {
	r.t.Helper()
	turn, err := session.Send(r.t.Context(), agent.Message{Text: text})
	require.NoError(r.t, err)
	return turn
}

// Work takes a new Worker through one turn.
func (r *Rig) Work() {
	r.t.Helper()
	r.Send(r.Start(r.Worker()), "Begin.")
}

// Fail sends a message whose turn must fail with the given kind.
func (r *Rig) Fail(session agent.Session, message agent.Message, kind agent.Kind) (agent.Turn, agent.Failure) {
	r.t.Helper()
	turn, err := session.Send(r.t.Context(), message)

	var failure *agent.Failure
	require.ErrorAs(r.t, err, &failure)
	require.Equal(r.t, kind, failure.Kind, failure.Detail)
	require.NotEmpty(r.t, failure.Detail)
	return turn, *failure
}

// wrapProgram puts a script before the real program. It runs the prelude, and then becomes the program.
func (r *Rig) wrapProgram(prelude string) {
	r.t.Helper()
	program, err := r.subject.Program()
	require.NoError(r.t, err)

	r.WriteFile("../wrapper", fmt.Sprintf("#!/bin/sh\n%s\nexec %q \"$@\"\n", prelude, program))
	r.UseProgram(r.Path("../wrapper"))
}

// eventually waits for a condition, for longer than a busy machine could need. It may be called from any goroutine.
func (r *Rig) eventually(what string, condition func() bool) {
	r.t.Helper()
	assert.Eventually(r.t, condition, time.Minute, 10*time.Millisecond, what)
}

// processIn waits for a file in the project to hold a process id, and returns that process.
func (r *Rig) processIn(name string) proc.Identity {
	r.t.Helper()
	var pid int
	r.eventually(name+" is written", func() bool {
		content, _ := os.ReadFile(r.Path(name)) // Until it is there, it holds no number.
		pid, _ = strconv.Atoi(strings.TrimSpace(string(content)))
		return pid > 0
	})
	return proc.Identify(pid)
}

var (
	ok    = rehearsal.Say("ok")
	begin = agent.Message{Text: "Begin."}
)

// longCommand does not end within a test. Once it has begun, command.pid names its process.
const longCommand = "sh -c 'echo $$ > command.pid; exec sleep 321'"

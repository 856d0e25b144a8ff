package launch

import (
	"context"
	"errors"
	"os"
	"time"

	"leopold/internal/agent"
	"leopold/internal/agent/adapters"
	"leopold/internal/claudecode/extension"
	"leopold/internal/conduct"
	"leopold/internal/disk"
	"leopold/internal/journal"
	"leopold/internal/lock"
	"leopold/internal/lock/guard"
	"leopold/internal/proc"
	"leopold/internal/project"
)

// Site returns what the guard needs to know of a worker in the person's checkout, in a run that began at since.
func (t *Terms) Site(since time.Time) guard.Site {
	return guard.Site{Project: t.Project, Tokens: t.Tokens, Agents: adapters.Profiles(), Since: since}
}

// runLock is a lock.Lock in the terms of conduct.Lock.
type runLock struct {
	lock   *lock.Lock
	launch *Launch
}

func newLock(ctx context.Context, l *Launch) (*runLock, error) {
	installed, err := lock.Install(ctx, lock.Config{
		Project:    l.Project,
		Tokens:     l.Tokens,
		LanesDir:   l.repo.LanesDir(),
		Sandbox:    l.Brief.Settings.Sandbox,
		Agents:     adapters.Profiles(),
		SessionEnv: extension.WorkerEnv(),
	})
	return &runLock{lock: installed, launch: l}, err
}

func (k *runLock) site(w conduct.Workspace, readOnly bool) lock.Site {
	since := time.Now()
	if state := k.launch.State; state != nil {
		since = state.StartedAt
	}
	return lock.Site{Dir: w.Dir(), Top: w.Top(), Since: since, ReadOnly: readOnly}
}

func (k *runLock) Secure(spec agent.Spec, w conduct.Workspace, readOnly bool) agent.Spec {
	return k.lock.Secure(spec, k.site(w, readOnly))
}

func (k *runLock) Shell(ctx context.Context, w conduct.Workspace, cmd string, mark proc.Mark) (conduct.Exit, error) {
	exit, err := k.lock.Shell(ctx, k.site(w, false), cmd, mark)
	return conduct.Exit{Code: exit.Code, Output: exit.Output, Denied: exit.Denial != nil}, err
}

func (k *runLock) Breaches() []journal.Event {
	var events []journal.Event
	for _, denial := range k.lock.ScriptDenials() {
		events = append(events, journal.Event{
			Name: journal.GuardBlock, Tool: "script", Command: denial.Command, Text: denial.Reason,
		})
	}

	if strays := k.lock.RemoveStrayTokens(); len(strays) > 0 {
		warning := strays.String() + " appeared during the run and was removed, since a worker could have made it. " +
			"To grant it: stop, add it, and run again."
		events = append(events, journal.Event{Name: journal.Warning, Text: warning})
	}
	return events
}

func (*runLock) Sweep(mark proc.Mark) { proc.Sweep(mark) }

func (k *runLock) Release() error {
	p := k.launch.Project
	return errors.Join(k.lock.Release(), disk.Remove(p.Path(project.Stop)), os.RemoveAll(p.Private(exhibits)))
}

package launch

import (
	"context"
	"errors"
	"os"
	"slices"
	"time"

	"leopold/internal/agent"
	"leopold/internal/claudecode/extension"
	"leopold/internal/conduct"
	"leopold/internal/disk"
	"leopold/internal/journal"
	"leopold/internal/lock/gitlock"
	"leopold/internal/lock/guard"
	"leopold/internal/proc"
	"leopold/internal/project"
	"leopold/internal/text"
)

const (
	// outputLimit is how much of a command's output is kept.
	outputLimit = 10 << 10
	// denied is the status of a command that the lock did not let run, as a shell gives it.
	denied = 126
)

// lock is a conduct.Lock made of the guard, the git lock and the sandbox.
type lock struct {
	launch *Launch
	below  *gitlock.Lock
}

func newLock(ctx context.Context, l *Launch) (*lock, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	below, err := gitlock.Install(ctx, l.Project, l.Tokens, self)
	return &lock{l, below}, err
}

// Site returns what the guard needs to know of a worker in the person's checkout, in a run that began at since.
func (t *Terms) Site(since time.Time) guard.Site {
	return guard.Site{Project: t.Project, Dir: t.Project.Root, Top: t.Project.Top, Tokens: t.Tokens, Since: since}
}

func (k *lock) guard(w conduct.Workspace, readOnly bool) *guard.Guard {
	since := time.Now()
	if s := k.launch.State; s != nil {
		since = s.StartedAt
	}
	site := k.launch.Site(since)
	site.Dir, site.Top, site.Lanes, site.ReadOnly = w.Dir(), w.Top(), k.launch.repo.LanesDir(), readOnly
	return guard.New(site)
}

func (k *lock) Secure(spec agent.Spec, w conduct.Workspace, readOnly bool) agent.Spec {
	g := k.guard(w, readOnly)
	spec.Guard, spec.Env = g.Tool, slices.Concat(k.below.Env(), extension.WorkerEnv())
	if k.launch.Brief.Settings.Sandbox && spec.Access == agent.Work {
		spec.Sandbox, spec.Env = g.Sandbox(), slices.Concat(k.below.SandboxEnv(), extension.WorkerEnv())
	}
	return spec
}

func (k *lock) Shell(ctx context.Context, w conduct.Workspace, command string, mark proc.Mark) (conduct.Exit, error) {
	g := k.guard(w, false)
	if err := g.Command(w.Dir(), command); err != nil {
		return conduct.Exit{Code: denied, Output: err.Error(), Denied: true}, nil //nolint:nilerr // A denial is the command's result.
	}
	// People write checks for bash, which is also what the guard parses and what workers run.
	shell, err := proc.LookPath("bash")
	if err != nil {
		shell = "/bin/sh"
	}
	output := &text.Ends{Limit: outputLimit}
	c := proc.Command{Name: shell, Args: []string{"-c", command}, Dir: w.Dir(), Env: append(os.Environ(), k.below.Env()...), Mark: mark, Stdout: output, Stderr: output}
	if k.launch.Brief.Settings.Sandbox {
		c = k.launch.client.Confine(c, w.Dir(), *g.Sandbox())
	}
	err = proc.Run(ctx, c)
	code, failed := proc.ExitCode(err)
	if failed {
		err = nil
	}
	return conduct.Exit{Code: code, Output: text.Plain(output.String())}, err
}

func (k *lock) Breaches() []journal.Event {
	var events []journal.Event
	for _, denial := range k.below.Denials() {
		events = append(events, journal.Event{Name: journal.GuardBlock, Tool: "script", Command: denial.Command, Text: denial.Reason})
	}
	// One that cannot be removed is still not honoured, and Release reports it.
	if strays, _ := guard.RemoveTokens(k.launch.Project, k.launch.Tokens); len(strays) > 0 {
		events = append(events, journal.Event{Name: journal.Warning, Text: strays.String() +
			" appeared during the run and was removed, since a worker could have made it. To grant it: stop, add it, and run again."})
	}
	return events
}

func (*lock) Sweep(mark proc.Mark) { proc.Sweep(mark) }

func (k *lock) Release() error {
	p := k.launch.Project
	_, err := guard.RemoveTokens(p, nil)
	return errors.Join(err, disk.Remove(p.Path(project.Stop)), os.RemoveAll(p.Private(exhibits)))
}

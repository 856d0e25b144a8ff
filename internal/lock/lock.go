// Package lock puts the layers of the lock together for one run: the guard before each tool call and command,
// the git lock below the shell, and the sandbox if the person asked for it.
package lock

import (
	"context"
	"fmt"
	"os"
	"slices"
	"sync/atomic"
	"time"

	"leopold/internal/agent"
	"leopold/internal/evidence"
	"leopold/internal/lock/gitlock"
	"leopold/internal/lock/guard"
	"leopold/internal/lock/sandbox"
	"leopold/internal/proc"
	"leopold/internal/project"
)

// Config is what a lock goes by for the whole of a run.
type Config struct {
	Project project.Project
	// Tokens are those that the person granted at launch.
	Tokens guard.Tokens
	// Allowed are the beginnings of the commands that the brief allows.
	Allowed []string
	// LanesDir is the directory of all lanes.
	LanesDir string
	// Sandbox confines workers and commands. The caller has made sure of it with sandbox.Try.
	Sandbox bool
	// Writable are the paths that the brief opens in the sandbox, from sandbox.Resolve.
	Writable []string
	// Agents are those whose settings are protected.
	Agents []agent.Profile
	// SessionEnv is added to the environment of every session.
	SessionEnv []string
	// SiteEnv returns what to add to an environment for the checkout or lane at top. It may be nil.
	SiteEnv func(top string, env []string) []string
	// Secrets are redacted from what commands print.
	Secrets *evidence.Secrets
}

// A Site is where a session or a command works.
type Site struct {
	// Dir is the project's root in the checkout or the lane, and Top the top level of that checkout or lane.
	Dir, Top string
	// Since is when the run began. Ignored files that are older may not be deleted.
	Since time.Time
	// ReadOnly is for work that may run commands but not change the project.
	ReadOnly bool

	// ItemSince and Granted are as in guard.Site.
	ItemSince func() time.Time
	Granted   []string
	// Author is who wrote the commands that Shell runs here.
	Author guard.Author
	// Unconfined leaves those commands out of the sandbox.
	Unconfined bool
}

// A Lock keeps sessions and commands within what the person allowed. It is safe for concurrent use.
type Lock struct {
	config Config
	git    *gitlock.Lock
	// sandbox is nil if the run has none, and lifted is set once it is given up.
	sandbox *sandbox.Sandbox
	lifted  atomic.Bool
}

// Install sets up the lock for a run. The git lock's hooks will call back into the running program.
func Install(ctx context.Context, config Config) (*Lock, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, fmt.Errorf("find leopold itself, for the lock's hooks: %w", err)
	}

	l := &Lock{config: config}
	git := gitlock.Config{Project: config.Project, Tokens: config.Tokens, LanesDir: config.LanesDir, Leopold: self}
	l.git, err = gitlock.Install(ctx, git)
	if err != nil {
		return nil, err
	}
	if config.Sandbox {
		if l.sandbox, err = sandbox.New(l.guardSite(Site{}), config.Writable); err != nil {
			return nil, err
		}
	}
	return l, nil
}

// Exports returns the shell commands that put the commands of a session that is already running under the git lock.
func (l *Lock) Exports() string { return l.git.Exports() }

// Secure returns spec with its Guard, Env and Sandbox set, so that the session is under the lock.
func (l *Lock) Secure(spec agent.Spec, site Site) agent.Spec {
	guarded := l.guardSite(site)
	guarded.Started = spec.Mark.Covers
	spec.Guard = guard.New(guarded).Tool

	env := l.git.Env()
	if l.confines() && spec.Access == agent.Work {
		spec.Sandbox = new(l.sandboxAt(site))
		spec.Instructions += "\n\n" + sandbox.Instructions
		env = append(env, l.sandbox.Env()...)
	}
	spec.Env = l.envAt(site, slices.Concat(env, l.config.SessionEnv))
	return spec
}

// envAt returns additions to this process's environment, followed by those that the site needs.
func (l *Lock) envAt(site Site, added []string) []string {
	if l.config.SiteEnv == nil {
		return added
	}
	return slices.Concat(added, l.config.SiteEnv(site.Top, append(os.Environ(), added...)))
}

func (l *Lock) guardSite(site Site) guard.Site {
	return guard.Site{
		Project:  l.config.Project,
		Dir:      site.Dir,
		Top:      site.Top,
		Lanes:    l.config.LanesDir,
		Tokens:   l.config.Tokens,
		Agents:   l.config.Agents,
		Since:    site.Since,
		ReadOnly: site.ReadOnly,

		ItemSince: site.ItemSince,
		Allowed:   l.config.Allowed,
		Granted:   site.Granted,
	}
}

func (l *Lock) confines() bool { return l.sandbox != nil && !l.lifted.Load() }

func (l *Lock) sandboxAt(site Site) agent.Sandbox {
	return l.sandbox.At(l.guardSite(site), l.git.DenialsDir)
}

// LiftSandbox has the sessions and commands that start from now on run without the sandbox.
func (l *Lock) LiftSandbox() { l.lifted.Store(true) }

// ScriptDenials returns what the git lock has refused to scripts since the last call, oldest first.
func (l *Lock) ScriptDenials() []gitlock.Denial { return gitlock.Denials(l.config.Project) }

// RemoveStrayTokens removes the tokens that have appeared since the launch, and returns them.
// A worker could have made them, so they are never honoured.
func (l *Lock) RemoveStrayTokens() guard.Tokens {
	// One that cannot be removed is still not honoured, and Release reports it.
	removed, _ := guard.RemoveTokens(l.config.Project, l.config.Tokens)
	return removed
}

// Release removes every token, since a token lasts for one run, and what the sandbox has left in the checkout.
func (l *Lock) Release() error {
	if l.sandbox != nil {
		l.sandbox.Tidy()
	}
	_, err := guard.RemoveTokens(l.config.Project, nil)
	return err
}

// Sweep ends every process that carries the mark.
func (*Lock) Sweep(mark proc.Mark) { proc.Sweep(mark) }

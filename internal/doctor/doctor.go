// Package doctor examines what a run depends on, and says how to fix what is wrong.
// Only a LiveTest calls a live model.
package doctor

import (
	"context"
	"iter"

	"leopold/internal/agent"
	"leopold/internal/brief"
	"leopold/internal/launch"
)

// A Level says how much a finding matters.
type Level string

// The levels. Only Broken fails the examination.
const (
	OK Level = "ok"
	// Unused is something optional that is not set up, or that cannot be examined here.
	Unused  Level = "--"
	Warning Level = "warn"
	Broken  Level = "FAIL"
)

// A Finding is the outcome of one check.
type Finding struct {
	Level           Level
	Subject, Detail string
	// Fix is what to do, where Detail does not say so itself.
	Fix string
}

// Options say what to examine.
type Options struct {
	// Binary is the running Leopold, and Version its version.
	Binary, Version string
	// Notify sends a test notice.
	Notify bool
	// Settings may name the agent.
	Settings *brief.Overrides
}

// Examine yields each finding as soon as it is made. It changes nothing outside a scratch directory.
func Examine(ctx context.Context, o Options) iter.Seq[Finding] {
	return func(yield func(Finding) bool) {
		e := &examination{Options: o, adapters: launch.Adapters(settingsHere(o.Settings))}
		checks := []func(context.Context) []Finding{
			e.git, e.agents, e.install, e.project, e.sandbox, e.notifications, e.lock, extensions,
		}

		for _, check := range checks {
			for _, finding := range check(ctx) {
				if ctx.Err() != nil || !yield(finding) {
					return
				}
			}
		}
	}
}

// An examination carries what the earlier checks learn to the later ones.
type examination struct {
	Options
	// adapters are those of the agents that a run here would use.
	adapters []agent.Adapter

	hasGit bool
	// clients are those of them that are installed and new enough. They need not be logged in.
	clients      []*agent.Client
	wantsSandbox bool
}

// one returns a list of one finding.
func one(level Level, subject, detail, fix string) []Finding {
	return []Finding{{Level: level, Subject: subject, Detail: detail, Fix: fix}}
}

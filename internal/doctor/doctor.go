// Package doctor examines what a run depends on, and says how to mend what is wrong. It calls no live model.
package doctor

import (
	"context"
	"fmt"
	"iter"
	"os"

	"leopold/internal/agent/claude"
	"leopold/internal/claudecode/extension"
	"leopold/internal/git"
	"leopold/internal/notify"
	"leopold/internal/proc"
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
}

// Examine yields each finding as soon as it is made. It changes nothing outside a scratch directory.
func Examine(ctx context.Context, o Options) iter.Seq[Finding] {
	return func(yield func(Finding) bool) {
		e := &examination{Options: o}
		for _, check := range []func(context.Context) []Finding{
			e.git, e.claudeCode, e.harness, e.project, e.sandbox, e.notifications, e.lock, extensions,
		} {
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

	hasGit       bool
	client       *claude.Client // nil unless Claude Code is there and new enough
	wantsSandbox bool
}

func one(level Level, subject, detail, fix string) []Finding {
	return []Finding{{Level: level, Subject: subject, Detail: detail, Fix: fix}}
}

func (e *examination) git(ctx context.Context) []Finding {
	const subject, fix = "git", "install git 2.38 or later, as with `apt install git` or `brew install git`"
	if _, err := proc.LookPath("git"); err != nil {
		return one(Broken, subject, "not on PATH", fix)
	}
	version, err := git.Runner{}.Version(ctx)
	if err != nil {
		return one(Broken, subject, err.Error(), fix)
	}
	switch {
	case version.Before(2, 31):
		return one(Broken, subject, string(version)+" takes no settings from the environment, which the lock needs", fix)
	case version.Before(2, 38):
		e.hasGit = true
		return one(Warning, subject, string(version)+" cannot merge trees, which parallel runs need", fix)
	default:
		e.hasGit = true
		return one(OK, subject, string(version), "")
	}
}

func (e *examination) claudeCode(ctx context.Context) []Finding {
	const subject = "Claude Code"
	var err error
	if e.client, err = claude.Find(ctx, claude.Options{}); err != nil {
		// The later checks need the program but no login, so they go ahead if only that is missing.
		e.client, _ = claude.Find(ctx, claude.Options{Env: append(os.Environ(), "ANTHROPIC_API_KEY=unused"), UseAPIKey: true})
		return one(Broken, subject, err.Error(), "")
	}
	return one(OK, subject, fmt.Sprintf("%s at %s; a run uses %s", e.client.Version, e.client.Path, e.client.Billing.Description), "")
}

func (e *examination) sandbox(ctx context.Context) []Finding {
	const subject = "sandbox"
	if e.client == nil {
		return one(Unused, subject, "not tried without Claude Code", "")
	}
	switch err := e.client.CheckSandbox(ctx); {
	case err == nil:
		return one(OK, subject, "`sandbox: on` works here", "")
	case e.wantsSandbox:
		return one(Broken, subject, err.Error(), "")
	default:
		return one(Unused, subject, "off; if it were on, "+err.Error(), "")
	}
}

func (e *examination) notifications(ctx context.Context) []Finding {
	const subject, fix = "notices", "correct LEOPOLD_WEBHOOK, then try it with `leopold doctor --notify`"
	notifier := notify.New(os.Getenv)
	set, err := notifier.Webhook()
	switch {
	case err != nil:
		return one(Broken, subject, err.Error(), fix)
	case e.Notify:
		notice := notify.Notice{Title: "Leopold can reach you", Body: "This is a test from `leopold doctor --notify`.", Reason: "test"}
		if err := notifier.Send(ctx, notice); err != nil {
			return one(Broken, subject, err.Error(), "mend what it names, then try again with `leopold doctor --notify`")
		}
	}
	switch {
	case !set:
		return one(Unused, subject, "no webhook; set LEOPOLD_WEBHOOK to be told while you are away", "")
	case e.Notify:
		return one(OK, subject, "the webhook accepted a test notice", "")
	default:
		return one(OK, subject, "a webhook is set; `leopold doctor --notify` tries it", "")
	}
}

func extensions(ctx context.Context) []Finding {
	var findings []Finding
	for _, e := range extension.All() {
		status := e.Status()
		if status.State == extension.Absent {
			findings = append(findings, Finding{Level: Unused, Subject: e.Name(), Detail: status.String()})
			continue
		}
		before := len(findings)
		for _, f := range e.Doctor(ctx) {
			if !f.OK {
				findings = append(findings, Finding{Level: Broken, Subject: e.Name(), Detail: f.Check + ": " + f.Detail, Fix: f.Remedy})
			}
		}
		if len(findings) == before {
			findings = append(findings, Finding{Level: OK, Subject: e.Name(), Detail: status.String()})
		}
	}
	return findings
}

package doctor

import (
	"context"
	"fmt"
	"os"
	"slices"

	"leopold/internal/agent"
	"leopold/internal/agent/adapters"
	"leopold/internal/git"
	"leopold/internal/notify"
	"leopold/internal/proc"
)

func (e *examination) git(ctx context.Context) []Finding {
	const (
		subject = "git"
		fix     = "install git 2.38 or later, as with `apt install git` or `brew install git`"
	)
	if _, err := proc.LookPath("git"); err != nil {
		return one(Broken, subject, "not on PATH", fix)
	}
	version, err := git.Runner{}.Version(ctx)
	if err != nil {
		return one(Broken, subject, err.Error(), fix)
	}
	name := string(version)
	if version.Before(2, 31) {
		return one(Broken, subject, name+" takes no settings from the environment, which the lock needs", fix)
	}

	e.hasGit = true
	if version.Before(2, 38) {
		return one(Warning, subject, name+" cannot merge trees, which parallel runs need", fix)
	}
	return one(OK, subject, name, "")
}

func (e *examination) agents(ctx context.Context) []Finding {
	var findings []Finding
	for _, adapter := range e.adapters {
		findings = append(findings, e.agent(ctx, adapter))
	}

	for _, adapter := range adapters.All() {
		if profile := adapter.Profile(); !slices.Contains(e.adapters, adapter) && adapters.Installed(profile) {
			detail := fmt.Sprintf("installed, and has no role here; `leopold doctor --agent %s` tries it", profile.Name)
			findings = append(findings, Finding{Level: Unused, Subject: profile.Title, Detail: detail})
		}
	}
	return findings
}

func (e *examination) agent(ctx context.Context, adapter agent.Adapter) Finding {
	subject := adapter.Profile().Title
	client, err := adapter.Find(ctx, agent.FindOptions{})
	if err != nil {
		// The later checks need the program but no login, so they go ahead if only that is missing.
		if client, _ = adapter.Find(ctx, agent.FindOptions{SkipLogin: true}); client != nil {
			e.clients = append(e.clients, client)
		}
		return Finding{Level: Broken, Subject: subject, Detail: err.Error()}
	}

	e.clients = append(e.clients, client)
	detail := fmt.Sprintf("%s at %s; a run uses %s", client.Version, client.Path, client.Billing.Description)
	return Finding{Level: OK, Subject: subject, Detail: detail}
}

// mainTitle returns what people call the workers' agent.
func (e *examination) mainTitle() string { return e.adapters[0].Profile().Title }

func (e *examination) notifications(ctx context.Context) []Finding {
	const subject = "notices"
	notifier := notify.New(os.Getenv)
	hasWebhook, err := notifier.Webhook()
	if err != nil {
		return one(Broken, subject, err.Error(), "correct LEOPOLD_WEBHOOK, then try it with `leopold doctor --notify`")
	}

	if e.Notify {
		err := notifier.Send(ctx, notify.Notice{
			Title:  "Leopold can reach you",
			Body:   "This is a test from `leopold doctor --notify`.",
			Reason: "test",
		})
		if err != nil {
			return one(Broken, subject, err.Error(), "fix what it names, then try again with `leopold doctor --notify`")
		}
	}

	switch {
	case !hasWebhook:
		return one(Unused, subject, "no webhook; set LEOPOLD_WEBHOOK to be told while you are away", "")
	case e.Notify:
		return one(OK, subject, "the webhook accepted a test notice", "")
	default:
		return one(OK, subject, "a webhook is set; `leopold doctor --notify` tries it", "")
	}
}

package doctor

import (
	"context"
	"fmt"
	"os"

	"leopold/internal/agent"
	"leopold/internal/git"
	"leopold/internal/lock/sandbox"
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

func (e *examination) agent(ctx context.Context) []Finding {
	subject := e.adapter.Profile().Title
	client, err := e.adapter.Find(ctx, agent.FindOptions{})
	if err != nil {
		// The later checks need the program but no login, so they go ahead if only that is missing.
		e.client, _ = e.adapter.Find(ctx, agent.FindOptions{SkipLogin: true})
		return one(Broken, subject, err.Error(), "")
	}

	e.client = client
	detail := fmt.Sprintf("%s at %s; a run uses %s", client.Version, client.Path, client.Billing.Description)
	return one(OK, subject, detail, "")
}

func (e *examination) sandbox(ctx context.Context) []Finding {
	const subject = "sandbox"
	profile := e.adapter.Profile()
	if e.client == nil {
		return one(Unused, subject, "not tried without "+profile.Title, "")
	}

	switch err := sandbox.Check(ctx, profile.Sandbox); {
	case err == nil:
		return one(OK, subject, "`sandbox: on` works here", "")
	case e.wantsSandbox:
		return one(Broken, subject, err.Error(), "")
	default:
		return one(Unused, subject, "off; if it were on, "+err.Error(), "")
	}
}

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

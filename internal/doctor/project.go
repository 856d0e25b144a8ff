package doctor

import (
	"context"
	"errors"
	"fmt"
	"os"

	"leopold/internal/brief"
	"leopold/internal/journal"
	"leopold/internal/journal/inbox"
	"leopold/internal/project"
	"leopold/internal/text"
)

// settingsHere returns the settings of a run in the working directory. What is wrong with them is reported elsewhere.
func settingsHere(flags *brief.Overrides) brief.Settings {
	if p, err := project.Find("."); err == nil {
		if b, err := brief.Load(p, flags, os.Getenv); err == nil {
			return b.Settings
		}
	}

	settings, _ := flags.Settings(os.Getenv)
	return settings
}

func (e *examination) project(context.Context) []Finding {
	p, err := project.Find(".")
	if errors.Is(err, project.ErrNoBrief) || errors.Is(err, project.ErrNoRepository) {
		return one(Unused, "brief", "none here; in a project, `leopold run \"what you want done\"` writes one", "")
	}
	if err != nil {
		return one(Broken, "brief", err.Error(), "")
	}
	return append(e.brief(p), lastRun(p))
}

func (e *examination) brief(p project.Project) []Finding {
	const subject = "brief"
	b, briefErr := brief.Load(p, nil, os.Getenv)
	plan, planErr := brief.LoadPlan(p)
	if err := errors.Join(briefErr, planErr); err != nil {
		return one(Broken, subject, err.Error(), "edit it, and check it with `leopold run --dry-run`")
	}
	e.wantsSandbox = b.Settings.Sandbox == brief.SandboxOn

	size := text.Count(plan.Open(), "open item") + " and " + text.Count(len(b.Checks), "check")
	findings := one(OK, subject, size+", in "+p.Dir(), "")
	if err := b.CheckPrograms(p.Root); err != nil {
		findings = append(findings, Finding{Level: Broken, Subject: subject, Detail: err.Error()})
	}
	for _, warning := range append(b.Warnings, plan.Warnings()...) {
		findings = append(findings, Finding{Level: Warning, Subject: subject, Detail: warning})
	}
	return findings
}

func lastRun(p project.Project) Finding {
	const subject = "run"
	state, err := journal.ReadState(p)

	switch {
	case errors.Is(err, journal.ErrUnreadable):
		return Finding{Warning, subject, err.Error(), "`leopold run` sets it aside and starts from the plan"}
	case err != nil:
		return Finding{Broken, subject, err.Error(), ""}
	case state.Live():
		return Finding{OK, subject, fmt.Sprintf("live, in process %d", state.Owner.PID), ""}
	case state != nil && state.Active:
		detail := fmt.Sprintf("stale: its process, %d, died without stopping it", state.Owner.PID)
		return Finding{Warning, subject, detail, "`leopold run` continues it"}
	case inbox.StopRequested(p):
		const detail = "a STOP file is waiting, and would end the next run at once"
		return Finding{Warning, subject, detail, "delete " + p.Path(project.Stop)}
	case state == nil:
		return Finding{Unused, subject, "none yet", ""}
	default:
		return Finding{OK, subject, "none is live; the last stopped with " + string(state.StoppedReason), ""}
	}
}

package conduct

import (
	"strings"

	"leopold/internal/brief"
	"leopold/internal/conduct/checker"
	"leopold/internal/journal"
	"leopold/internal/journal/event"
	"leopold/internal/lock"
	"leopold/internal/text"
)

// Under `sandbox: auto`, the commands that a run begins with anyway are the sandbox's trial: the setup, the install
// and the first checks. If they pass, it has cost nothing. The verdict lasts as long as the run, so no worker can
// lift the sandbox by breaking a check.

const (
	writableHint = "If it needs to write outside the project, name the place in .leopold/GUARDRAILS.md, " +
		"as in - writable: `~/.tool`"
	// trialOutput is how much is shown of what a command printed as it failed the trial.
	trialOutput = 600
)

// beginSandboxTrial puts the sandbox on trial, or goes by the verdict of an earlier launch.
func (r *Run) beginSandboxTrial() {
	if r.settings.Sandbox != brief.SandboxAuto || r.alreadyComplete {
		return
	}

	switch state := r.State(); {
	case state.SandboxTrial == journal.Green:
		r.books.Record(event.Sandboxed())
	case state.SandboxTrial == journal.Red:
		r.goWithoutSandbox("a command failed in it when the run began. `leopold run --sandbox` insists on it.")
	case state.HasUnprovenWork():
		r.goWithoutSandbox("the checks cannot be tried in it while the checkout holds an unfinished item.")
	default:
		r.sandboxTrial = journal.Green
	}
}

// againOutside ends the trial at the first command that fails, and reports that it is to run again.
func (r *Run) againOutside(command string, exit lock.Exit) bool {
	if r.sandboxTrial != journal.Green {
		return false
	}

	r.sandboxTrial = journal.Red
	r.goWithoutSandbox(lines(
		"a command failed in it. The command now runs again, outside.",
		"$ "+text.Mask(command),
		text.MaskAndClip(strings.TrimSpace(exit.Output), trialOutput),
		writableHint,
	))
	return true
}

// endSandboxTrial saves the verdict, if there has been a trial.
func (r *Run) endSandboxTrial() error {
	verdict := r.sandboxTrial
	if verdict == "" {
		return nil
	}

	r.sandboxTrial = ""
	if verdict == journal.Green {
		r.books.Record(event.Sandboxed())
	}
	return r.books.save(func(s *journal.State) { s.SandboxTrial = verdict })
}

func (r *Run) goWithoutSandbox(why string) {
	r.config.Lock.LiftSandbox()
	r.books.warn("This run goes without the sandbox, since %s", why)
}

// untried returns the job for a command of the person's that is no part of the trial: a final check or a @tool item.
// Only `sandbox: on` confines those, so that `auto` never breaks what has not been seen to work.
func (r *Run) untried(job checker.Job) checker.Job {
	job.Site.Unconfined = r.settings.Sandbox == brief.SandboxAuto
	return job
}

// sandboxHint says, of a check that is red from the start, that the sandbox may be why.
func (r *Run) sandboxHint() string {
	if r.settings.Sandbox != brief.SandboxOn {
		return ""
	}
	return "It ran in the sandbox. " + writableHint
}

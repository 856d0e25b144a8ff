package conduct

import (
	"slices"
	"strings"

	"leopold/internal/brief"
	"leopold/internal/conduct/checker"
	"leopold/internal/evidence"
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
		r.sandboxTrial = sandboxTrial{run: r, verdict: journal.Green}
	}
}

// A sandboxTrial is a checker.Trial. The zero value suspects nothing.
type sandboxTrial struct {
	run *Run
	// verdict is how it stands.
	verdict journal.Outcome
	// redAnyway are the commands that fail in the same way outside.
	redAnyway []string
}

func (t *sandboxTrial) Suspects(command string) bool {
	return t.verdict == journal.Green && !slices.Contains(t.redAnyway, command)
}

// Compare ends the trial at the first command that fares worse in the sandbox.
func (t *sandboxTrial) Compare(command string, inside, outside lock.Exit) lock.Exit {
	if inside.Code == outside.Code && len(evidence.NewFailures(outside.Failures, inside.Failures)) == 0 {
		t.redAnyway = append(t.redAnyway, command)
		return inside
	}

	t.verdict = journal.Red
	t.run.goWithoutSandbox(lines(
		"a command fails in it as it does not outside.",
		"$ "+text.Mask(command),
		text.MaskAndClip(strings.TrimSpace(inside.Output), trialOutput),
		writableHint,
	))
	return outside
}

// endSandboxTrial saves the verdict, if there has been a trial.
func (r *Run) endSandboxTrial() error {
	verdict := r.sandboxTrial.verdict
	if verdict == "" {
		return nil
	}

	r.sandboxTrial = sandboxTrial{}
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

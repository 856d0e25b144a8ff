package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"leopold/internal/journal"
	"leopold/internal/text"
	"leopold/internal/view/feed"
)

// A Verdict is a run's condition in words.
type Verdict struct {
	Tone     feed.Tone `json:"tone"`
	Headline string    `json:"headline"`
	// Reason is the name by which scripts and the manual know a stop, if the headline does not say it.
	Reason string `json:"reason,omitempty"`
	Detail string `json:"detail,omitempty"`
	// Output is what a tool or a worker wrote that bears the detail out.
	Output string `json:"output,omitempty"`
	// Next names the next command to type.
	Next string `json:"next"`
	// Until is when the run goes on by itself, if that is all that it waits for.
	Until time.Time `json:"until,omitzero"`
}

func newVerdict(tone feed.Tone, headline, detail, next string) Verdict {
	return Verdict{Tone: tone, Headline: headline, Detail: detail, Next: next}
}

func (v Verdict) title() string {
	if v.Reason == "" {
		return v.Headline
	}
	return v.Headline + " (" + v.Reason + ")"
}

// Verdict says how the mission stands, and what to do about it. It is good only if nothing needs the person.
func (m *Mission) Verdict() Verdict {
	v := m.Overview.Verdict()
	if v.Tone != feed.Good {
		return v
	}
	if m.isCommitted() {
		v.Next = m.worktree.Advise("The work is committed. `leopold pr` opens or updates its pull request.")
	}

	switch needs := len(m.Needs()); needs {
	case 0:
		return v
	case 1:
		v.Headline += ", and 1 thing needs you"
	default:
		v.Headline += fmt.Sprintf(", and %d things need you", needs)
	}
	v.Tone = feed.Caution
	return v
}

// isCommitted reports whether the plan is done, and commits hold all that it changed.
func (m *Mission) isCommitted() bool {
	return m.Condition == Complete && m.Plan.Progress.Open == 0 && !slices.ContainsFunc(m.finished, awaitsCommit) &&
		slices.ContainsFunc(m.finished, func(f journal.Finished) bool { return f.Commit != "" })
}

func awaitsCommit(f journal.Finished) bool { return f.Commit == "" && f.FileCount > 0 }

// Verdict says how the run stands, and what to do about it.
func (o Overview) Verdict() Verdict {
	v := o.verdict()
	if o.Plan.Problem != "" && !o.Live() && o.Condition != Unreadable {
		v.Next = "Mend `.leopold/PLAN.md` first: no run starts until then."
	}
	v.Next = o.worktree.Advise(v.Next)
	return v
}

func (o Overview) verdict() Verdict {
	switch o.Condition {
	case Unstarted:
		return newVerdict(feed.Neutral, "No run yet", "",
			"See what would happen with `leopold run --dry-run`, then start with `leopold run`.")
	case Unreadable:
		return newVerdict(feed.Bad, "The run's state is unreadable",
			"`.leopold/state.json` is damaged, or is not this Leopold's.",
			"`leopold run` sets it aside and starts a new run from PLAN.md. Ticked items stay done.")
	case Crashed:
		detail := fmt.Sprintf("Its process (%d) ended without stopping it. Finished items are safe.", o.State.Owner.PID)
		return newVerdict(feed.Bad, "The run died", detail, journal.Interrupted.Next())
	case Running, Waiting:
		return o.liveVerdict()
	default:
		return o.stoppedVerdict()
	}
}

func (o Overview) stoppedVerdict() Verdict {
	reason := o.State.StoppedReason
	cause := cmp.Or(o.State.StoppedCause, journal.Cause{Why: o.State.StoppedDetail})
	v := newVerdict(feed.StopTone(reason), reason.Headline(), text.Safe(cause.Why), o.State.Next())
	v.Output = text.Safe(cause.Output)
	if o.Condition == Stopped && !strings.EqualFold(v.Headline, string(reason)) {
		v.Reason = text.Safe(string(reason))
	}

	switch open := o.Plan.Progress.Open; {
	case o.stoppedToAsk() && o.unanswered() == 0:
		return newVerdict(feed.Choice, "Answered, and ready to go on", "", journal.Interrupted.Next())
	case o.stoppedToAsk():
		// The detail repeats the questions, which are shown in a place of their own.
		v.Detail = ""
		v.Output = ""
	case o.unanswered() > 0:
		v.Next = "Reply with `leopold answer \"...\"`. " + v.Next
	case o.Condition == Complete && open > 0:
		v.Headline = "The last run completed its plan"
		v.Next = "The plan now has " + text.Count(open, "open item") + ". Start with `leopold run`."
	}
	return v
}

// stoppedToAsk reports whether questions are all that stopped the run. They may have been answered since.
func (o Overview) stoppedToAsk() bool {
	reason := o.State.StoppedReason
	return o.Condition == Stopped && (reason == journal.Escalation || reason == journal.AwaitingHuman)
}

func (o Overview) liveVerdict() Verdict {
	const follow = "Follow it with `leopold watch` or `leopold log -f`; end it with `leopold stop`."

	var held, until, meanwhile string
	if o.Condition == Waiting {
		held = strings.TrimSuffix(text.Safe(o.State.Wait.Why), ".")
		until = feed.Clock(o.State.Wait.Until, time.Now())
		meanwhile = "Take your time: a question does not expire. Apart from that, the run is held up until " +
			until + " by " + held + "."
	}

	switch asking := o.unanswered(); {
	case asking > 1:
		return newVerdict(feed.Asking, "Waiting for your answers", meanwhile,
			"Reply to each with `leopold answer --item N \"...\"`.")
	case asking == 1:
		return newVerdict(feed.Asking, "Waiting for your answer", meanwhile, "Reply with `leopold answer \"...\"`.")
	case o.Condition == Waiting:
		v := newVerdict(feed.Caution, "Waiting until "+until, "Held up by "+held+".", "It continues by itself. "+follow)
		v.Until = o.State.Wait.Until
		return v
	case o.State.Owner.Engine == journal.Skill:
		return newVerdict(feed.Choice, "Running in a Claude Code session", "", follow)
	default:
		return newVerdict(feed.Choice, "Running", "", follow)
	}
}

// Package report reads what a project's runs have left in .leopold, and sums it up: status, insights and the morning report.
// It writes nothing, and works alike for a run that is live, paused, crashed, finished or archived.
package report

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"time"

	"leopold/internal/feed"
	"leopold/internal/journal"
	"leopold/internal/plan"
	"leopold/internal/project"
	"leopold/internal/text"
)

// A Condition is how a project's run stands.
type Condition string

// The conditions.
const (
	Unstarted  Condition = "unstarted"
	Running    Condition = "running"
	Waiting    Condition = "waiting" // live, and held by a usage limit or an outage
	Stopped    Condition = "stopped"
	Crashed    Condition = "crashed"
	Complete   Condition = "complete"
	Unreadable Condition = "unreadable"
)

// An Overview is a project as it stands now. It comes from state.json and PLAN.md, whatever the length of the journal.
type Overview struct {
	Condition Condition
	// State is empty, never nil, where there is no run to read.
	State *journal.State
	Plan  *Survey
}

// Look reads a project's overview.
func Look(p project.Project) (Overview, error) {
	o, err := LookAtState(p)
	if err == nil {
		o.Plan = ReadSurvey(p, o.State)
	}
	return o, err
}

// LookAtState is Look without the Plan, for a caller that keeps its own.
func LookAtState(p project.Project) (Overview, error) {
	state, err := journal.ReadState(p)
	o := Overview{State: cmp.Or(state, &journal.State{})}
	switch live := state.Live(); {
	case errors.Is(err, journal.ErrUnreadable):
		o.Condition = Unreadable
	case err != nil:
		return o, err
	case state == nil:
		o.Condition = Unstarted
	case live && state.Wait != nil:
		o.Condition = Waiting
	case live:
		o.Condition = Running
	case state.Active:
		o.Condition = Crashed
	case state.StoppedReason == journal.PlanComplete:
		o.Condition = Complete
	default:
		o.Condition = Stopped
	}
	return o, nil
}

// Live reports whether the run is going on now.
func (o Overview) Live() bool { return o.Condition == Running || o.Condition == Waiting }

// HasRun reports whether there is a run to describe.
func (o Overview) HasRun() bool { return o.Condition != Unstarted && o.Condition != Unreadable }

// A Verdict is a run's condition in words.
type Verdict struct {
	Tone     feed.Tone `json:"tone"`
	Headline string    `json:"headline"`
	Detail   string    `json:"detail,omitempty"`
	// Output is the rest of a long detail, which is what a tool or a worker printed.
	Output string `json:"output,omitempty"`
	// Next names the next command to type.
	Next string `json:"next"`
}

func verdict(tone feed.Tone, headline, detail, next string) Verdict {
	v := Verdict{Tone: tone, Headline: headline, Detail: detail, Next: next}
	if lines := strings.SplitN(detail, "\n", 3); len(lines) == 3 {
		v.Detail, v.Output = lines[0]+"\n"+lines[1], lines[2]
	}
	return v
}

// Verdict says how the run stands, and what to do about it.
func (o Overview) Verdict() Verdict {
	switch s := o.State; o.Condition {
	case Unstarted:
		return verdict(feed.Neutral, "No run yet", "", "See what would happen with `leopold run --dry-run`, then start with `leopold run`.")
	case Unreadable:
		return verdict(feed.Bad, "The run's state is unreadable", "`.leopold/state.json` is damaged, or is not this Leopold's.",
			"`leopold run` sets it aside and starts a new run from PLAN.md. Ticked items stay done.")
	case Crashed:
		return verdict(feed.Bad, "The run died", fmt.Sprintf("Its process (%d) ended without stopping it. Finished items are safe.", s.Owner.PID),
			journal.Interrupted.Next())
	case Running, Waiting:
		return o.liveVerdict()
	default:
		v := verdict(feed.StopTone(s.StoppedReason), s.StoppedReason.Headline(), Plain(s.StoppedDetail), s.StoppedReason.Next())
		if open := o.Plan.Progress.Open; o.Condition == Complete && open > 0 {
			v.Headline, v.Next = "The last run completed its plan", "The plan now has "+text.Count(open, "open item")+". Start with `leopold run`."
		}
		return v
	}
}

func (o Overview) liveVerdict() Verdict {
	const follow = "Follow it with `leopold watch` or `leopold log -f`; end it with `leopold stop`."
	switch asking := len(o.State.Asking()); {
	case asking > 1:
		return verdict(feed.Asking, "Waiting for your answers", "", "Reply to each with `leopold answer --item N \"...\"`.")
	case asking == 1:
		return verdict(feed.Asking, "Waiting for your answer", "", "Reply with `leopold answer \"...\"`.")
	case o.Condition == Waiting:
		why := "Held up by " + strings.TrimSuffix(Plain(o.State.Wait.Why), ".") + "."
		return verdict(feed.Caution, "Waiting until "+feed.Clock(o.State.Wait.Until, time.Now()), why, "It continues by itself. "+follow)
	case o.State.Owner.Engine == journal.Skill:
		return verdict(feed.Choice, "Running in a Claude Code session", "", follow)
	default:
		return verdict(feed.Choice, "Running", "", follow)
	}
}

// Working reports whether the run's clock is going. It stands during a wait, and while only the person can go on.
func (o Overview) Working() bool {
	asking := len(o.State.Asking())
	return o.Condition == Running && (asking == 0 || asking < len(o.State.Items))
}

// Elapsed is the run's working time in seconds, as of now.
func (o Overview) Elapsed(now time.Time) float64 {
	if o.Working() {
		return o.State.ElapsedSeconds + max(now.Sub(o.State.UpdatedAt).Seconds(), 0)
	}
	return o.State.ElapsedSeconds
}

// Shown is the phase to show for an item: while the run waits, whatever needs the model waits too.
func (o Overview) Shown(phase journal.Phase) journal.Phase {
	if o.Condition == Waiting && needsModel(phase) {
		return journal.Held
	}
	return phase
}

// Spend is the run's dollars in words.
func (o Overview) Spend() string {
	return feed.Spend(o.State.SpentUSD, o.State.BudgetUSD, o.State.Estimated)
}

// A Question is an item that waits for the person.
type Question struct {
	ID     plan.ID `json:"id"`
	Number int     `json:"index"`
	Title  string  `json:"item"`
	Text   string  `json:"question"`
	// Human says that the item itself is theirs to do.
	Human bool `json:"human,omitempty"`
}

// Questions returns what waits for the person, in plan order.
func (o Overview) Questions() []Question {
	questions := []Question{}
	for _, id := range o.State.Asking() {
		item := o.State.Items[id]
		questions = append(questions, Question{id, item.Number, Plain(item.Title), Plain(item.Question), item.Kind == plan.Human})
	}
	return questions
}

// Plain makes text from any file fit to show. The journal is masked already, but the plan is not.
func Plain(s string) string { return text.Mask(text.Plain(s)) }

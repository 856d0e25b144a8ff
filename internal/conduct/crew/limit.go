package crew

import (
	"context"
	"strings"
	"time"

	"leopold/internal/agent"
	"leopold/internal/brief"
	"leopold/internal/journal"
	"leopold/internal/journal/event"
)

const (
	// longestLimit is how far off a usage limit's reset may be for a run to wait unasked.
	longestLimit = 6 * time.Hour
	// resetMargin allows for the API's clock being behind ours.
	resetMargin = 2 * time.Second
)

// A limitKind is how the person is told of a usage limit.
type limitKind struct {
	// why completes "Waiting for ...".
	why string
	// advice is what else they should know, in whole sentences.
	advice string
}

var (
	plainLimit = limitKind{why: "a usage limit"}
	extraUsage = limitKind{
		why: "a usage limit, past which calls are billed as extra usage",
		advice: "Your subscription has begun to bill extra usage, in real dollars, " +
			"and a run spends those only with a budget, as in `leopold run --budget-usd 10`.",
	}
)

// A limit keeps an agent from being called.
type limit struct {
	kind  limitKind
	reset time.Time
	// refusal, if set, is why there is no use in waiting. The reset is then out of reach.
	refusal error
	// announced says that the person has been told of the wait for it.
	announced bool
}

func (l limit) until() time.Time { return l.reset.Add(resetMargin).UTC() }

// noteExtraUsage treats billed calls as a usage limit, unless the person has said how much the run may spend.
func (t *throttle) noteExtraUsage(reset time.Time) {
	t.overseer.NoteExtraUsage(t.agent.Name, reset)

	overdue := time.Since(reset)
	switch {
	case t.budgeted:
		t.announceBilling()
	case overdue > longestOutage:
		t.refuse(journal.UsageLimit.Because("No reset is known. " + extraUsage.advice))
	case overdue > 0:
		// The call began before the reset, or the clocks disagree. Waiting as long again doubles each pause.
		t.noteLimit(time.Now().Add(overdue), extraUsage)
	default:
		t.noteLimit(reset, extraUsage)
	}
}

// announceBilling tells the person once that the budget is now spent in earnest.
func (t *throttle) announceBilling() {
	t.mu.Lock()
	told := t.billed
	t.billed = true
	t.mu.Unlock()
	if told {
		return
	}

	const news = "Your subscription has begun to bill extra usage, so the dollars are now real. " +
		"The run goes on within its budget."
	t.overseer.Record(event.Warning(news))
	t.overseer.Notify(journal.Notice{Title: "Extra usage is being billed", Body: news, Reason: journal.UsageLimit})
}

// noteLimit holds every session of the agent until the reset.
func (t *throttle) noteLimit(reset time.Time, kind limitKind) {
	t.overseer.NoteLimit(t.agent.Name, reset)

	t.mu.Lock()
	defer t.mu.Unlock()
	if !reset.After(t.limit.reset) {
		return
	}

	// Each lane meets the same limit, and the person hears of it once.
	same := reset.Sub(t.limit.reset) <= time.Minute && time.Now().Before(t.limit.until())
	t.limit = limit{kind: kind, reset: reset, announced: same && t.limit.announced}
}

// refuse holds every session of the agent for the rest of the launch.
func (t *throttle) refuse(why *journal.StopError) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.limit = limit{reset: time.Now().Add(brief.Forever), refusal: why}
}

// withdraw takes an agent out of the launch, for a failure that waiting cannot cure.
func (t *throttle) withdraw(failure *agent.Failure) {
	reason := journal.Error
	if failure.Kind == agent.Auth {
		reason = journal.Auth
	}

	t.refuse(reason.Because(failure.Detail))
	t.overseer.Record(event.Warningf("%s cannot take over, since %s", t.agent.Title, failure.Detail))
}

func (t *throttle) standing() standing {
	t.mu.Lock()
	defer t.mu.Unlock()

	switch now := time.Now(); {
	case now.Before(t.limit.until()):
		return standing{state: limited, until: t.limit.until()}
	case now.Before(t.earlierReset):
		return standing{state: limitedEarlier, until: t.earlierReset}
	default:
		return standing{state: free}
	}
}

func (t *throttle) limited() bool { return t.standing().state == limited }

// awaitReset sleeps until the limit is over, or says why the run will not.
func (t *throttle) awaitReset(ctx context.Context) error {
	t.mu.Lock()
	current := t.limit
	t.limit.announced = true
	t.mu.Unlock()

	when := t.describeReset(current.reset)
	switch {
	case current.refusal != nil:
		return current.refusal
	case time.Until(current.reset) > longestLimit && !t.patient:
		return journal.UsageLimit.Because(sentences(when, current.kind.advice))
	}

	wait := journal.Wait{Until: current.until(), Why: current.kind.why}
	if t.named {
		wait.Why += " (" + t.agent.Title + ")"
	}
	if !current.announced {
		t.overseer.Record(event.Wait(wait))
		t.overseer.Notify(journal.Notice{
			Title:  "Waiting for a usage limit",
			Body:   sentences(when, "The run will go on by itself.", current.kind.advice),
			Reason: journal.UsageLimit,
		})
	}
	t.sleep(ctx, wait)
	return nil
}

func (t *throttle) describeReset(reset time.Time) string {
	whose := "The"
	if t.named {
		whose = t.agent.Title + "'s"
	}
	return whose + " usage limit resets at " + reset.Local().Format("15:04 on Mon 2 Jan") + "."
}

func sentences(all ...string) string { return strings.TrimSpace(strings.Join(all, " ")) }

// announceTakeOver tells the person, once for each limit, that another agent has this one's roles.
func (t *throttle) announceTakeOver(by agent.Profile) {
	if !t.setTakenOver(true) {
		return
	}

	why := t.agent.Title + " is at its usage limit."
	if until := t.standing().until; time.Until(until) < brief.Forever/2 {
		why = t.describeReset(until)
	}
	t.overseer.Record(event.TakeOver(by.Name, why))
	t.overseer.Notify(journal.Notice{Title: by.Title + " takes over", Body: why, Reason: journal.UsageLimit})
}

func (t *throttle) announceReturn() {
	if t.setTakenOver(false) {
		t.overseer.Record(event.TakeOver(t.agent.Name, "It has its own roles back."))
	}
}

func (t *throttle) setTakenOver(takenOver bool) (changed bool) {
	t.mu.Lock()
	defer t.mu.Unlock()

	changed = t.takenOver != takenOver
	t.takenOver = takenOver
	return changed
}

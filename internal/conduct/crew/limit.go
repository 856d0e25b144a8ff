package crew

import (
	"cmp"
	"context"
	"strings"
	"time"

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

// noteExtraUsage treats billed calls as a usage limit, unless the person has said how much the run may spend.
func (t *throttle) noteExtraUsage(reset time.Time) {
	t.overseer.NoteExtraUsage(t.agent, reset)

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

// noteLimit makes awaitTurn hold every session until the reset, or refuse them if that is too far off.
func (t *throttle) noteLimit(reset time.Time, kind limitKind) {
	when := "The usage limit resets at " + reset.Local().Format("15:04 on Mon 2 Jan") + "."
	if time.Until(reset) > longestLimit && !t.patient {
		t.refuse(journal.UsageLimit.Because(sentences(when, kind.advice)))
		return
	}

	wait := journal.Wait{Until: reset.Add(resetMargin).UTC(), Why: kind.why}
	if t.extendLimit(wait) {
		t.overseer.Record(event.Wait(wait))
		t.overseer.Notify(journal.Notice{
			Title:  "Waiting for a usage limit",
			Body:   sentences(when, "The run will go on by itself.", kind.advice),
			Reason: journal.UsageLimit,
		})
	}
}

func sentences(all ...string) string { return strings.TrimSpace(strings.Join(all, " ")) }

// extendLimit reports whether the limit is news. Each lane meets the same one, and the person hears of it once.
func (t *throttle) extendLimit(wait journal.Wait) (news bool) {
	t.mu.Lock()
	defer t.mu.Unlock()

	news = wait.Until.Sub(t.limit.Until) > time.Minute || time.Now().After(t.limit.Until)
	if wait.Until.After(t.limit.Until) {
		t.limit = wait
	}
	return news
}

func (t *throttle) refuse(why *journal.StopError) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.refusal = why
}

// standing returns the latest wait for a reset, which may be over, and why the run will not wait if it will not.
func (t *throttle) standing() (journal.Wait, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.limit, t.refusal
}

func (t *throttle) limited() bool {
	wait, refusal := t.standing()
	return refusal != nil || time.Now().Before(wait.Until)
}

// awaitTurn holds a session while a usage limit lasts, and refuses a call that the run cannot afford.
func (t *throttle) awaitTurn(ctx context.Context) error {
	for {
		wait, refusal := t.standing()
		if err := cmp.Or(t.overseer.Afford(), context.Cause(ctx), refusal); err != nil {
			return err
		}
		if !time.Now().Before(wait.Until) {
			return nil
		}
		t.sleep(ctx, wait)
	}
}

package crew

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"time"

	"leopold/internal/agent"
	"leopold/internal/journal"
	"leopold/internal/journal/event"
	"leopold/internal/role"
)

const (
	// longestLimit is how far off a usage limit's reset may be for a run to wait unasked.
	longestLimit = 6 * time.Hour
	// longestOutage is how long the API may be down before the run gives up.
	longestOutage = time.Hour
	// resetMargin allows for the API's clock being behind ours.
	resetMargin = 2 * time.Second

	firstBackoff = time.Second
	lastBackoff  = 2 * time.Minute

	usageLimit = "a usage limit"
)

// A throttle holds all sessions of one agent while that agent is at its usage limit.
type throttle struct {
	overseer Overseer
	// patient waits for a reset however far off it is.
	patient bool

	mu           sync.Mutex
	limitedUntil time.Time
}

// A throttled session sits out usage limits and outages. They are no fault of its own, so it goes on where it was.
type throttled struct {
	agent.Session
	throttle *throttle
}

func (s throttled) Send(ctx context.Context, message agent.Message) (agent.Turn, error) {
	allowed := message.MaxCalls
	message.Hold = s.throttle.limited

	var calls int
	var downFor time.Duration
	for {
		if err := s.throttle.awaitTurn(ctx); err != nil {
			return agent.Turn{Calls: calls}, err
		}

		message.MaxCalls = max(allowed-calls, 1)
		turn, err := s.Session.Send(ctx, message)
		if turn.Calls > 0 {
			downFor = 0
		}
		calls += turn.Calls
		turn.Calls = calls

		failure, failed := errors.AsType[*agent.Failure](err)
		if !failed {
			return turn, err
		}
		if downFor, err = s.throttle.sitOut(ctx, failure, downFor); err != nil {
			return turn, err
		}
		message.Text = role.CarryOn()
	}
}

// sitOut returns nil once the session may try again, and how long an outage has lasted by then.
// A failure that waiting cannot cure comes back as the error.
func (t *throttle) sitOut(ctx context.Context, failure *agent.Failure, downFor time.Duration) (time.Duration, error) {
	switch {
	case failure.Kind == agent.Auth:
		return downFor, journal.Auth.Because(failure.Detail)
	case failure.Kind == agent.Held:
		return downFor, nil
	case failure.Kind == agent.UsageLimit && time.Until(failure.ResetsAt) > 0:
		return downFor, t.noteLimit(failure.ResetsAt)
	case failure.Kind == agent.UsageLimit, failure.Kind == agent.Outage:
		return t.backOff(ctx, failure, downFor)
	default:
		return downFor, failure
	}
}

// noteLimit makes awaitTurn hold every session until the reset.
func (t *throttle) noteLimit(reset time.Time) error {
	when := "The usage limit resets at " + reset.Local().Format("15:04 on Mon 2 Jan") + "."
	if time.Until(reset) > longestLimit && !t.patient {
		return journal.UsageLimit.Because(when)
	}

	until := reset.Add(resetMargin).UTC()
	if t.extendLimit(until) {
		t.overseer.Record(event.Wait(journal.Wait{Until: until, Why: usageLimit}))
		t.overseer.Notify(journal.Notice{
			Title:  "Waiting for a usage limit",
			Body:   when + " The run will go on by itself.",
			Reason: journal.UsageLimit,
		})
	}
	return nil
}

// extendLimit reports whether the limit is news. Each lane meets the same one, and the person hears of it once.
func (t *throttle) extendLimit(until time.Time) (news bool) {
	t.mu.Lock()
	defer t.mu.Unlock()

	news = until.Sub(t.limitedUntil) > time.Minute || time.Now().After(t.limitedUntil)
	if until.After(t.limitedUntil) {
		t.limitedUntil = until
	}
	return news
}

func (t *throttle) reset() time.Time {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.limitedUntil
}

func (t *throttle) limited() bool { return time.Now().Before(t.reset()) }

// awaitTurn holds a session while a usage limit lasts, and refuses a call that the run cannot afford.
func (t *throttle) awaitTurn(ctx context.Context) error {
	for {
		if err := cmp.Or(t.overseer.Afford(), context.Cause(ctx)); err != nil || !t.limited() {
			return err
		}
		t.sleep(ctx, journal.Wait{Until: t.reset(), Why: usageLimit})
	}
}

// backOff waits as long again as the outage has lasted, which doubles each pause. The API may ask for more.
func (t *throttle) backOff(ctx context.Context, failure *agent.Failure, downFor time.Duration) (time.Duration, error) {
	if downFor >= longestOutage {
		return downFor, journal.APIError.Because(failure.Detail)
	}

	pause := min(max(downFor, firstBackoff), lastBackoff)
	if asked := time.Until(failure.ResetsAt); asked > pause {
		pause = min(asked, longestOutage)
	}

	wait := journal.Wait{Until: time.Now().Add(pause).UTC(), Why: "an outage: " + failure.Detail}
	t.overseer.Record(event.Wait(wait))
	t.sleep(ctx, wait)
	return downFor + pause, context.Cause(ctx)
}

// sleep waits by the wall clock, which unlike a timer goes on while the machine sleeps.
func (t *throttle) sleep(ctx context.Context, wait journal.Wait) {
	resume := t.overseer.Pause(wait)
	defer resume()

	for left := time.Until(wait.Until); left > 0 && ctx.Err() == nil; left = time.Until(wait.Until) {
		select {
		case <-time.After(min(left, 5*time.Second)):
		case <-ctx.Done():
		}
	}
}

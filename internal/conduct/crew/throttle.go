package crew

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"leopold/internal/agent"
	"leopold/internal/journal"
	"leopold/internal/journal/event"
	"leopold/internal/role"
)

const (
	// longestOutage is how long the API may be down before the run gives up.
	longestOutage = time.Hour

	firstBackoff = time.Second
	lastBackoff  = 2 * time.Minute
)

// A throttle holds all sessions of one agent while that agent is at its usage limit.
type throttle struct {
	agent    agent.Profile
	overseer Overseer
	// patient waits for a reset however far off it is.
	patient bool

	// budgeted says that the run has a limit in dollars, and so may be billed for extra usage.
	budgeted bool

	// named says that the run has several agents, so that the person is told whose limit it is.
	named bool
	// earlierReset is that of a limit which an earlier launch met.
	earlierReset time.Time

	mu sync.Mutex
	// limit is the latest, and may be over.
	limit limit
	// takenOver says that the person has been told that another agent has its roles.
	takenOver bool
	// billed says that the person has been told that extra usage is spending the budget.
	billed bool
}

func newThrottle(profile agent.Profile, config Config) *throttle {
	settings := config.Brief.Settings
	t := &throttle{
		agent:        profile,
		overseer:     config.Overseer,
		patient:      config.Patient,
		budgeted:     settings.BudgetUSD > 0,
		named:        settings.ReviewAgent != "" || settings.FallbackAgent != "",
		earlierReset: config.Overseer.LimitedUntil(profile.Name),
	}

	if reset := t.overseer.BilledUntil(profile.Name); !t.budgeted && time.Until(reset) > 0 {
		t.limit = limit{kind: extraUsage, reset: reset}
	}
	return t
}

// A throttled session sits out usage limits and outages. They are no fault of its own, so it goes on where it was.
type throttled struct {
	agent.Session
	throttle *throttle
	// lineUp has that throttle, among those of all who may play the role.
	lineUp lineUp
	inTurn *atomic.Bool
	// isWorker makes MaxCalls firm. A question has so few calls that those lost to an outage must not use them up.
	isWorker bool
}

func (s throttled) Send(ctx context.Context, message agent.Message) (agent.Turn, error) {
	allowed := message.MaxCalls
	message.Hold = s.throttle.limited

	// A call that fails in mid-stream counts as a call, and is no sign that an outage is over.
	var answered atomic.Bool
	delivered := message.Delivered
	message.Delivered = func() {
		answered.Store(true)
		if delivered != nil {
			delivered()
		}
	}

	var calls int
	var downFor time.Duration
	for {
		if err := s.lineUp.awaitTurn(ctx, s.throttle, downFor > 0); err != nil {
			return agent.Turn{Calls: calls}, err
		}
		s.lineUp.noteTurn(s.throttle)

		message.MaxCalls = max(allowed-calls, 1)
		s.inTurn.Store(true)
		turn, err := s.Session.Send(ctx, message)
		s.inTurn.Store(false)
		if answered.Swap(false) {
			downFor = 0
		}
		calls += turn.Calls
		turn.Calls = calls

		failure, failed := errors.AsType[*agent.Failure](err)
		if !failed {
			return turn, err
		}
		if s.throttle != s.lineUp[0] && (failure.Kind == agent.Auth || failure.Kind == agent.Refused) {
			// An agent that only stands in must not end a run that its own agent can go on with.
			s.throttle.withdraw(failure)
		} else if downFor, err = s.throttle.sitOut(ctx, failure, downFor); err != nil {
			return turn, err
		}
		if s.isWorker && calls >= allowed {
			return turn, &agent.Failure{Kind: agent.OutOfTurns, Detail: failure.Detail}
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
		t.noteLimit(failure.ResetsAt, plainLimit)
		return downFor, nil
	case failure.Kind == agent.UsageLimit, failure.Kind == agent.Outage:
		return t.backOff(ctx, failure, downFor)
	default:
		return downFor, failure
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

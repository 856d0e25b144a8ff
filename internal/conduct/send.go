package conduct

import (
	"cmp"
	"context"
	"errors"
	"time"

	"leopold/internal/agent"
	"leopold/internal/journal"
	"leopold/internal/role"
)

const (
	// longestLimit is how far off a usage limit's reset may be for a run to wait unasked.
	longestLimit = 6 * time.Hour
	// longestOutage is how long the API may be down before the run gives up.
	longestOutage = time.Hour
	// resetMargin allows for the API's clock being behind ours.
	resetMargin               = 2 * time.Second
	firstBackoff, lastBackoff = time.Second, 2 * time.Minute
)

// spec returns what every session of a role has in common. A nil item means one about the whole run.
func (r *Run) spec(it *item, name role.Name) agent.Spec {
	return agent.Spec{
		Dir:          r.spaceOf(it).Dir(),
		Instructions: name.Instructions(r.Brief),
		Mark:         r.State.Mark,
		IdleTimeout:  r.settings.IdleTimeout,
		Charge:       func(usage agent.Usage) { r.charge(it, name, usage.USD) },
		Observe: func(a agent.Activity) {
			if a.Denial != nil {
				r.recordFor(it, journal.Event{Name: journal.GuardBlock, Role: string(name), Tool: a.Tool, Command: a.Detail, Text: a.Denial.Reason})
				return
			}
			if a.Tool == "" {
				a.Detail = role.BeforeStatus(a.Detail)
			}
			if name == role.Worker && a.Tool+a.Detail != "" {
				r.recordFor(it, journal.Event{Name: journal.Activity, Tool: a.Tool, Text: clip(a.Detail, 1<<10)})
			}
		},
	}
}

func (r *Run) spaceOf(it *item) Workspace {
	if it == nil {
		return r.Repo.Checkout()
	}
	return it.space
}

// charge counts one model call, and halts the run before the next if that spent the budget.
func (r *Run) charge(it *item, name role.Name, usd float64) {
	_ = r.save(func(s *journal.State) { // A failure has halted the run.
		s.SpentUSD += usd
		if it != nil {
			it.progress.SpentUSD += usd
		}
		_ = r.must(overBudget(s.Public))
	})
	r.recordFor(it, journal.Event{Name: journal.Cost, Role: string(name), USD: usd})
}

// send is Session.Send for any role, sitting out usage limits and outages. They are no fault of the session's,
// which goes on where it was. A failure that ends the run is returned as a *stop.
func (r *Run) send(ctx context.Context, session agent.Session, message agent.Message) (agent.Turn, error) {
	var down time.Duration
	for calls := 0; ; {
		if err := r.awaitTurn(ctx); err != nil {
			return agent.Turn{Calls: calls}, err
		}
		turn, err := session.Send(ctx, agent.Message{Text: message.Text, MaxCalls: max(message.MaxCalls-calls, 1), Hold: r.limited, Delivered: message.Delivered})
		if turn.Calls > 0 {
			down = 0
		}
		calls += turn.Calls
		turn.Calls = calls
		failure, failed := errors.AsType[*agent.Failure](err)
		if !failed {
			return turn, err
		}
		switch failure.Kind {
		case agent.Auth:
			return turn, &stop{journal.Auth, failure.Detail}
		case agent.Held:
			message.Text = role.CarryOn()
		case agent.UsageLimit, agent.Outage:
			if err := r.sitOut(ctx, failure, &down); err != nil {
				return turn, err
			}
			message.Text = role.CarryOn()
		default:
			return turn, err
		}
	}
}

// limited reports whether some session has met a usage limit that has yet to reset.
func (r *Run) limited() bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return time.Now().Before(r.limitedUntil)
}

// awaitTurn holds every session while a usage limit lasts, and refuses one that the run cannot afford.
func (r *Run) awaitTurn(ctx context.Context) (err error) {
	for err == nil {
		var until time.Time
		r.update(func(s *journal.State) { until, err = r.limitedUntil, overLimit(s.Public) })
		if err != nil || !time.Now().Before(until) {
			break
		}
		err = r.sleep(ctx, journal.Wait{Until: until, Why: "a usage limit"})
	}
	return cmp.Or(err, context.Cause(ctx))
}

// sitOut backs off from an outage, of which down has passed, or arranges to wait for a usage limit.
func (r *Run) sitOut(ctx context.Context, failure *agent.Failure, down *time.Duration) error {
	if wait := time.Until(failure.ResetsAt); failure.Kind == agent.UsageLimit && wait > 0 {
		when := "The usage limit resets at " + failure.ResetsAt.Local().Format("15:04 on Mon 2 Jan") + "."
		if wait > longestLimit && !r.Wait {
			return &stop{journal.UsageLimit, when}
		}
		until, news := failure.ResetsAt.Add(resetMargin).UTC(), false
		r.update(func(*journal.State) {
			// Each lane meets the same limit, and the person hears of it once.
			news = until.Sub(r.limitedUntil) > time.Minute || time.Now().After(r.limitedUntil)
			if until.After(r.limitedUntil) {
				r.limitedUntil = until
			}
		})
		if news {
			r.record(journal.Event{Name: journal.Waiting, Until: until, Text: "a usage limit"})
			r.notify("Waiting for a usage limit", when+" The run will go on by itself.", journal.UsageLimit)
		}
		return nil
	}
	if *down >= longestOutage {
		return &stop{journal.APIError, failure.Detail}
	}
	// Waiting as long again as the outage has lasted doubles each pause. The API may ask for more.
	pause := min(max(*down, firstBackoff), lastBackoff)
	if asked := time.Until(failure.ResetsAt); asked > pause {
		pause = min(asked, longestOutage)
	}
	*down += pause
	wait := journal.Wait{Until: time.Now().Add(pause).UTC(), Why: "an outage: " + failure.Detail}
	r.record(journal.Event{Name: journal.Waiting, Until: wait.Until, Text: wait.Why})
	return r.sleep(ctx, wait)
}

// sleep waits by the wall clock, which unlike a timer goes on while the machine sleeps.
func (r *Run) sleep(ctx context.Context, wait journal.Wait) error {
	_ = r.save(func(s *journal.State) { r.waiters, s.Wait = r.waiters+1, &wait }) // A failure has halted the run.
	for left := time.Until(wait.Until); left > 0 && ctx.Err() == nil; left = time.Until(wait.Until) {
		select {
		case <-time.After(min(left, 5*time.Second)):
		case <-ctx.Done():
		}
	}
	_ = r.save(func(s *journal.State) { // Likewise.
		if r.waiters--; r.waiters == 0 {
			s.Wait = nil
		}
	})
	return context.Cause(ctx)
}

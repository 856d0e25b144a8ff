package codex

import (
	"time"

	"leopold/internal/agent"
)

// usageLimits are a subscription's limits, by their ids.
type usageLimits map[string]rateLimits

// reset returns when the last of the windows that are used up resets, or the zero time.
func (limits usageLimits) reset() time.Time {
	var latest int64
	for _, limit := range limits {
		for _, w := range []window{limit.Primary, limit.Secondary} {
			if w.UsedPercent >= 100 {
				latest = max(latest, w.ResetsAt)
			}
		}
	}

	if latest == 0 {
		return time.Time{}
	}
	return time.Unix(latest, 0)
}

// explain tells a subscription that is used up from an account that is empty. Codex has one name for both.
func (limits usageLimits) explain(detail string, subscription bool) *agent.Failure {
	reset := limits.reset()
	if reset.IsZero() && !subscription {
		return cannotPay(detail)
	}

	limit := failure(agent.UsageLimit, "the usage limit is reached: %s", detail)
	limit.ResetsAt = reset
	return limit
}

// noteLimits takes what Codex says after each call. Past its limit, a subscription that has credits is billed in those.
func (s *session) noteLimits(latest rateLimits) {
	s.limits[latest.ID] = latest

	reset := usageLimits{latest.ID: latest}.reset()
	billed := reset.After(time.Now()) && latest.Credits.Available && !latest.Credits.Unlimited
	if billed && s.spec.ExtraUsage != nil {
		s.spec.ExtraUsage(reset)
	}
}

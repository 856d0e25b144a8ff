package claude

import (
	"cmp"
	"time"

	"leopold/internal/agent"
)

// A limitStatus is where a subscription stands against its limits. Claude Code announces it only when it changes.
type limitStatus struct {
	Status   string `json:"status"`
	ResetsAt int64  `json:"resetsAt"`

	// Overage is the API's word for extra usage, which is paid for in usage credits.
	OverageStatus   string `json:"overageStatus"`
	OverageResetsAt int64  `json:"overageResetsAt"`
	UsingOverage    bool   `json:"isUsingOverage"`
	// OverageInUse may be set below the limit too, so no reset need end it.
	OverageInUse bool   `json:"overageInUse"`
	ErrorCode    string `json:"errorCode"`
}

const limitReached = "rejected"

// billsExtra reports whether calls are billed as extra usage, and until when if that is known.
func (l limitStatus) billsExtra() (resetsAt time.Time, billed bool) {
	if l.Status == limitReached && l.ResetsAt != 0 {
		resetsAt = time.Unix(l.ResetsAt, 0)
	}
	return resetsAt, l.UsingOverage || l.OverageInUse
}

// failure explains a call that was refused for a rate limit. It is nil unless the subscription is the cause.
func (l limitStatus) failure(detail string) *agent.Failure {
	if l.Status != limitReached {
		return nil
	}

	reset := cmp.Or(l.ResetsAt, l.OverageResetsAt)
	if reset == 0 && (l.OverageStatus == limitReached || l.ErrorCode == "credits_required") {
		return cannotPay(detail)
	}

	// A limit with no reset ahead can only be tried again, like any outage.
	if resetsAt := time.Unix(reset, 0); resetsAt.After(time.Now()) {
		limit := failure(agent.UsageLimit, "the usage limit is reached: %s", detail)
		limit.ResetsAt = resetsAt
		return limit
	}
	return nil
}

func (s *session) noteLimit(status limitStatus) {
	s.mu.Lock()
	s.limit = status
	s.mu.Unlock()

	s.reportExtraUsage()
}

func (s *session) latestLimit() limitStatus {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.limit
}

// reportExtraUsage tells the caller if the latest call was billed.
func (s *session) reportExtraUsage() {
	if resetsAt, billed := s.latestLimit().billsExtra(); billed && s.spec.ExtraUsage != nil {
		s.spec.ExtraUsage(resetsAt)
	}
}

package rehearsal

import (
	"net/http"
	"strconv"
	"time"
)

// This file holds what the API says to a subscription. Claude Code heeds it only when it is logged in
// with CLAUDE_CODE_OAUTH_TOKEN and has no API key.

const limitHeader = "Anthropic-Ratelimit-Unified-"

// UsageLimit returns the refusal of a subscription whose limit resets at the given time.
func UsageLimit(reset time.Time) Reply {
	r := Error(http.StatusTooManyRequests)
	r.Header = limitReached(reset)
	return r
}

// ExtraUsage returns a reply as it comes to a subscription that is past its limit until reset, and is billed for it.
func ExtraUsage(r Reply, reset time.Time) Reply {
	r.Header = limitReached(reset)
	r.Header.Set(limitHeader+"Overage-Status", "allowed")
	return r
}

// NoCredits returns the refusal of a subscription that has used up its usage credits, for which no reset is due.
func NoCredits() Reply {
	r := Error(http.StatusTooManyRequests)
	r.Header = http.Header{
		limitHeader + "Status":                  {"rejected"},
		limitHeader + "Representative-Claim":    {"overage"},
		limitHeader + "Overage-Status":          {"rejected"},
		limitHeader + "Overage-Disabled-Reason": {"out_of_credits"},
	}
	return r
}

func limitReached(reset time.Time) http.Header {
	return http.Header{
		limitHeader + "Status":               {"rejected"},
		limitHeader + "Reset":                {strconv.FormatInt(reset.Unix(), 10)},
		limitHeader + "Representative-Claim": {"five_hour"},
	}
}

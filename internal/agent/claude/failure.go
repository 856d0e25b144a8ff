package claude

import (
	"cmp"
	"fmt"
	"net/http"
	"strings"
	"time"

	"leopold/internal/agent"
	"leopold/internal/agent/child"
)

func failure(kind agent.Kind, format string, args ...any) *agent.Failure {
	return &agent.Failure{Kind: kind, Detail: fmt.Sprintf(format, args...)}
}

// resultFailure explains a result that is an error. Wording is quoted, and decides nothing.
func resultFailure(r result, apiError string, limitResets time.Time) *agent.Failure {
	detail := r.explanation()
	switch r.TerminalReason {
	case "prompt_too_long", "blocking_limit", "rapid_refill_breaker":
		return failure(agent.ContextFull, "the conversation no longer fits the model: %s", detail)
	}

	// A limit with no reset ahead can only be tried again, like any outage.
	if r.APIError == "usage_limit_reached" && limitResets.After(time.Now()) {
		limit := failure(agent.UsageLimit, "the usage limit is reached: %s", detail)
		limit.ResetsAt = limitResets
		return limit
	}
	return apiFailure(apiError, r.APIStatus, detail)
}

// retryFailure explains a call that Claude Code would not try again until retryAt.
func retryFailure(frame systemFrame, retryAt time.Time) *agent.Failure {
	outage := apiFailure(frame.Error, frame.ErrorStatus, fmt.Sprintf("status %d", frame.ErrorStatus))
	outage.ResetsAt = retryAt
	return outage
}

func apiFailure(apiError string, status int, detail string) *agent.Failure {
	if status == http.StatusPaymentRequired {
		apiError = "billing_error"
	}

	switch apiError {
	case "authentication_failed", "oauth_org_not_allowed", "verification_required", "cloud_credential_error":
		return failure(agent.Auth, "the login was rejected (%s); %s, or check the API key", detail, loginRemedy)
	case "billing_error", "account_on_hold":
		return failure(agent.Auth, "the account cannot pay (%s); check its credit and billing", detail)
	case "model_not_found":
		return failure(agent.Refused, "the model is not available (%s); check worker_model and conductor_model", detail)
	}

	if apiError == "invalid_request" || isLastingRefusal(status) {
		return failure(agent.Refused, "the API refused the request: %s", detail)
	}
	return failure(agent.Outage, "the API is unavailable: %s", detail)
}

// isLastingRefusal reports whether an HTTP status says that the same request will never succeed.
func isLastingRefusal(status int) bool {
	switch status {
	case http.StatusRequestTimeout, http.StatusConflict, http.StatusTooManyRequests:
		return false
	default:
		return status/100 == 4
	}
}

// exitFailure explains a process that has ended, from its exit and from the result that it sends if it cannot start.
func exitFailure(kind agent.Kind, startup result, exit error) *agent.Failure {
	switch {
	case startup.StartupFailure == "resume_target_not_found":
		return failure(agent.Forgotten, "Claude Code no longer has the session")
	case startup.StartupFailure != "":
		return child.StartFailure(title, startup.explanation())
	default:
		return child.ExitFailure(title, kind, exit)
	}
}

func (r result) explanation() string {
	fullest := cmp.Or(r.Text, strings.Join(r.Errors, "; "), r.StartupFailure, r.TerminalReason, r.Subtype)
	return child.Quote(fullest)
}

package claude

import (
	"cmp"
	"fmt"
	"net/http"
	"strings"
	"time"

	"leopold/internal/agent"
	"leopold/internal/proc"
	"leopold/internal/text"
)

// detailWidth bounds what is quoted of Claude Code's own account of a failure.
const detailWidth = 400

// resultFailure explains a result that is an error. Wording is quoted, and decides nothing.
func resultFailure(r result, apiError string, limitEnds time.Time) *agent.Failure {
	detail := r.explanation()
	switch r.TerminalReason {
	case "prompt_too_long", "blocking_limit", "rapid_refill_breaker":
		return &agent.Failure{Kind: agent.ContextFull, Detail: "the conversation no longer fits the model: " + detail}
	}
	// A limit with no reset ahead can only be tried again, like any outage.
	if r.APIError == "usage_limit_reached" && limitEnds.After(time.Now()) {
		return &agent.Failure{Kind: agent.UsageLimit, Detail: "the usage limit is reached: " + detail, ResetsAt: limitEnds}
	}
	return apiFailure(apiError, r.APIStatus, detail)
}

// retryFailure explains a call that Claude Code would not try again until retryAt.
func retryFailure(frame systemFrame, retryAt time.Time) *agent.Failure {
	failure := apiFailure(frame.Error, frame.ErrorStatus, fmt.Sprintf("status %d", frame.ErrorStatus))
	failure.ResetsAt = retryAt
	return failure
}

func apiFailure(apiError string, status int, detail string) *agent.Failure {
	if status == http.StatusPaymentRequired {
		apiError = "billing_error"
	}
	switch apiError {
	case "authentication_failed", "oauth_org_not_allowed", "verification_required", "cloud_credential_error":
		return &agent.Failure{Kind: agent.Auth, Detail: "the login was rejected (" + detail + "); " + loginRemedy + ", or check the API key"}
	case "billing_error", "account_on_hold":
		return &agent.Failure{Kind: agent.Auth, Detail: "the account cannot pay (" + detail + "); check its credit and billing"}
	case "model_not_found":
		return &agent.Failure{Kind: agent.Refused, Detail: "the model is not available (" + detail + "); check worker_model and conductor_model"}
	}
	passing := status == http.StatusRequestTimeout || status == http.StatusConflict || status == http.StatusTooManyRequests
	if apiError == "invalid_request" || status/100 == 4 && !passing {
		return &agent.Failure{Kind: agent.Refused, Detail: "the API refused the request: " + detail}
	}
	return &agent.Failure{Kind: agent.Outage, Detail: "the API is unavailable: " + detail}
}

func startFailure(why string) *agent.Failure {
	return &agent.Failure{Kind: agent.Refused, Detail: "Claude Code could not start: " + why}
}

// exitFailure explains a process that has ended, from its last result and its exit.
func exitFailure(kind agent.Kind, farewell result, exit error) *agent.Failure {
	const bySignal = 128
	switch code, _ := proc.ExitCode(exit); {
	case farewell.StartupFailure == "resume_target_not_found":
		return &agent.Failure{Kind: agent.Forgotten, Detail: "Claude Code no longer has the session"}
	case farewell.StartupFailure != "":
		return startFailure(farewell.explanation())
	case code > bySignal:
		kind = agent.Ended // Whatever killed it may not come again.
	}
	detail := "Claude Code ended unexpectedly"
	if exit != nil {
		detail += ": " + text.Line(exit.Error(), detailWidth)
	}
	return &agent.Failure{Kind: kind, Detail: detail}
}

func (r result) explanation() string {
	return text.Line(cmp.Or(r.Text, strings.Join(r.Errors, "; "), r.StartupFailure, r.TerminalReason, r.Subtype), detailWidth)
}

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
func resultFailure(r result, apiError string, limit limitStatus) *agent.Failure {
	detail := r.explanation()
	switch r.TerminalReason {
	case "prompt_too_long", "blocking_limit", "rapid_refill_breaker":
		return failure(agent.ContextFull, "the conversation no longer fits the model: %s", detail)
	case "image_error", "malformed_tool_use_exhausted", "conversation_ended":
		return failure(agent.Rejected, "the conversation cannot go on: %s", detail)
	}

	if r.StopReason == "refusal" {
		return failure(agent.Rejected, "the model declined to go on: %s", detail)
	}
	if reached := limit.failure(detail); reached != nil && apiError == "rate_limit" {
		return reached
	}

	// An error in mid-stream has no status of its own.
	if r.APIStatus == 0 && r.APIErrorType == "invalid_request_error" {
		return apiFailure(apiError, http.StatusBadRequest, detail)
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
		return cannotPay(detail)
	case "model_not_found":
		return failure(agent.Refused,
			"the model is not available (%s); check worker_model, conductor_model and reviewer_model", detail)
	case "max_output_tokens":
		return failure(agent.Overlong, "its replies kept running into the model's limit on output")
	case "server_error", "overloaded", "rate_limit":
		return unavailable(detail)
	}

	switch status {
	case http.StatusBadRequest, http.StatusRequestEntityTooLarge, http.StatusUnprocessableEntity:
		return rejected(detail)
	case http.StatusRequestTimeout, http.StatusConflict, http.StatusTooManyRequests:
		return unavailable(detail)
	}

	switch {
	case status/100 == 4:
		return failure(agent.Refused, "the API refused the request: %s", detail)
	case apiError == "invalid_request":
		return rejected(detail)
	default:
		return unavailable(detail)
	}
}

func cannotPay(detail string) *agent.Failure {
	return failure(agent.Auth, "the account cannot pay (%s); check its credit and billing", detail)
}

func rejected(detail string) *agent.Failure {
	return failure(agent.Rejected, "the API rejected the conversation: %s", detail)
}

func unavailable(detail string) *agent.Failure {
	return failure(agent.Outage, "the API is unavailable: %s", detail)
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

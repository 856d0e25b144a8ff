package codex

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"

	"leopold/internal/agent"
	"leopold/internal/agent/child"
)

// Codex has no names for these failures, and its own fixed words must tell them apart.
const (
	brokenStream = "stream disconnected before completion"
	filtered     = "Incomplete response returned, reason: content_filter"
	overlong     = "Incomplete response returned, reason: max_output_tokens"
)

func failure(kind agent.Kind, format string, args ...any) *agent.Failure {
	return &agent.Failure{Kind: kind, Detail: fmt.Sprintf(format, args...)}
}

// explain gives a failed turn its kind. The API's wording is quoted, and decides nothing.
func (s *session) explain(cause turnError) *agent.Failure {
	detail := cause.detail()

	switch name, status := cause.kind(); name {
	case "contextWindowExceeded":
		return failure(agent.ContextFull, "the conversation no longer fits the model: %s", detail)
	case "usageLimitExceeded":
		return s.limits.explain(detail, s.subscription)
	case "apiKeySpendLimitExceeded", "projectSpendLimitExceeded", "organizationSpendLimitExceeded":
		return cannotPay(detail)
	case "unauthorized":
		return httpFailure(http.StatusUnauthorized, detail)
	case "modelNotFound":
		return httpFailure(http.StatusNotFound, detail)
	case "badRequest", "cyberPolicy", "bioPolicy", "misalignmentPolicyViolation", "inferenceHookDenied":
		return httpFailure(http.StatusBadRequest, detail)
	case "other":
		return unnamedFailure(cause.Message, detail)
	default:
		return httpFailure(status, detail)
	}
}

func unnamedFailure(message, detail string) *agent.Failure {
	switch {
	case strings.HasSuffix(message, filtered):
		return failure(agent.Rejected, "a content filter blocked the reply")
	case strings.HasSuffix(message, overlong):
		return failure(agent.Overlong, "the reply ran into the model's limit on output")
	case strings.HasPrefix(message, brokenStream):
		return outage(detail)
	default:
		return httpFailure(http.StatusBadRequest, detail)
	}
}

// detail returns an error's message for a person. For a bad request Codex passes on the whole body of the response.
func (e turnError) detail() string {
	type body struct {
		Error turnError `json:"error"`
	}
	return child.Quote(cmp.Or(child.Decode[body]([]byte(e.Message)).Error.Message, e.Message))
}

// kind returns Codex's name for an error, and the HTTP status if it gives one.
func (e turnError) kind() (name string, status int) {
	type details struct {
		Status int `json:"httpStatusCode"`
	}
	for name, more := range child.Decode[map[string]json.RawMessage](e.Info) {
		return name, child.Decode[details](more).Status
	}
	return child.Decode[string](e.Info), 0
}

func httpFailure(status int, detail string) *agent.Failure {
	switch status {
	case http.StatusUnauthorized, http.StatusForbidden:
		return failure(agent.Auth, "Codex's login was rejected (%s); %s, or check the API key", detail, loginRemedy)
	case http.StatusPaymentRequired:
		return cannotPay(detail)
	case http.StatusNotFound:
		return failure(agent.Refused, "the model is not available to Codex (%s); check the model settings", detail)
	case http.StatusBadRequest, http.StatusRequestEntityTooLarge, http.StatusUnprocessableEntity:
		return failure(agent.Rejected, "the API refused the conversation: %s", detail)
	default:
		return outage(detail)
	}
}

func outage(detail string) *agent.Failure {
	return failure(agent.Outage, "the API is unavailable: %s", detail)
}

func cannotPay(detail string) *agent.Failure {
	return failure(agent.Auth, "Codex's account cannot pay (%s); check its credit and billing", detail)
}

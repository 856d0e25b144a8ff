package agent

import "time"

// A Kind says why a turn failed, and so what can be done about it.
type Kind string

// The kinds of failure.
const (
	// Auth is a rejected login or an account with no credit. Waiting does not help.
	Auth Kind = "auth"
	// Refused is what no session can get past, such as an unknown model or an agent that cannot start.
	Refused Kind = "refused"
	// Rejected is a conversation that cannot go on: the model declined, a filter blocked its output, or the API calls
	// the request invalid, at its start or in mid-stream. The session must not be resumed. A fresh one may fare better.
	Rejected Kind = "rejected"
	// Overlong is a reply that ran into the model's limit on output, again and again.
	Overlong Kind = "overlong"
	// UsageLimit passes at Failure.ResetsAt.
	UsageLimit Kind = "usage_limit"
	// Outage is overload, a plain rate limit, a server error or a lost network.
	// With a Failure.ResetsAt, the API asked for no call before then.
	Outage Kind = "outage"
	// Stalled is a turn that showed no sign of life for Spec.IdleTimeout.
	Stalled Kind = "stalled"
	// ContextFull is a conversation that no longer fits the model.
	ContextFull Kind = "context_full"
	// OutOfTurns is a turn that reached Message.MaxCalls.
	OutOfTurns Kind = "out_of_turns"
	// Held is a turn that Message.Hold ended.
	Held Kind = "held"
	// Ended is a session whose process died. One that was named can be resumed.
	Ended Kind = "ended"
	// Forgotten is a session to resume that the agent no longer has.
	Forgotten Kind = "forgotten"
)

// A Failure is a turn that did not end in a reply. Its kind comes from structured data, never from wording.
type Failure struct {
	Kind Kind
	// Detail explains the failure to a person, with the remedy where there is one.
	Detail   string
	ResetsAt time.Time
}

func (f *Failure) Error() string { return f.Detail }

package agent

import "time"

// A Kind says why a turn failed, and so what can be done about it.
type Kind string

// The kinds of failure.
const (
	// Auth is a rejected login or an account with no credit. Waiting does not help.
	Auth Kind = "auth"
	// Refused is a request that will never succeed, such as one for an unknown model, or an agent that cannot start.
	Refused Kind = "refused"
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

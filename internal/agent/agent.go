// Package agent is what a run needs of a coding agent, in no one agent's terms.
// An adapter, such as package claude, implements it.
package agent

import (
	"context"
	"encoding/json"
	"time"

	"leopold/internal/proc"
)

// An Agent starts sessions.
type Agent interface {
	// Start returns at once and warms up in the background, so a session that is started
	// early answers sooner. It calls no model. A failure to start is reported by Send.
	Start(Spec) Session
}

// A Session is one conversation. Its methods are not for concurrent use.
type Session interface {
	// Send delivers a message and waits for the turn to end. If ctx ends first, no further
	// model call is made and the error is ctx's cause; any other error is a *Failure.
	// The Turn counts the calls made even when there is an error.
	// After an error the session takes another message, unless the kind is Ended, Forgotten or Rejected.
	Send(ctx context.Context, message Message) (Turn, error)
	// Close ends the session's process and waits for it.
	Close()
}

// A SessionID is an agent's own name for a conversation, by which it can be resumed.
type SessionID string

// Access is what a session may do.
type Access int

// The levels of access.
const (
	// NoTools sessions only reply, and load none of the person's instructions, skills, hooks or servers.
	NoTools Access = iota
	// ReadOnly sessions are the same, but may read and search files.
	ReadOnly
	// Work sessions have the shell, files, web and subagents, and all of the person's own set-up.
	Work
)

// Effort is how hard a model thinks.
type Effort string

// The levels of effort, from least to most.
const (
	Low    Effort = "low"
	Medium Effort = "medium"
	High   Effort = "high"
	XHigh  Effort = "xhigh"
	Max    Effort = "max"
)

// A Spec describes a session. Its callbacks may be called from any goroutine, and may be nil.
type Spec struct {
	Access Access
	Dir    string
	// Instructions are added to the agent's own system prompt for Work, and replace it otherwise.
	Instructions string
	// Model and Effort are the agent's defaults when empty.
	Model  string
	Effort Effort
	// Schema, if set, is the JSON Schema of the reply that ends each turn.
	Schema json.RawMessage

	// Resume names a conversation to continue.
	Resume SessionID
	// Named, if set, has the agent keep a new conversation on disk.
	// It is told its name before the first model call.
	Named func(SessionID)

	// Env is added to the environment of the session and its commands.
	Env  []string
	Mark proc.Mark
	// Sandbox, if set, confines the session's commands. A session that cannot have it does not run.
	Sandbox *Sandbox
	// IdleTimeout fails a turn as Stalled after so long with no sign of life and no tool running. Zero means never.
	IdleTimeout time.Duration

	// Guard is asked before every tool call, a subagent's too, and may be asked about one call more than once.
	Guard Guard
	// Track is told of each call that the guard allows, a subagent's too, and the call waits for it. The function that
	// it returns is called once, when the call is over: before the model hears the result, or else before Send returns.
	// Calls may overlap. A run goes by this to tell the worker's changes from the person's.
	Track func(ToolCall) (ended func())
	// Observe is told what the session does.
	Observe func(Activity)
	// Charge is told what each model call used, a subagent's too, before the next call can begin.
	Charge func(Usage)
	// ExtraUsage is told, before the next call can begin, of calls that a subscription does not cover and that are
	// billed instead. It gets the time from which the subscription covers calls again, which is zero if none is known.
	ExtraUsage func(resetsAt time.Time)
}

// Usage is what model calls have used.
type Usage struct {
	// Tokens counts input and output, less what was read from the cache. Cache writes are input.
	Tokens int64
	// USD is zero for an agent that reports no dollars.
	USD float64
}

// A Message opens a turn. Its text is never read as a command or a file reference.
// Its callbacks may be called from any goroutine, and may be nil.
type Message struct {
	Text string
	// AfterCompaction is what the model is told again, before its next call,
	// if the agent replaces the conversation with a summary during the turn.
	AfterCompaction string

	// MaxCalls fails the turn as OutOfTurns once it has made so many model calls. Zero means no limit.
	MaxCalls int
	// Called is told of each call as Turn.Calls counts it, so that a crash loses none of the count.
	Called func()
	// AllowSubagentCall is asked once for each model call of a subagent, and before it wherever the agent lets on.
	// False stops that subagent, or keeps it from starting. The session's own model is told so, and the turn goes on.
	AllowSubagentCall func() bool
	// Hold is asked between two model calls. True stops the subagents, and fails the turn as Held,
	// with no command cut short.
	Hold func() bool
	// Delivered is called once the model has answered the message, so that it need never be sent again.
	// That is before the answer is charged.
	Delivered func()
}

// A Turn is the outcome of one message.
type Turn struct {
	// Text is the last thing that the model said.
	Text string
	// Reply is the structured reply. It is nil if there is no schema or the model gave none that fits.
	Reply json.RawMessage
	// Calls counts the session's own model calls, leaving out those of subagents. A call counts once the model has
	// begun to reply, however it ends. A request that the API turns away costs nothing, and does not count.
	Calls int
}

// An Activity is one thing that a session did, told for a person.
type Activity struct {
	// Tool is the agent's name for the tool that it used, or empty when the model spoke.
	Tool string
	// Detail is the command, path or query, or what the model said.
	Detail string
	// Denial is set if the call was refused, by Spec.Guard or by the person's own settings.
	Denial *Denial
}

package rehearsal

import (
	"fmt"
	"net/http"
	"time"
)

// A Script chooses the reply to a call. Calls reach it one at a time, so it needs no lock and must not block.
//
// A reply with nothing in it but a Delay or a Header leaves the call to the stock model, which agrees with everything:
// its worker writes the file that the item names and reports done, its conductor finishes what is done,
// and its panels find nothing.
type Script func(Call) Reply

// Fields are the arguments of a tool, or a structured reply.
type Fields = map[string]any

// A Reply is what the model does with one call.
type Reply struct {
	// Text is said first, and then Tool, if set, is called with Input.
	Text  string
	Tool  string
	Input Fields
	// StopReason, if set, replaces the usual reason for which a reply ends.
	StopReason string

	// Code, if set, makes the reply an HTTP error with Text for its message.
	Code   int
	Header http.Header

	// CacheRead and CacheWrite are tokens of input that the call is said to use besides InputTokens.
	CacheRead, CacheWrite int

	// Delay passes before the reply begins.
	Delay time.Duration
	// Drip spreads the text over so long, as a slow model would.
	Drip time.Duration
	// Stall opens the reply and then sends nothing.
	Stall bool

	status    string
	midStream bool
	errorName string
}

func (r Reply) blank() bool { return r.Text == "" && r.Tool == "" && r.Code == 0 && !r.Stall }

// Say returns a reply of plain text.
func Say(text string) Reply { return Reply{Text: text} }

// Tool returns a call of a tool.
func Tool(name string, input Fields) Reply { return Reply{Tool: name, Input: input} }

// Bash returns a call of the shell.
func Bash(command string) Reply {
	return Tool("Bash", Fields{"command": command, "timeout": 10 * time.Minute.Milliseconds()})
}

// Status returns a worker's status block. The detail is the question of a "needs-decision" or "blocked",
// and otherwise the summary. It may go on with more lines of the block, such as SIGNALS.
func Status(status, detail string) Reply {
	fields := "DECISION-NEEDED:\nNEXT:\nEVIDENCE: ran it\nSUMMARY: " + detail
	if status == "needs-decision" || status == "blocked" {
		fields = "SUMMARY: Stopped to ask.\nNEXT:\nEVIDENCE:\nDECISION-NEEDED: " + detail
	}

	block := fmt.Sprintf("```leopold-status\nSTATUS: %s\nITEM: this one\n%s\n```", status, fields)
	return Reply{Text: block, status: status}
}

// Done returns the status block of finished work.
func Done() Reply { return Status("done", "Did the work.") }

// Structured returns a structured reply. Required fields that are left out are filled in from the request's schema.
func Structured(fields Fields) Reply { return Tool(structuredTool, fields) }

// Error returns an HTTP error.
func Error(code int) Reply { return Reply{Code: code, Text: "scripted failure"} }

// Refusal returns the reply of a model that declines to go on.
func Refusal() Reply { return Reply{Text: "I", StopReason: "refusal"} }

// Overlong returns a reply that ran into the limit on output.
func Overlong() Reply { return Reply{Text: "On and on", StopReason: "max_tokens"} }

// Filtered returns the error with which the content filter blocks a reply.
func Filtered() Reply {
	return Reply{Code: http.StatusBadRequest, Text: "Output blocked by content filtering policy"}
}

// MidStream returns an error as it comes once the reply has begun.
func MidStream(failure Reply) Reply {
	failure.midStream = true
	return failure
}

// FillContext returns a reply after which the conversation is so long that the agent compacts it.
// The next call then asks for a summary.
func FillContext(r Reply) Reply {
	r.CacheRead = 970_000
	return r
}

// WithLatency returns the script with every reply delayed by so much more.
func (script Script) WithLatency(latency time.Duration) Script {
	return func(call Call) Reply {
		reply := script(call)
		reply.Delay += latency
		return reply
	}
}

// Steps returns a script that gives the replies in order, one to each call, and then repeats the last.
func Steps(replies ...Reply) Script {
	played := 0
	return func(Call) Reply {
		played++
		return replies[min(played, len(replies))-1]
	}
}

func stock(call Call) Reply {
	switch {
	case call.Role == "conductor" && call.Status == "done":
		return Structured(Fields{"verdict": "finish", "message": "Accepted."})
	case call.Role == "conductor":
		return Structured(Fields{"verdict": "answer", "message": "Go on."})
	case call.Role == "skeptic":
		return Structured(Fields{"holds": true})
	case call.Role == "router":
		return Structured(Fields{"effort": "medium"})
	case call.schema != nil:
		return Structured(nil)
	case call.Role != "worker":
		return Say("ok")
	case call.Step == 0 && call.File() != "":
		return Bash(fmt.Sprintf(`mkdir -p "$(dirname %[1]s)" && echo made > %[1]s`, call.File()))
	default:
		return Done()
	}
}

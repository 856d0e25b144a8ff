package role

import (
	"errors"
	"strings"

	"leopold/internal/agent"
)

// A Ruling is what the conductor does with a worker's turn.
type Ruling string

// The rulings.
const (
	Answer   Ruling = "answer"
	Finish   Ruling = "finish"
	Escalate Ruling = "escalate"
)

// A Verdict is the conductor's reply.
type Verdict struct {
	Ruling   Ruling    `json:"verdict"`
	Message  string    `json:"message"`
	Decision *Decision `json:"decision,omitempty"`
}

// A Decision is a choice that the conductor made in the person's name.
type Decision struct {
	Title    string `json:"title"`
	Fork     string `json:"fork"`
	Class    string `json:"class"`
	Charter  string `json:"charter"`
	Decision string `json:"decision"`
	Why      string `json:"why"`
	Reversal string `json:"reversal"`
}

func (v Verdict) check() error {
	switch {
	case v.Ruling != Answer && v.Ruling != Finish && v.Ruling != Escalate:
		return errors.New("its verdict is not answer, finish or escalate")
	case v.Ruling != Finish && strings.TrimSpace(v.Message) == "":
		return errors.New("its message is empty")
	}
	return nil
}

// ConductorSeat is the conductor's seat.
func ConductorSeat() Seat { return Seat{Role: Conductor, Access: agent.NoTools, Calls: 3} }

// Judge asks the conductor about the worker's latest turn.
func Judge(d Dossier) Question[Verdict] {
	return Question[Verdict]{ConductorSeat(), render("judge", d)}
}

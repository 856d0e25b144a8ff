package role

import (
	"errors"
	"slices"
	"strings"

	"leopold/internal/agent"
	"leopold/internal/evidence"
	"leopold/internal/journal"
	"leopold/internal/text"
)

// A Ruling is what the conductor does with a worker's turn.
type Ruling string

// The rulings.
const (
	Answer   = Ruling(journal.Answers)
	Finish   = Ruling(journal.Finishes)
	Escalate = Ruling(journal.Escalates)
)

// A Verdict is the conductor's reply.
type Verdict struct {
	Ruling   Ruling    `json:"verdict"`
	Message  string    `json:"message"`
	Decision *Decision `json:"decision,omitempty"`
	// Accepts names the doubts that a finish lets pass.
	Accepts []Acceptance `json:"accepts,omitempty"`
	// Options are the answers that an escalation offers the person.
	Options []string `json:"options,omitempty"`
}

// An Acceptance is the conductor's reason to let a doubt pass.
type Acceptance struct {
	Doubt evidence.Kind `json:"doubt"`
	Why   string        `json:"why"`
}

// ReasonToAccept returns why the verdict accepts a kind of doubt, or "" if it does not.
func (v Verdict) ReasonToAccept(kind evidence.Kind) string {
	for _, accepted := range v.Accepts {
		if accepted.Doubt == kind && v.Ruling == Finish && !text.SaysNothing(accepted.Why) {
			return strings.TrimSpace(accepted.Why)
		}
	}
	return ""
}

// Choices returns the options, each as a line, and no more than a person can choose among.
func (v Verdict) Choices() []string {
	const (
		most  = 6
		width = 2000
	)

	var choices []string
	for _, option := range v.Options {
		line := text.Line(text.Mask(option), width)
		if line != "" && len(choices) < most && !slices.Contains(choices, line) {
			choices = append(choices, line)
		}
	}
	return choices
}

// A Class says whether what was decided can be taken back.
type Class string

// The classes.
const (
	Reversible   Class = "reversible"
	Irreversible Class = "irreversible"
)

// A Decision is a choice that the conductor made in the person's name.
type Decision struct {
	Title    string `json:"title"`
	Fork     string `json:"fork"`
	Class    Class  `json:"class"`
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

// ConductorSeat is the seat of a conductor that has only to accept green work.
func ConductorSeat() Seat { return Seat{Role: Conductor, Access: agent.NoTools, Calls: 3} }

// Judge asks the conductor about the worker's latest turn. For a question or a doubt it may read the repository.
func Judge(d Dossier) Question[Verdict] {
	seat := ConductorSeat()
	if d.Report.State != journal.Done || len(d.Doubts) > 0 {
		seat = Seat{Role: Conductor, Access: agent.ReadOnly, Calls: 10}
	}
	return Question[Verdict]{seat, render("judge", d)}
}

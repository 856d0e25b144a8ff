package journal

import (
	"encoding/json"
	"time"

	"leopold/internal/plan"
)

// A Name says what an Event is about, and so which of its fields are set.
type Name string

// The events. Those about an item also have Index, Item, ID and Lane.
const (
	RunStart       Name = "run_start"       // Text: who pays, the limits and the tokens, a line each. Outcome: Resumed or none.
	Planned        Name = "planned"         // Text: the dependencies that the planner proposed, or why file order holds.
	ItemStart      Name = "item_start"      // Attempt, Effort. One for each attempt. Outcome: Resumed or none.
	PhaseChange    Name = "phase"           // Phase, which lasts until the item's next phase, its end or a stop.
	Activity       Name = "activity"        // Tool and its subject in Text, or with no Tool what the worker said.
	Instruction    Name = "instruction"     // Text: a message to the worker, after its first.
	WorkerTurn     Name = "worker_turn"     // Outcome: the status, or Missing. Text: summary and question.
	Verdict        Name = "verdict"         // Outcome: answer, finish or escalate. Text: the message.
	Decision       Name = "decision"        // Number in DECISIONS.md. Text: title and decision.
	Check          Name = "check"           // Command, Seconds. Outcome: Green, Flaky, Red or StillRed. Text: output.
	Review         Name = "review"          // Lens, Findings. Outcome: Clean, Blocking or Missing.
	Hypothesis     Name = "hypothesis"      // Lens: the evidence. Text: the theory. Outcome: Holds, Refuted or Missing.
	Learn          Name = "learn"           // Text: a rule with Outcome Holds or Refuted, or a summary with none.
	Routed         Name = "routed"          // Effort, Files. Text: why the router chose them.
	Route          Name = "route"           // Text: the plan's routes that an item took. Outcome: Red if it failed and is settled.
	Merge          Name = "merge"           // Outcome: Clean or Conflict. Files: the conflicts.
	Cost           Name = "cost"            // Role, USD: one model call.
	GuardBlock     Name = "guard_block"     // Tool, Command. Text: the reason.
	Question       Name = "question"        // Text: what the person is asked.
	Answer         Name = "answer"          // Text: what they said.
	Steer          Name = "steer"           // Text: their steering.
	Waiting        Name = "wait"            // Until. Text: why, a usage limit or an outage.
	ItemDone       Name = "item_done"       // Text: the summary. Files, USD, Seconds.
	ItemIncomplete Name = "item_incomplete" // Attempt. Text: why it ended. Outcome: Failed, HandedOver or Left.
	ItemLeft       Name = "item_left"       // An open item left the plan.
	ItemUndone     Name = "item_undone"     // Text: how to get the work back.
	Warning        Name = "warning"         // Text: something that the person should know.
	Notify         Name = "notify"          // Title, Text. Outcome: Failed if it was not delivered, with the cause in a Warning.
	Stop           Name = "stop"            // Reason. Text: what happened and what to type next. USD, Seconds: the run's totals.
)

// An Outcome is how the subject of an event turned out.
type Outcome string

// The outcomes, besides a worker's status and the conductor's verdict.
const (
	Green      Outcome = "green"
	Flaky      Outcome = "flaky"
	Red        Outcome = "red"
	StillRed   Outcome = "still_red" // red since before the run, so it blocks no item
	Clean      Outcome = "clean"
	Blocking   Outcome = "blocking"
	Conflict   Outcome = "conflict"
	Missing    Outcome = "missing"
	Holds      Outcome = "holds"
	Refuted    Outcome = "refuted"
	Failed     Outcome = "failed"
	HandedOver Outcome = "handed_over"
	Left       Outcome = "left"
	Resumed    Outcome = "resumed"
)

// A Finding is something that a reviewer saw.
type Finding struct {
	Blocking bool   `json:"blocking,omitempty"`
	File     string `json:"file,omitempty"`
	Issue    string `json:"issue"`
}

func (f Finding) String() string {
	if f.File == "" {
		return f.Issue
	}
	return f.File + ": " + f.Issue
}

// FilesListed is how many changed files an event or a ledger entry names.
const FilesListed = 50

// An Event is one line of events.jsonl. Its texts are bounded but raw: pass them through text.Plain to print them.
type Event struct {
	Time    time.Time `json:"ts"`
	Name    Name      `json:"event"`
	Version int       `json:"version"`
	Run     string    `json:"run"`
	Seq     int       `json:"seq"`

	Index int     `json:"index,omitempty"`
	Item  string  `json:"item,omitempty"`
	ID    plan.ID `json:"id,omitempty"`
	Lane  int     `json:"lane,omitempty"` // 0 is the person's checkout

	Outcome  Outcome   `json:"outcome,omitempty"`
	Title    string    `json:"title,omitempty"`
	Text     string    `json:"text,omitempty"`
	Attempt  int       `json:"attempt,omitempty"`
	Number   int       `json:"number,omitempty"`
	Phase    Phase     `json:"phase,omitempty"`
	Role     string    `json:"role,omitempty"`
	Effort   string    `json:"effort,omitempty"`
	Tool     string    `json:"tool,omitempty"`
	Command  string    `json:"command,omitempty"`
	Lens     string    `json:"lens,omitempty"`
	Findings []Finding `json:"findings,omitempty"`
	Files    []string  `json:"files,omitempty"`
	USD      float64   `json:"usd,omitempty"`
	Seconds  float64   `json:"seconds,omitempty"`
	Until    time.Time `json:"until,omitzero"`
	Reason   Reason    `json:"reason,omitempty"`
}

func record(events *lines, e Event) (Event, error) {
	e.Time, e.Version = time.Now().UTC().Truncate(time.Millisecond), Version
	var written Event
	err := events.append(func(last []byte) ([]byte, error) {
		previous, _ := decodeEvent(last)
		e.Seq = previous.Seq + 1
		line, err := encode(e, "")
		written, _ = decodeEvent(line)
		return line, err
	})
	return written, err
}

// decodeEvent keeps what it can of a line from the original Leopold, whose fields may have other types.
func decodeEvent(line []byte) (Event, bool) {
	var e Event
	_ = json.Unmarshal(line, &e) // A line that is no event at all is left with no name.
	return e, e.Name != ""
}

package journal

import (
	"encoding/json"
	"time"

	"leopold/internal/agent"
	"leopold/internal/plan"
	"leopold/internal/text"
)

// A Name says what an Event is about, and so which of its fields are set.
type Name string

// The events. Package event says what each one holds. Those about an item also have Index, Item, ID and Lane.
const (
	RunStart       Name = "run_start"
	Sandboxed      Name = "sandboxed"
	Planned        Name = "planned"
	ItemStart      Name = "item_start"
	PhaseChange    Name = "phase"
	Activity       Name = "activity"
	Instruction    Name = "instruction"
	WorkerTurn     Name = "worker_turn"
	Verdict        Name = "verdict"
	Decision       Name = "decision"
	Check          Name = "check"
	Review         Name = "review"
	Doubt          Name = "doubt"
	AuditStart     Name = "audit_start"
	AuditEnd       Name = "audit"
	RepairAdded    Name = "repair"
	RevisionAdded  Name = "revision"
	Hypothesis     Name = "hypothesis"
	Learn          Name = "learn"
	EffortChosen   Name = "routed"
	RouteTaken     Name = "route"
	Merge          Name = "merge"
	Cost           Name = "cost"
	GuardBlock     Name = "guard_block"
	Question       Name = "question"
	Answer         Name = "answer"
	Steer          Name = "steer"
	TakeOver       Name = "take_over"
	WaitBegins     Name = "wait"
	ItemDone       Name = "item_done"
	ItemIncomplete Name = "item_incomplete"
	ItemLeft       Name = "item_left"
	ItemUndone     Name = "item_undone"
	Warning        Name = "warning"
	Notify         Name = "notify"
	Stop           Name = "stop"
)

// An Outcome is how the subject of an event turned out.
type Outcome string

// The outcomes, besides a worker's status.
const (
	Green      Outcome = "green"
	Flaky      Outcome = "flaky"
	Red        Outcome = "red"
	StillRed   Outcome = "still_red" // red since before the run, so it blocks no item
	Clean      Outcome = "clean"
	Blocking   Outcome = "blocking"
	Conflict   Outcome = "conflict"
	Overtaken  Outcome = "overtaken" // by an edit in the checkout, so that checked work is merged and checked again
	Missing    Outcome = "missing"
	Holds      Outcome = "holds"
	Refuted    Outcome = "refuted"
	Failed     Outcome = "failed"
	HandedOver Outcome = "handed_over"
	Left       Outcome = "left"
	Accepted   Outcome = "accepted"
	Resumed    Outcome = "resumed"

	// The conductor's verdicts.
	Answers   Outcome = "answer"
	Finishes  Outcome = "finish"
	Escalates Outcome = "escalate"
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

// TextLimit bounds each text in the journal.
const TextLimit = 12 << 10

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

	Outcome Outcome `json:"outcome,omitempty"`
	Title   string  `json:"title,omitempty"`
	Text    string  `json:"text,omitempty"`
	// Detail is the part of a stop's or a failure's Text that says what happened, or the evidence of a doubt.
	Detail string `json:"detail,omitempty"`
	// By is who made a decision, and Rule the rule that denied an action.
	By       string     `json:"by,omitempty"`
	Rule     agent.Rule `json:"rule,omitempty"`
	Attempt  int        `json:"attempt,omitempty"`
	Number   int        `json:"number,omitempty"`
	Phase    Phase      `json:"phase,omitempty"`
	Role     string     `json:"role,omitempty"`
	Agent    agent.Name `json:"agent,omitempty"`
	Parts    Parts      `json:"agents,omitempty"`
	Effort   string     `json:"effort,omitempty"`
	Tool     string     `json:"tool,omitempty"`
	Command  string     `json:"command,omitempty"`
	Lens     string     `json:"lens,omitempty"`
	Options  []string   `json:"options,omitempty"`
	Findings []Finding  `json:"findings,omitempty"`
	Files    []string   `json:"files,omitempty"`
	USD      float64    `json:"usd,omitempty"`
	Tokens   int64      `json:"tokens,omitempty"`
	Unpriced int64      `json:"unpriced_tokens,omitempty"`
	Seconds  float64    `json:"seconds,omitempty"`
	Until    time.Time  `json:"until,omitzero"`
	Reason   Reason     `json:"reason,omitempty"`

	// Action is the part of a command that was denied, and Harm what it would have done.
	// Denied are the commands that an answer could allow.
	Action string   `json:"action,omitempty"`
	Harm   string   `json:"harm,omitempty"`
	Denied []string `json:"denied,omitempty"`
}

// Spending returns what the event says was used.
func (e *Event) Spending() Spending {
	return Spending{SpentUSD: e.USD, SpentTokens: e.Tokens, UnpricedTokens: e.Unpriced}
}

func record(events *lines, e Event) (Event, error) {
	e.Time = time.Now().UTC().Truncate(time.Millisecond)
	e.Version = LogVersion
	e.Text = text.MaskAndClip(e.Text, TextLimit)
	e.Command = text.MaskAndClip(e.Command, TextLimit/4)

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

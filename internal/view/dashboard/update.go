package dashboard

import (
	"time"

	"leopold/internal/journal"
	"leopold/internal/plan"
	"leopold/internal/view/feed"
	"leopold/internal/view/report"
)

// An update is one message to a page: what changed, or everything. web/types.d.ts mirrors these types.
type update struct {
	// Whole says that this is all that there is to know.
	Whole   bool    `json:"whole,omitempty"`
	Failure string  `json:"failure,omitempty"`
	Status  *status `json:"status,omitempty"`
	// Items are those that changed, or with Replanned all of them.
	Replanned bool          `json:"replanned,omitempty"`
	Items     []report.Item `json:"items,omitempty"`
	// Needs and Decisions are nil unless they changed.
	Needs     []report.Need `json:"needs,omitzero"`
	Decisions []decision    `json:"decisions,omitzero"`
	// Seen are the keys of finishes that the person has looked at.
	Seen []string `json:"seen,omitempty"`
	// Spans are those that have closed, or with Retimed all of them.
	Retimed bool   `json:"retimed,omitempty"`
	Spans   []span `json:"spans,omitempty"`
	// Entries are the new ones. With Gap there were too many, and the page asks for those that it shows.
	Entries []entry `json:"entries,omitempty"`
	Gap     bool    `json:"gap,omitempty"`
}

// status is all that is small enough to send again whenever any of it changes.
type status struct {
	*report.Status
	Project string `json:"project"`
	// ProjectID keeps the drafts of one project from another that is later served on the same port.
	ProjectID string         `json:"project_id"`
	Verdict   report.Verdict `json:"verdict"`
	// Working says that the run's clock is going.
	Working     bool    `json:"working"`
	SecondsLeft float64 `json:"seconds_left"`
	Spend       []meter `json:"spend"`
	Agents      string  `json:"agents,omitempty"`
	Started     string  `json:"started,omitempty"`
	Shares      []share `json:"shares"`
	// Zero is the moment that the timeline counts from, moved on by each pause. Open are the spans that still grow.
	Zero time.Time `json:"zero"`
	Open []span    `json:"open"`
	// Stopping and Steering are what the person has said and the run has not taken yet.
	Stopping bool     `json:"stopping"`
	Steering []string `json:"steering,omitempty"`
	Failure  string   `json:"failure,omitempty"`
}

// A share is what one role has spent. Its agent is named if the run has any but the usual one.
type share struct {
	Role  string `json:"role"`
	Agent string `json:"agent,omitempty"`
	journal.Spending
	Cost string `json:"cost"`
}

// A span is a phase on the timeline, in seconds from its zero.
type span struct {
	ID     plan.ID       `json:"id"`
	Number int           `json:"index"`
	Lane   int           `json:"lane"`
	Phase  journal.Phase `json:"phase"`
	From   float64       `json:"from"`
	To     float64       `json:"to"`
}

type decision struct {
	Number int     `json:"number"`
	Item   plan.ID `json:"id,omitempty"`
	Title  string  `json:"title"`
	Risk   string  `json:"risk,omitempty"`
	// Yours says that it is the person's own, and Answers that it is their answer to a question.
	Yours    bool   `json:"yours,omitempty"`
	Answers  bool   `json:"answers,omitempty"`
	When     string `json:"when,omitempty"`
	Fork     string `json:"fork,omitempty"`
	Charter  string `json:"charter,omitempty"`
	Decision string `json:"decision"`
	Why      string `json:"why,omitempty"`
	Reversal string `json:"reversal,omitempty"`
}

type entry struct {
	feed.Entry
	// N rises with its place in the feed, and is never 0.
	N    journal.Position `json:"n"`
	Time time.Time        `json:"time"`
	// Day and Clock are in this machine's zone, as are the times that the commands print and that texts hold.
	Day    string  `json:"day"`
	Clock  string  `json:"clock"`
	ID     plan.ID `json:"id,omitempty"`
	Number int     `json:"index,omitempty"`
}

// A feedPage is a stretch of the feed, oldest first.
type feedPage struct {
	Entries []entry `json:"entries"`
	// More says that earlier entries match too.
	More bool `json:"more"`
}

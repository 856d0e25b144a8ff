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
	// Whole replaces all that the page knows.
	Whole   bool    `json:"whole,omitempty"`
	Failure string  `json:"failure,omitempty"`
	Status  *status `json:"status,omitempty"`
	// Items are those that changed, or with Replanned all of them.
	Replanned bool   `json:"replanned,omitempty"`
	Items     []item `json:"items,omitempty"`
	// Spend has the new totals of the items that spent.
	Spend     map[plan.ID]journal.Spending `json:"spend,omitempty"`
	Spans     []span                       `json:"spans,omitempty"`
	Decisions *[]decision                  `json:"decisions,omitempty"`
	// Entries are the new ones. With Gap there were too many, and the page asks for those that it shows.
	Entries []entry `json:"entries,omitempty"`
	Gap     bool    `json:"gap,omitempty"`
}

// status is all that is small enough to send again whenever any of it changes.
type status struct {
	*report.Status
	Project string         `json:"project"`
	Verdict report.Verdict `json:"verdict"`
	// Working says that the run's clock is going.
	Working     bool               `json:"working"`
	SecondsLeft float64            `json:"seconds_left"`
	SpentByRole map[string]float64 `json:"spent_by_role"`
	// Tokens is set where dollars do not tell the whole story. It has them by agent and role, as in "Codex reviewer".
	Tokens map[string]int64 `json:"tokens,omitzero"`
	// Zero is the moment that the timeline counts from, moved on by each pause. Open are the spans that still grow.
	Zero time.Time `json:"zero"`
	Open []span    `json:"open"`
	// Stopping and Steering are what the person has said and the run has not taken yet.
	Stopping bool   `json:"stopping"`
	Steering int    `json:"steering"`
	Failure  string `json:"failure,omitempty"`
}

type item struct {
	ID     plan.ID    `json:"id"`
	Number int        `json:"index"`
	Title  string     `json:"title"`
	Kind   plan.Kind  `json:"kind"`
	State  plan.State `json:"state"`
	After  []plan.ID  `json:"after,omitempty"`
	Routes []plan.ID  `json:"routes,omitempty"`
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
	Number   int    `json:"number"`
	Title    string `json:"title"`
	Risk     string `json:"risk,omitempty"`
	Fork     string `json:"fork,omitempty"`
	Charter  string `json:"charter,omitempty"`
	Decision string `json:"decision"`
	Why      string `json:"why,omitempty"`
	Reversal string `json:"reversal,omitempty"`
}

type entry struct {
	feed.Entry
	// N is its place in the feed, from 1.
	N      int       `json:"n"`
	Time   time.Time `json:"time"`
	ID     plan.ID   `json:"id,omitempty"`
	Number int       `json:"index,omitempty"`
}

// A feedPage is a stretch of the feed, oldest first.
type feedPage struct {
	Entries []entry `json:"entries"`
	// More says that earlier entries match too.
	More bool `json:"more"`
}

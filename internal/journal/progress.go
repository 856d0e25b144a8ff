package journal

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"leopold/internal/agent"
	"leopold/internal/plan"
	"leopold/internal/workspace"
)

// A Phase is what an unfinished item is doing.
type Phase string

// The phases.
const (
	Preparing  Phase = "preparing"
	Working    Phase = "working"
	Checking   Phase = "checking"
	Deciding   Phase = "deciding" // the conductor has the worker's question, or with no review its work
	Reviewing  Phase = "reviewing"
	Diagnosing Phase = "diagnosing"
	Landing    Phase = "landing"
	Waiting    Phase = "waiting" // for a person, a predecessor or a limit
)

// Progress is an item that has begun and is not finished.
type Progress struct {
	Number int       `json:"index"`
	Title  string    `json:"item"`
	Kind   plan.Kind `json:"kind"`
	Phase  Phase     `json:"phase"`
	Began  time.Time `json:"began"`

	// Stale says that it belongs to a run that --fresh has replaced.
	Stale bool `json:"stale,omitempty"`

	// Lane is 0 in the person's checkout. Dir is the project root there.
	Lane int    `json:"lane,omitempty"`
	Dir  string `json:"dir,omitempty"`
	// Start is what the item's own change is measured from, and Latest its last checkpoint.
	Start  workspace.Checkpoint `json:"start,omitzero"`
	Latest workspace.Tree       `json:"latest,omitempty"`
	// Head is the tree of HEAD when it began, which tells what was not yet committed then.
	Head workspace.Tree `json:"head,omitempty"`
	// Omitted names what it has changed so far that no checkpoint holds.
	Omitted []string `json:"omitted,omitempty"`
	// Ignored is what it has done so far to the person's ignored files.
	Ignored IgnoredChanges `json:"ignored,omitzero"`
	// Written are the files that its workers' file tools have made in a lane, in what is named like build output.
	Written []string `json:"written,omitempty"`
	// Shared names the files in which the person's edits overlap its own, and so count as part of its change.
	Shared []string `json:"shared,omitempty"`
	// Paused is the checkout as the item left it. What differs from that on resuming is someone else's doing.
	Paused workspace.Tree `json:"paused,omitempty"`
	// Reset is a tree that the lane is being set to. It is saved first, so that a crash cannot leave half of it.
	Reset workspace.Tree `json:"reset,omitempty"`
	// Anew says that the lane is being made ready for the item, which has done nothing there yet.
	Anew bool `json:"anew,omitempty"`
	// Extras are what the item has changed in its lane that no tree holds, and ExtrasAhead those of the unlanded
	// work in Start. Stranded are the ignored paths whose change cannot land.
	Extras      workspace.Extras   `json:"extras,omitempty"`
	ExtrasAhead []workspace.Extras `json:"extras_ahead,omitempty"`
	Stranded    []string           `json:"stranded,omitempty"`
	// Conflicts are the files in which a merge left markers.
	Conflicts []string `json:"conflicts,omitempty"`

	Effort   agent.Effort `json:"effort,omitempty"`
	Critical bool         `json:"critical,omitempty"`
	// Files are where the router would start.
	Files []string `json:"files,omitempty"`

	Attempts  int `json:"attempts,omitempty"`
	Failures  int `json:"failures,omitempty"`
	HandOvers int `json:"hand_overs,omitempty"`
	Spending
	Parts Parts `json:"agents,omitempty"`
	// Parked says that it has been given up for this launch.
	Parked bool `json:"parked,omitempty"`
	// Tried says how the latest attempts ended, and Undiagnosed that the last of them awaits its investigation.
	Tried       []string `json:"tried,omitempty"`
	Undiagnosed bool     `json:"undiagnosed,omitempty"`
	// LastFailure is how the last of them failed, for the person.
	LastFailure Cause `json:"last_failure,omitzero"`
	// Lead is the theory that survived it.
	Lead string `json:"lead,omitempty"`
	// Exchange is the latest of what the workers, the conductor and the person said.
	Exchange []string     `json:"exchange,omitempty"`
	Checks   CheckResults `json:"checks,omitempty"`
	// CheckedTree is the tree that Checks are about.
	CheckedTree workspace.Tree `json:"checked_tree,omitempty"`
	// CheckedIgnored is a digest of the ignored files as the checks left them, if one was red.
	CheckedIgnored string `json:"checked_ignored,omitempty"`
	// Summaries are what its workers have said of their turns, and Next what they have left for the person.
	Summaries []string `json:"summaries,omitempty"`
	Next      []string `json:"left,omitempty"`
	// Blocking are the findings that sent it back from its last review.
	Blocking []Finding `json:"blocking,omitempty"`
	// Notes are the findings that did not block, from every review so far.
	Notes []Finding `json:"notes,omitempty"`

	Attempt *Attempt `json:"attempt,omitempty"`
	// Question waits for the person, and Options are the answers that the conductor offers.
	Question string   `json:"question,omitempty"`
	Options  []string `json:"options,omitempty"`
	// Permits are what the lock has denied in the item, and what the person has allowed.
	Permits Permits `json:"permits,omitzero"`
	// Closing is set once the evidence is in. All that is left is to write it down, which can be done twice.
	Closing *Closing `json:"closing,omitempty"`
}

// UsesCheckout reports whether the item has begun, and not in a lane.
func (p *Progress) UsesCheckout() bool { return p != nil && p.Lane == 0 && p.Kind != plan.Human }

// Asked returns the question with its options, and the commands that the person could allow.
func (p *Progress) Asked() string {
	lines := []string{p.Question}
	for i, option := range p.Options {
		lines = append(lines, fmt.Sprintf("%d. %s", i+1, option))
	}
	if note := p.Permits.DeniedNote(); note != "" {
		lines = append(lines, note)
	}
	return strings.Join(lines, "\n")
}

// StartAfresh forgets the item's attempts, and keeps what describes its work in the files.
func (p *Progress) StartAfresh() {
	p.Phase = Preparing
	p.Attempt = nil
	p.Attempts = 0
	p.Failures = 0
	p.HandOvers = 0
	p.Spending = Spending{}
	p.Undiagnosed = false
	p.Lead = ""
	p.Exchange = nil
	p.Question = ""
	p.Options = nil
	p.Permits = Permits{}
}

// About returns e as an event about this item.
func (p *Progress) About(id plan.ID, e Event) Event {
	e.ID, e.Index, e.Item, e.Lane = id, p.Number, p.Title, p.Lane
	return e
}

// An Attempt is one worker's go at an item.
type Attempt struct {
	// Agent is the one whose session it is. Read it with SessionAgent.
	Agent agent.Name `json:"agent,omitempty"`
	// Session is empty until the agent has named it.
	Session agent.SessionID `json:"session,omitempty"`
	From    workspace.Tree  `json:"from"`
	// Base is the item's starting tree as the worker last knew it.
	Base workspace.Tree `json:"base,omitempty"`
	// Briefed says that the session has answered its first message.
	Briefed bool `json:"briefed,omitempty"`
	// Next is a message that the worker has not heard yet.
	Next string `json:"next,omitempty"`
	// Heard is what it has been told since its last report, for one that takes over or whose memory is compacted.
	Heard string `json:"heard,omitempty"`
	// Report is the worker's last word, while it is being judged.
	Report *Status `json:"report,omitempty"`
	// Additions are what a @feedback item last proposed, perhaps a turn before its report.
	Additions []string `json:"additions,omitempty"`
	// Steered is how much of the run's steering the worker has heard.
	Steered int `json:"steered,omitempty"`

	Calls          int     `json:"calls,omitempty"`
	SubagentCalls  int     `json:"subagent_calls,omitempty"`
	Reminders      int     `json:"reminders,omitempty"`
	Reds           int     `json:"reds,omitempty"`
	ReviewRounds   int     `json:"review_rounds,omitempty"`
	ElapsedSeconds float64 `json:"elapsed_seconds,omitempty"`
}

// SessionAgent returns the agent that can resume the session.
func (a *Attempt) SessionAgent() agent.Name { return Agents{Agent: a.Agent}.MainAgent() }

// A Closing is an accepted item on its way to a tick.
type Closing struct {
	Entry   Finished          `json:"entry"`
	Signals map[string]string `json:"signals,omitempty"`
	// Append is what a @feedback item adds to the plan.
	Append []string `json:"append,omitempty"`
}

// Unfinished returns the ids of the items in progress, in plan order.
func (s *State) Unfinished() []plan.ID {
	ids := make([]plan.ID, 0, len(s.Items))
	for id := range s.Items {
		ids = append(ids, id)
	}
	slices.SortFunc(ids, func(a, b plan.ID) int {
		return cmp.Or(cmp.Compare(s.Items[a].Number, s.Items[b].Number), cmp.Compare(a, b))
	})
	return ids
}

// Renumber gives the unfinished items the numbers that they have among a plan's items.
// The person can edit the plan while the run is stopped or waits, and then goes by what they see there.
func (s *State) Renumber(items []*plan.Item) {
	for _, item := range items {
		if progress := s.Items[item.ID]; progress != nil {
			progress.Number = item.Number
		}
	}
}

// HasUnprovenWork reports whether the checkout may hold a change of the run's that has not passed the checks.
func (s *State) HasUnprovenWork() bool {
	for _, p := range s.Items {
		if p.UsesCheckout() && p.Start.Tree != "" {
			return true
		}
	}
	return s.Unproven
}

// InCheckout returns the item that is at work in the person's own checkout, if there is one.
func (s *State) InCheckout() (plan.ID, *Progress) {
	for id, p := range s.Items {
		if p.UsesCheckout() && p.Paused == "" {
			return id, p
		}
	}
	return "", nil
}

// Asking returns the ids of the items that wait for the person, in plan order.
func (s *State) Asking() []plan.ID {
	if s == nil {
		return nil
	}
	return slices.DeleteFunc(s.Unfinished(), func(id plan.ID) bool { return s.Items[id].Question == "" })
}

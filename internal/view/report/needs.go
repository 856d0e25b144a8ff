package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"leopold/internal/journal"
	"leopold/internal/plan"
	"leopold/internal/text"
	"leopold/internal/view/feed"
)

// A Need is one thing that needs the person. Its texts are fit to show.
type Need struct {
	Kind NeedKind `json:"kind"`
	// Item is the item that it is about, if any.
	Item plan.ID `json:"id,omitempty"`
	// Title begins a sentence that Text and then Code go on with. Output is what a tool printed.
	Title  string   `json:"title"`
	Text   string   `json:"text,omitempty"`
	Code   []string `json:"code,omitempty"`
	Output string   `json:"output,omitempty"`
}

// A NeedKind says why something needs the person.
type NeedKind string

// The kinds of need, in the order in which they are listed.
const (
	OpenQuestion    NeedKind = "question"
	StoppedRun      NeedKind = "stop"
	InvalidPlan     NeedKind = "plan"
	RedCheck        NeedKind = "check"
	LeftByWorker    NeedKind = "left"
	Untried         NeedKind = "untried"
	AcceptedDoubt   NeedKind = "doubt"
	OmittedChange   NeedKind = "omitted"
	HardToReverse   NeedKind = "irreversible"
	CharterProposal NeedKind = "amendments"
)

// Needs returns all that needs the person.
func (m *Mission) Needs() []Need {
	needs := append([]Need{}, m.openQuestions()...)

	// A stop for questions that are still open has been told by the questions themselves.
	stillAsking := m.stoppedToAsk() && m.unanswered() > 0
	if m.Condition == Stopped && !stillAsking || m.Condition == Crashed || m.Condition == Unreadable {
		v := m.Overview.Verdict()
		told := cmp.Or(v.Detail, v.Next)
		needs = append(needs, Need{Kind: StoppedRun, Title: v.title() + ".", Text: told, Output: v.Output})
	}
	if m.Plan.Problem != "" {
		needs = append(needs, Need{Kind: InvalidPlan, Title: "The plan cannot run as it is.", Output: m.Plan.Problem})
	}

	needs = append(needs, slices.Concat(m.redChecks(), m.cautions(), m.irreversible())...)
	if m.amendments > 0 {
		needs = append(needs, Need{
			Kind:  CharterProposal,
			Title: text.Count(m.amendments, "charter amendment"),
			Text:  "to accept or delete, in `.leopold/CHARTER-amendments.md`.",
		})
	}
	return needs
}

// cautions are the needs that come from the work itself, and so concern whoever takes it.
func (m *Mission) cautions() []Need {
	return slices.Concat(m.leftByWorkers(), m.untried(), m.doubted(), m.omissions())
}

func (m *Mission) openQuestions() (needs []Need) {
	for _, q := range m.Questions() {
		if q.Answered {
			continue
		}

		asked := q.Text
		if q.Human {
			asked = "This item is yours to do.\n" + q.Asks
		}
		reply := m.worktree.Advise(fmt.Sprintf("Reply with `leopold answer --item %d \"...\"`.", q.Number))
		needs = append(needs, Need{
			Kind:  OpenQuestion,
			Item:  q.ID,
			Title: fmt.Sprintf("Item %d waits for you:", q.Number),
			Text:  strings.Join([]string{q.Title, asked, reply}, "\n"),
		})
	}
	return needs
}

func (m *Mission) redChecks() (needs []Need) {
	for _, check := range m.State.Baseline.Having(journal.StillRed, journal.Red) {
		needs = append(needs, Need{
			Kind:   RedCheck,
			Title:  "A check is red:",
			Code:   []string{text.Safe(check.Command)},
			Output: text.Safe(check.Output),
		})
	}
	return needs
}

// leftByWorkers returns what finished items' workers have left for the person to do.
func (m *Mission) leftByWorkers() (needs []Need) {
	for _, f := range m.finished {
		for _, next := range f.Next {
			title := fmt.Sprintf("Item %d's worker left this for you:", f.Number)
			needs = append(needs, Need{Kind: LeftByWorker, Item: f.ID, Title: title, Text: oneLine(next)})
		}
	}
	return needs
}

// untried returns what of the mission the audit left to the person.
func (m *Mission) untried() (needs []Need) {
	audit := m.State.Audit
	if audit == nil {
		return nil
	}
	if audit.Missing != "" {
		return []Need{{Kind: Untried, Title: "Nobody has tried the mission's criteria.", Text: oneLine(audit.Missing)}}
	}

	for _, gap := range audit.Untried {
		told := oneLine(gap.Criterion)
		if gap.Evidence != "" {
			told += "\nWhy it was not tried: " + oneLine(gap.Evidence)
		}
		needs = append(needs, Need{Kind: Untried, Title: "Try this yourself:", Text: told})
	}
	return needs
}

// doubted points to the items that were ticked over a doubt.
func (m *Mission) doubted() (needs []Need) {
	for _, f := range m.finished {
		for _, doubt := range f.Doubts {
			needs = append(needs, Need{
				Kind:  AcceptedDoubt,
				Item:  f.ID,
				Title: fmt.Sprintf("Item %d was accepted over a doubt:", f.Number),
				Text:  oneLine(feed.DoubtWords(doubt.Kind)) + ". The reason is with the item.",
			})
		}
	}
	return needs
}

// omissions returns a need for each item that changed files that checkpoints leave out.
func (m *Mission) omissions() (needs []Need) {
	add := func(id plan.ID, number int, paths []string) {
		if len(paths) > 0 {
			needs = append(needs, Need{
				Kind:  OmittedChange,
				Item:  id,
				Title: fmt.Sprintf("Item %d changed what no checkpoint holds,", number),
				Text:  "so no diff shows it, and undo brings back only what Leopold has copied:",
				Code:  safeAll(paths),
			})
		}
	}

	for _, f := range m.finished {
		add(f.ID, f.Number, f.Omitted)
	}
	for _, id := range m.State.Unfinished() {
		add(id, m.State.Items[id].Number, m.State.Items[id].Omitted)
	}
	return needs
}

func (m *Mission) irreversible() (needs []Need) {
	for _, d := range m.Decisions {
		if d.Risk == Irreversible {
			told := fmt.Sprintf("decision D%d, %s", d.Number, oneLine(d.Title))
			needs = append(needs, Need{Kind: HardToReverse, Item: d.Item, Title: "Hard to reverse:", Text: told})
		}
	}
	return needs
}

// describeNeeds returns each as an entry of a list in Markdown.
func describeNeeds(needs []Need) []string {
	entries := make([]string, len(needs))
	for i, need := range needs {
		parts := []string{"**" + prose(need.Title) + "**", paragraphs(need.Text), codeList(need.Code, len(need.Code))}
		entries[i] = strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), " ")
		if need.Output != "" {
			entries[i] += "\n\n" + block(need.Output)
		}
	}
	return entries
}

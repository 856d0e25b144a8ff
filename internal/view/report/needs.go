package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"leopold/internal/journal"
	"leopold/internal/text"
	"leopold/internal/view/feed"
)

// needs returns an entry for each thing that needs the person.
func (r *Report) needs() []string {
	var needs []string
	for _, q := range r.Questions() {
		if q.Answered {
			continue
		}
		reply := r.worktree.Advise(fmt.Sprintf("Reply with `leopold answer --item %d \"...\"`.", q.Number))
		needs = append(needs, fmt.Sprintf("**Item %d waits for you:** %s\n\n%s\n\n%s",
			q.Number, prose(q.Title), paragraphs(q.Text), reply))
	}

	// A stop for questions that are still open has been told by the questions themselves.
	stillAsking := r.stoppedToAsk() && r.unanswered() > 0
	if r.Condition == Stopped && !stillAsking || r.Condition == Crashed || r.Condition == Unreadable {
		needs = append(needs, r.stop())
	}
	if r.Plan.Problem != "" {
		needs = append(needs, "**The plan cannot run as it is.**\n\n"+block(r.Plan.Problem))
	}
	for _, check := range r.State.Baseline.Having(journal.StillRed, journal.Red) {
		needs = append(needs, "**A check is red:** "+code(check.Command)+"\n\n"+block(check.Output))
	}

	needs = slices.Concat(needs, r.leftByWorkers(), r.untried(), r.doubted(), r.omissions())
	if risky := r.irreversible(); len(risky) > 0 {
		needs = append(needs, "**Hard to reverse:** see decision "+strings.Join(risky, ", ")+" below.")
	}
	if r.amendments > 0 {
		amendments := text.Count(r.amendments, "charter amendment")
		needs = append(needs, "**"+amendments+"** to accept or delete, in `.leopold/CHARTER-amendments.md`.")
	}
	return needs
}

// leftByWorkers returns what finished items' workers have left for the person to do.
func (r *Report) leftByWorkers() []string {
	var entries []string
	for _, f := range r.finished {
		for _, next := range f.Next {
			entries = append(entries, fmt.Sprintf("**Item %d's worker left this for you:** %s", f.Number, prose(next)))
		}
	}
	return entries
}

// untried returns what of the mission the audit left to the person.
func (r *Report) untried() []string {
	audit := r.State.Audit
	if audit == nil {
		return nil
	}
	if audit.Missing != "" {
		return []string{"**Nobody has tried the mission's criteria.** " + prose(audit.Missing)}
	}

	var entries []string
	for _, gap := range audit.Untried {
		entries = append(entries, "**Try this yourself:** "+prose(gap.Criterion)+subEntry("Why it was not tried", gap.Evidence))
	}
	return entries
}

// doubted points to the items that were ticked over a doubt.
func (r *Report) doubted() []string {
	var entries []string
	for _, f := range r.finished {
		for _, doubt := range f.Doubts {
			entries = append(entries, fmt.Sprintf(
				"**Item %d was accepted over a doubt:** %s. The reason is with the item below.", f.Number, feed.DoubtWords(doubt.Kind)))
		}
	}
	return entries
}

// omissions returns an entry for each item that changed files that checkpoints leave out.
func (r *Report) omissions() []string {
	var entries []string
	add := func(number int, paths []string) {
		if len(paths) > 0 {
			entries = append(entries, fmt.Sprintf(
				"**Item %d changed what no checkpoint holds,** so no diff shows it and no undo takes it back: %s",
				number, codeList(paths, len(paths))))
		}
	}

	for _, f := range r.finished {
		add(f.Number, f.Omitted)
	}
	for _, id := range r.State.Unfinished() {
		add(r.State.Items[id].Number, r.State.Items[id].Omitted)
	}
	return entries
}

func (r *Report) stop() string {
	v := r.Verdict()
	entry := "**" + prose(v.title()) + ".** " + cmp.Or(paragraphs(v.Detail), v.Next)
	if v.Output != "" {
		entry += "\n\n" + block(v.Output)
	}
	return entry
}

func (r *Report) irreversible() []string {
	var numbers []string
	for _, d := range r.decisions {
		if d.Risk == Irreversible {
			numbers = append(numbers, fmt.Sprintf("D%d", d.Number))
		}
	}
	return numbers
}

package report

import (
	"cmp"
	"fmt"
	"strings"

	"leopold/internal/journal"
	"leopold/internal/text"
)

// needs returns an entry for each thing that needs the person.
func (r *Report) needs() []string {
	var needs []string
	for _, q := range r.Questions() {
		if q.Answered {
			continue
		}
		needs = append(needs, fmt.Sprintf(
			"**Item %d waits for you:** %s\n\n%s\n\nReply with `leopold answer --item %d \"...\"`.",
			q.Number, prose(q.Title), paragraphs(q.Text), q.Number))
	}

	// A stop for questions that are still open has been told by the questions themselves.
	stillAsking := r.stoppedToAsk() && r.unanswered() > 0
	if r.Condition == Stopped && !stillAsking || r.Condition == Crashed || r.Condition == Unreadable {
		needs = append(needs, r.stop())
	}
	if r.Plan.Problem != "" {
		needs = append(needs, "**The plan cannot run as it is.**\n\n"+block(r.Plan.Problem))
	}
	for _, check := range r.State.Baseline {
		if check.Outcome == journal.StillRed || check.Outcome == journal.Red {
			needs = append(needs, "**A check is red:** "+code(check.Command)+"\n\n"+block(check.Output))
		}
	}

	needs = append(needs, r.omissions()...)
	if risky := r.irreversible(); len(risky) > 0 {
		needs = append(needs, "**Hard to reverse:** see decision "+strings.Join(risky, ", ")+" below.")
	}
	if r.amendments > 0 {
		amendments := text.Count(r.amendments, "charter amendment")
		needs = append(needs, "**"+amendments+"** to accept or delete, in `.leopold/CHARTER-amendments.md`.")
	}
	return needs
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

package report

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"leopold/internal/brief"
	"leopold/internal/journal"
	"leopold/internal/plan"
	"leopold/internal/project"
	"leopold/internal/text"
	"leopold/internal/view/feed"
)

// A Report is the morning-after summary of the latest run.
type Report struct {
	Overview
	// finished is the work of this run, and what earlier runs left uncommitted.
	finished   []journal.Finished
	decisions  []Decision
	amendments int
	incidents  incidents
}

// Read gathers a project's report.
func Read(p project.Project) (*Report, error) {
	o, err := Look(p)
	if err != nil {
		return nil, err
	}
	r := &Report{Overview: o}
	ledger, err := journal.ReadLedger(p)
	if err != nil {
		return nil, err
	}
	ticked := map[plan.ID]bool{}
	for _, standing := range o.Plan.Standings {
		ticked[standing.Item.ID] = standing.Item.Done
	}
	since := o.State.StartedAt
	for _, f := range ledger {
		if f.Run == o.State.Run || f.Commit == "" && ticked[f.ID] {
			r.finished = append(r.finished, f)
			if f.Began.Before(since) {
				since = f.Began
			}
		}
	}
	var decisionsErr error
	r.decisions, decisionsErr = ReadDecisions(p, since)
	amendments, amendmentsErr := brief.ReadAmendments(p)
	r.amendments = len(amendments)
	return r, errors.Join(decisionsErr, amendmentsErr, journal.NewReader(p).Read(r.incidents.add))
}

// WriteMarkdown writes the report: first what needs the person, then what was done for them, and last what to type.
func (r *Report) WriteMarkdown(w io.Writer) error {
	p := page{bufio.NewWriter(w)}
	fmt.Fprintf(p, "# Leopold: %s\n", r.Verdict().Headline)
	p.part("%s", r.figures())
	if needs := r.needs(); len(needs) > 0 {
		p.list("## Needs you", needs, len(needs), "")
	} else if r.HasRun() {
		p.part("Nothing needs you.")
	}
	r.writeFinished(p)
	r.writeUnfinished(p)
	r.writeDecisions(p)
	p.list("## What the lock denied", r.incidents.denials.told(denial), 50, "leopold log")
	warnings := append(r.incidents.warnings.told(warning), r.incidents.flaky.told(flakyCheck)...)
	p.list("## Warnings", warnings, 50, "leopold log")
	p.list("## Next", r.next(), listed, "")
	return p.Flush()
}

func (r *Report) figures() string {
	parts := []string{"**" + r.Plan.Progress.String() + "**"}
	if r.HasRun() {
		parts = append(parts, r.Spend(), feed.Seconds(r.Elapsed(time.Now())), text.Count(r.State.Iteration, "attempt"),
			"started "+r.State.StartedAt.Local().Format("Mon 2 Jan 15:04"))
	}
	figures := strings.Join(parts, " · ")
	if r.State.Estimated {
		figures += "\n\nA subscription pays, so every dollar here is an estimate of what the API would charge."
	}
	return figures
}

func (r *Report) needs() []string {
	var needs []string
	for _, q := range r.Questions() {
		if q.Answered {
			continue
		}
		needs = append(needs, fmt.Sprintf("**Item %d waits for you:** %s\n\n%s\n\nReply with `leopold answer --item %d \"...\"`.",
			q.Number, prose(q.Title), paragraphs(q.Text), q.Number))
	}
	if r.Condition == Stopped && (!r.stoppedToAsk() || r.unanswered() == 0) || r.Condition == Crashed || r.Condition == Unreadable {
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
		needs = append(needs, "**"+text.Count(r.amendments, "charter amendment")+"** to accept or delete, in `.leopold/CHARTER-amendments.md`.")
	}
	return needs
}

func (r *Report) omissions() []string {
	var told []string
	flag := func(number int, paths []string) {
		if len(paths) > 0 {
			told = append(told, fmt.Sprintf("**Item %d changed what no checkpoint holds,** so no diff shows it and no undo takes it back: %s",
				number, codes(paths, len(paths))))
		}
	}
	for _, f := range r.finished {
		flag(f.Number, f.Omitted)
	}
	for _, id := range r.State.Unfinished() {
		flag(r.State.Items[id].Number, r.State.Items[id].Omitted)
	}
	return told
}

func (r *Report) stop() string {
	v := r.Verdict()
	told := "**" + prose(v.title()) + ".** " + cmp.Or(paragraphs(v.Detail), v.Next)
	if v.Output != "" {
		told += "\n\n" + block(v.Output)
	}
	return told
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

func (r *Report) writeDecisions(p page) {
	var entries []string
	for _, d := range r.decisions {
		entry := fmt.Sprintf("**D%d.** %s", d.Number, prose(d.Title))
		if d.Risk != Routine {
			entry += " (**" + d.Risk.String() + "**)"
		}
		entry += sub("Decision", d.Decision.Decision) + sub("Why", d.Why) + sub("To reverse", d.Reversal)
		entries = append(entries, entry)
	}
	p.list("## Decisions made for you, riskiest first", entries, len(entries), "")
}

func denial(e *repeat) string {
	told := code(cmp.Or(e.Command, e.Tool, "a tool call")) + where(e)
	if why := harm(text.Safe(e.Text)); why != "" {
		told += ": " + prose(text.Line(why, 300))
	}
	return told
}

// harm cuts a denial down to what the command would have done. The rest repeats the command and advises the worker.
func harm(reason string) string {
	_, why, worded := strings.Cut(reason, "`: ")
	if !worded || !strings.HasPrefix(reason, "Leopold refused `") {
		return reason
	}
	why, _, _ = strings.Cut(why, ". ")
	return strings.TrimSuffix(why, ".") + "."
}

func warning(e *repeat) string { return prose(e.Text) + where(e) }

func flakyCheck(e *repeat) string {
	return "Flaky check: " + code(e.Command) + " failed, then passed on the same files" + where(e)
}

func where(e *repeat) string {
	switch {
	case e.times > 1 && e.Index > 0:
		return fmt.Sprintf(" (%d times, first in item %d)", e.times, e.Index)
	case e.times > 1:
		return fmt.Sprintf(" (%d times)", e.times)
	case e.Index > 0:
		return fmt.Sprintf(" (item %d)", e.Index)
	default:
		return ""
	}
}

func (r *Report) next() []string {
	var next []string
	if r.Condition != Complete || r.Plan.Progress.Open > 0 {
		next = append(next, r.Verdict().Next)
	}
	for _, f := range r.finished {
		if f.Commit == "" && f.FileCount > 0 {
			next = append(next, fmt.Sprintf("Read an item's change with `leopold diff %d`, and what its worker did with `leopold log %[1]d`.", f.Number))
			if !r.Live() {
				next = append(next, "Keep the work with `leopold commit`, which makes one commit for each item.",
					"Take back an item, and those finished after it, with `leopold undo N`.")
			}
			break
		}
	}
	if len(next) == 0 {
		next = append(next, "Add items to `.leopold/PLAN.md`, then start again with `leopold run`.")
	}
	return next
}

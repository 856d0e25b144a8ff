package report

import (
	"fmt"
	"slices"
	"strings"

	"leopold/internal/journal"
	"leopold/internal/plan"
	"leopold/internal/text"
	"leopold/internal/view/feed"
)

func (r *Report) writeFinished(p page) {
	if len(r.finished) > 0 {
		p.part("## Finished")
	}

	numbers := map[plan.ID]int{}
	for _, standing := range r.Plan.Standings {
		if standing.Item.Done {
			numbers[standing.Item.ID] = standing.Item.Number
		}
	}

	for _, f := range r.finished {
		account := r.Account(f)
		writeSummary(p, f, account)
		facts := append(filesAndChecks(f, account), "Cost: "+prose(account.Cost))
		if account.By != "" {
			facts = append(facts, "By: "+prose(account.By))
		}
		facts = slices.Concat(facts, describeDoubts(account), describeIgnored(account.Ignored, account.Omitted))
		for _, note := range account.Notes {
			facts = append(facts, describeNote(note)+r.reviseEntry(numbers[f.ID], note))
		}
		p.list("", facts, len(facts), "")
	}
}

func writeSummary(p page, f journal.Finished, account Account) {
	p.part("### %d. %s", f.Number, prose(f.Title))
	if account.Summary != "" {
		p.part("%s", prose(account.Summary))
	}
}

func filesAndChecks(f journal.Finished, account Account) []string {
	files := "none changed"
	if len(f.Files) > 0 {
		files = codeList(f.Files, f.FileCount)
	}
	return []string{"Files: " + files, "Checks: " + describeChecks(account.Checks)}
}

func describeDoubts(account Account) (facts []string) {
	for _, doubt := range account.Doubts {
		facts = append(facts, "**Doubt:** "+prose(doubt.Words)+
			subEntry("Measured", text.Line(doubt.Evidence, 600))+subEntry("Why the conductor accepted it", doubt.Why))
	}
	return facts
}

func describeNote(note journal.Finding) string {
	if note.File == "" {
		return "Review note: " + prose(note.Issue)
	}
	return "Review note on " + code(note.File) + ": " + prose(note.Issue)
}

// reviseEntry has the command that gets a note acted on, if its item is still in the plan and so has a number.
func (r *Report) reviseEntry(number int, note journal.Finding) string {
	if number == 0 {
		return ""
	}

	// The words never begin with a dash, which would make them a flag.
	feedback := "From the review: " + note.Issue
	if note.File != "" {
		feedback = "In " + note.File + ": " + note.Issue
	}
	revise := strings.Trim(r.worktree.Advise("`leopold revise`"), "`")
	command := fmt.Sprintf("%s %d %s", revise, number, text.ShellWord(text.Line(text.Safe(feedback), 2000)))
	return "\n- To have it fixed: " + span(command)
}

// describeIgnored names the person's ignored files that an item has changed, which no diff shows.
// Among them may be others that it changed where no checkpoint reaches.
func describeIgnored(ignored journal.IgnoredChanges, omitted []string) (facts []string) {
	files := "Ignored files"
	if len(omitted) > 0 {
		files = "Ignored, huge or nested files"
	}
	add := func(label string, files []string) {
		if len(files) > 0 {
			facts = append(facts, label+": "+codeList(files, len(files)))
		}
	}

	add(files+" changed", ignored.Changed)
	add(files+" **deleted**", ignored.Deleted)
	add("Of those, `leopold undo` **cannot** bring back", ignored.NoCopy)
	return facts
}

func describeChecks(checks []Check) string {
	if len(checks) == 0 {
		return "none ran"
	}

	described := make([]string, len(checks))
	for i, check := range checks {
		outcome := check.Outcome
		if check.Tone != feed.Good {
			outcome = "**" + outcome + "**"
		}
		described[i] = strings.TrimSpace(code(check.Command) + " " + outcome + " " + check.Remark)
	}
	return strings.Join(described, "; ")
}

func (r *Report) writeUnfinished(p page) {
	var begun, open, bypassed, settled, left []string
	planned := map[plan.ID]bool{}
	for _, item := range r.Items[:len(r.Plan.Standings)] {
		planned[item.ID] = true
		// A large plan has many items that are never named, so the name is made only when it is needed.
		name := func() string { return fmt.Sprintf("Item %d: %s", item.Number, prose(item.Title)) }

		switch progress := r.State.Items[item.ID]; {
		case item.State == plan.Done:
		case item.State == plan.Bypassed:
			bypassed = append(bypassed, name())
		case item.State == plan.Settled:
			settled = append(settled, name()+subEntry("How it failed", text.Line(text.Safe(r.incidents.failures[item.ID]), 600)))
		case progress != nil:
			begun = append(begun, name()+r.attempts(progress))
		case len(open) < maxListed:
			open = append(open, name()+subEntry("Lacks the signals", describeSignals(item.Lacks)))
		default:
			open = append(open, "") // Only counted.
		}
	}

	for _, e := range r.incidents.left.first {
		if !planned[e.ID] { // It may have been put back.
			left = append(left, prose(e.Item))
		}
	}

	if len(begun)+len(open)+len(bypassed)+len(settled)+len(left) > 0 {
		p.part("## Not finished")
	}
	p.list("### Begun", begun, len(begun), "")
	p.list("### Open", open, maxListed, "leopold graph")
	p.list("### Bypassed by a route", bypassed, len(bypassed), "")
	p.list("### Failed, and settled by a route", settled, len(settled), "")
	p.list("### Left the plan", left, len(left), "")
}

func describeSignals(signals []Signal) string {
	names := make([]string, len(signals))
	for i, signal := range signals {
		names[i] = signal.Name
	}
	return strings.Join(names, ", ")
}

// attempts describes the work so far on an item that is not finished.
func (r *Report) attempts(progress *journal.Progress) string {
	var b strings.Builder
	fmt.Fprintf(&b, " (%s, %s)", text.Count(progress.Attempts, "attempt"), progress.Cost())
	last := progress.LastFailure.Why
	if n := len(progress.Tried); last == "" && n > 0 {
		last = text.Line(text.Safe(progress.Tried[n-1]), 600)
	}
	b.WriteString(subEntry("The last attempt", last))
	b.WriteString(subEntry("Likeliest cause", progress.Lead))
	for _, fact := range describeIgnored(progress.Ignored, progress.Omitted) {
		b.WriteString("\n- " + fact)
	}

	if progress.Parked && progress.LastFailure.Output != "" && r.Condition == Stopped && !r.stoppedToAsk() {
		return b.String() // The stop shows that output.
	}
	for _, check := range progress.Checks.Having(journal.Red) {
		output := strings.ReplaceAll(block(check.Output), "\n", "\n  ")
		fmt.Fprintf(&b, "\n- %s is red:\n\n  %s", code(check.Command), output)
	}
	return b.String()
}

package report

import (
	"bufio"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"leopold/internal/journal"
	"leopold/internal/project"
	"leopold/internal/text"
	"leopold/internal/view/feed"
)

// A Report is the morning-after summary of the latest run.
type Report struct {
	*Mission
	incidents incidents
}

// Read gathers a project's report.
func Read(p project.Project) (*Report, error) {
	m, err := ReadMission(p)
	if err != nil {
		return nil, err
	}

	r := &Report{Mission: m}
	return r, journal.NewReader(p).Read(r.incidents.add)
}

// WriteMarkdown writes the report: first what needs the person, then what was done for them, and last what to type.
func (r *Report) WriteMarkdown(w io.Writer) error {
	p := page{bufio.NewWriter(w)}
	fmt.Fprintf(p, "# Leopold: %s\n", r.Verdict().Headline)
	p.part("%s", r.figures())

	if needs := describeNeeds(r.Needs()); len(needs) > 0 {
		p.list("## Needs you", needs, len(needs), "")
	} else if r.HasRun() {
		p.part("Nothing needs you.")
	}

	if met := r.metAudit(); met != "" {
		p.part("## Audit")
		p.part("%s", met)
	}
	r.writeFinished(p)
	r.writeUnfinished(p)
	r.writeDecisions(p)
	r.writeIncidents(p)
	p.list("## Next", r.next(), maxListed, "")
	return p.Flush()
}

// metAudit says that the mission was tried and met, if it was. What was not is among the needs.
func (r *Report) metAudit() string {
	audit := r.State.Audit
	switch {
	case audit == nil || audit.Missing != "" || len(audit.Unmet) > 0 || r.Condition != Complete:
		return ""
	case len(audit.Untried) > 0:
		return "An auditor tried the mission's other criteria, and found each one met."
	default:
		return "An auditor tried the mission's criteria, and found each one met."
	}
}

func (r *Report) figures() string {
	parts := []string{"**" + r.Plan.Progress.String() + "**"}
	if r.HasRun() {
		parts = append(parts,
			r.Spend(),
			feed.Seconds(r.Elapsed(time.Now())),
			text.Count(r.State.Iteration, "attempt"),
			"started "+feed.Date(r.State.StartedAt))
	}

	figures := strings.Join(parts, " · ")
	if agents := r.State.DescribeAgents(); agents != "" {
		figures += "\n\nAgents: " + prose(agents) + "."
	}
	if r.State.ExtraUsage && r.State.SpentUSD > 0 {
		figures += "\n\nYour subscription billed some calls as extra usage, and those dollars are real. " +
			"It covered the others, which are counted at what the API would charge."
	}
	if r.State.Estimated {
		figures += "\n\nA subscription pays, so every dollar here is an estimate of what the API would charge."
	}
	return figures
}

// next returns what the person can type now.
func (r *Report) next() []string {
	var next []string
	if r.Condition != Complete || r.Plan.Progress.Open > 0 {
		next = append(next, r.Verdict().Next)
	}

	if i := slices.IndexFunc(r.finished, awaitsCommit); i >= 0 {
		next = append(next, fmt.Sprintf(
			"Read an item's change with `leopold diff %d`, and what its worker did with `leopold log %[1]d`.",
			r.finished[i].Number))
		if !r.Live() {
			next = append(next, "Have an item reworked with `leopold revise N \"what to change\"`.",
				"Take one back with `leopold undo --only N`, or all from N on with `leopold undo N`.",
				"Keep the work with `leopold commit`, which makes one commit for each item, "+
					"or with `leopold pr`, which also opens a pull request.")
		}
	}

	if len(next) == 0 {
		next = append(next, "Add items to `.leopold/PLAN.md`, then start again with `leopold run`.")
	}
	for i, advice := range next {
		next[i] = r.worktree.Advise(advice)
	}
	return next
}

package report

import "leopold/internal/view/feed"

// A WorkflowStatus is the status while a session runs the compiled workflow, of which no state keeps a record.
type WorkflowStatus struct {
	*Status
	Workflow bool `json:"workflow"`
}

// DuringWorkflow returns the status that holds while a workflow runs. Nothing of the last run is in it.
func (s *Status) DuringWorkflow() WorkflowStatus {
	return WorkflowStatus{Workflow: true, Status: &Status{
		Active:     true,
		Condition:  Running,
		Progress:   s.Progress,
		InProgress: []InProgress{},
		Questions:  []Question{},
		Needs:      []Need{},
		Next:       WorkflowVerdict().Next,
	}}
}

// WorkflowVerdict is the verdict while a workflow runs.
func WorkflowVerdict() Verdict {
	return newVerdict(feed.Choice, "Running as a workflow in a Claude Code session",
		"A workflow ticks no box, and Leopold sees neither its progress nor its cost.",
		"Follow it with /workflows in that session; end it with `leopold stop`.")
}

// Text lays the status out for a terminal.
func (s WorkflowStatus) Text(p feed.Printer) string {
	v := WorkflowVerdict()
	return p.Block(v.Tone, v.Tone.Mark()+" "+v.Headline, 0) + p.Block(feed.Neutral, v.Detail, 2) +
		"\n" + p.Block(feed.Neutral, v.Next, 0)
}

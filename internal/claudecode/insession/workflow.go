package insession

import (
	"errors"
	"slices"

	"leopold/internal/journal"
	"leopold/internal/journal/event"
	"leopold/internal/lock/gitlock"
	"leopold/internal/project"
)

// WorkflowRuns reports whether a session is running the project's compiled workflow, which no state records.
func WorkflowRuns(p project.Project) bool {
	live, _ := claims() // One that cannot be read names no project.
	return slices.ContainsFunc(live, func(c *claim) bool { return c.Run == "" && c.Project.Root == p.Root })
}

// CheckNoWorkflow returns an error if WorkflowRuns.
func CheckNoWorkflow(p project.Project) error {
	if WorkflowRuns(p) {
		return errors.New("a Claude Code session is running this plan as a workflow; " +
			"let it finish, or end it with `leopold stop`")
	}
	return nil
}

// endWorkflow lifts the lock once the session comes to rest with no workflow running.
// No tool call can do that, so no agent can.
func (c *claim) endWorkflow(input hookInput) (Reply, error) {
	for _, task := range input.Background {
		if task.Type == "workflow" {
			return Reply{}, nil
		}
	}
	return notice("No workflow is running, so the git lock is lifted."), c.liftWorkflowLock()
}

// liftWorkflowLock also journals what scripts were refused, which the next run would take for its own.
func (c *claim) liftWorkflowLock() error {
	for _, denial := range gitlock.Denials(c.Project) {
		_ = journal.Record(c.Project, event.GuardBlock("", "script", denial.Command, denial.Denial)) // It stood anyway.
	}
	return c.release()
}

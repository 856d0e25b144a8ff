package launch

import (
	"context"
	"errors"
	"os"
	"strings"

	"leopold/internal/brief"
	"leopold/internal/claudecode/extension"
	"leopold/internal/conduct"
	"leopold/internal/disk"
	"leopold/internal/journal"
	"leopold/internal/lock/guard"
	"leopold/internal/proc"
	"leopold/internal/project"
)

// Drive conducts the plan in this process, with fresh workers.
func (l *Launch) Drive(ctx context.Context, show func(journal.Event)) (conduct.Result, error) {
	// A session that sits idle would hold its run for ever, so the kill switch may end that from here.
	if l.State.Live() && !journal.StopRequested(l.Project) {
		return conduct.Result{Refused: journal.ErrLive}, nil
	}
	first := l.State == nil
	run, err := l.Begin(context.WithoutCancel(ctx), journal.Owner{Engine: journal.Driver, Identity: proc.Self()}, show)
	if err != nil {
		return conduct.Result{}, err
	}
	self, err := os.Executable()
	if err != nil {
		return conduct.Result{}, err
	}
	disarm, err := proc.OnDeath(self, "sweep", string(run.State.Mark))
	if err != nil {
		return conduct.Result{}, err
	}
	defer disarm()
	defer proc.KeepAwake()()
	result := l.conduct(ctx, run, show)
	if result.Refused != nil && first {
		return result, disk.Remove(l.Project.Path(project.State))
	}
	return result, nil
}

// Abort removes the tokens of a run that is about to exit without stopping.
func (l *Launch) Abort() {
	_, _ = guard.RemoveTokens(l.Project, nil) // There is nobody left to tell.
}

func (l *Launch) conduct(ctx context.Context, run *conduct.Run, show func(journal.Event)) conduct.Result {
	result := run.Conduct(ctx)
	if result.Reason == journal.PlanComplete && run.State.Iteration > 0 {
		result.Unsaved = errors.Join(result.Unsaved, l.journal.ForgetVerbatim())
		if err := extension.Remember(ctx, l.Project.Root, l.memoir(run.State, result)); err != nil {
			show(journal.Event{Name: journal.Warning, Text: err.Error()})
		}
	}
	return result
}

// memoir is what a long-term memory is told of a complete run.
func (l *Launch) memoir(s *journal.State, result conduct.Result) string {
	lines := []string{"A Leopold run that began on " + s.StartedAt.Format("2006-01-02") + ". " + result.Reason.Headline() + "."}
	// Decisions come first, as a long memory is recalled from its start. One with less in it is still worth having.
	decisions, _ := brief.ReadDecisions(l.Project)
	for _, d := range decisions {
		if !d.At.Before(s.StartedAt) {
			lines = append(lines, "- Decided: "+d.Title+". "+d.Decision+" Why: "+d.Why)
		}
	}
	finished, _ := journal.ReadLedger(l.Project)
	for _, entry := range finished {
		if entry.Run == s.Run {
			lines = append(lines, "- Done: "+entry.Title+". "+entry.Summary)
		}
	}
	return strings.Join(lines, "\n")
}

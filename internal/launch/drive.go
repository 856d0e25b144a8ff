package launch

import (
	"context"
	"errors"
	"fmt"
	"os"

	"leopold/internal/claudecode/extension"
	"leopold/internal/conduct"
	"leopold/internal/disk"
	"leopold/internal/journal"
	"leopold/internal/journal/event"
	"leopold/internal/journal/inbox"
	"leopold/internal/lock/gitlock"
	"leopold/internal/lock/guard"
	"leopold/internal/proc"
	"leopold/internal/project"
)

// Drive conducts the plan in this process, with fresh workers.
func (l *Launch) Drive(ctx context.Context, show func(journal.Event)) (conduct.Result, error) {
	// A session that sits idle would hold its run for ever, so the kill switch may end that from here.
	if l.State.Live() && !inbox.StopRequested(l.Project) {
		return conduct.Result{Refused: journal.ErrLive}, nil
	}

	if err := l.readySandbox(context.WithoutCancel(ctx)); err != nil {
		return conduct.Result{Refused: err}, nil
	}

	first := l.State == nil
	owner := journal.Owner{Engine: journal.Driver, Identity: proc.Self()}
	run, err := l.Begin(context.WithoutCancel(ctx), owner, show)
	if errors.Is(err, gitlock.ErrUnseen) {
		return conduct.Result{Refused: err}, nil
	}
	if err != nil {
		return conduct.Result{}, err
	}

	defer proc.KeepAwake()()

	result, err := l.conduct(ctx, run, show)
	if err != nil {
		return result, err
	}
	if result.Refused != nil && l.Detached {
		l.notifyOfRefusal(ctx, result.Refused, show)
	}
	if result.Refused != nil && first {
		return result, disk.Remove(l.Project.Path(project.State))
	}
	return result, nil
}

// notifyOfRefusal tells a person who has left, after the run had begun, that nothing will be done.
func (l *Launch) notifyOfRefusal(ctx context.Context, refusal error, show func(journal.Event)) {
	notice := journal.Notice{Title: "The run could not start", Body: refusal.Error(), Reason: journal.Error}
	if err := l.notifier()(context.WithoutCancel(ctx), notice); err != nil {
		show(event.Warningf("A notification was not delivered: %v", err))
	}
}

// Abort removes the tokens of a run that is about to exit without stopping.
func (l *Launch) Abort() {
	_, _ = guard.RemoveTokens(l.Project, nil) // There is nobody left to tell.
}

func (l *Launch) conduct(ctx context.Context, run *conduct.Run, show func(journal.Event)) (conduct.Result, error) {
	release, err := supervise(run.State().Mark)
	if err != nil {
		return conduct.Result{}, fmt.Errorf("start the watcher that tidies up after a crash: %w", err)
	}
	result := run.Conduct(ctx)
	release()

	if result.Reason == journal.PlanComplete && run.State().Iteration > 0 && !l.Scratch {
		if err := extension.Remember(ctx, l.Project.Root, memoir(l.Project, run.State())); err != nil {
			show(event.Warning(err.Error()))
		}
	}
	return result, nil
}

// supervise sees to it that the run's processes end with it, however it ends.
func supervise(mark proc.Mark) (release func(), err error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	return proc.Supervise(mark, self, "sweep", string(mark))
}

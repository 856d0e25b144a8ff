package launch

import (
	"context"
	"errors"

	"leopold/internal/conduct"
	"leopold/internal/conduct/crew"
	"leopold/internal/conduct/panel"
	"leopold/internal/journal"
	"leopold/internal/learn"
	"leopold/internal/lock"
	"leopold/internal/proc"
	"leopold/internal/project"
)

// Deliver acts on the inbox of a run that is stopped. It reports whether the run is live instead,
// and so will do that itself. If the brief does not read, the notes stay for the next run.
func Deliver(p project.Project) (live bool, err error) {
	if state, _ := journal.ReadState(p); state.Live() {
		return true, nil
	}
	l, err := Read(p, Options{})
	if err != nil || l.continued() == nil {
		return false, nil
	}

	err = l.takeRunLock()
	if errors.Is(err, journal.ErrLive) {
		return true, nil
	}
	if err != nil {
		return false, err
	}
	defer l.Close()

	records, err := l.records(showNothing)
	if err != nil {
		return false, err
	}
	return false, conduct.TakeNotes(records, l.Brief.Settings)
}

func showNothing(journal.Event) {}

// Solo returns the means to ask roles outside any run, under the lock. The launch is open.
func (l *Launch) Solo(ctx context.Context) (*panel.Solo, error) {
	installed, err := l.installLock(ctx)
	if err != nil {
		return nil, err
	}

	sessions := crew.Config{Brief: l.Brief, Cast: l.cast, Lock: installed, Redact: l.secrets.Redact, Mark: proc.NewMark()}
	return panel.NewSolo(sessions, lock.Site{Dir: l.Project.Root, Top: l.Project.Top}), nil
}

// Learn mines the project for amendments to its charter, outside any run. It returns what that cost.
func (l *Launch) Learn(ctx context.Context, show func(journal.Event)) (journal.Spending, error) {
	solo, err := l.Solo(ctx)
	if err != nil {
		return journal.Spending{}, err
	}

	ctx, halt := context.WithCancelCause(ctx)
	defer halt(nil)
	events := l.store(show)
	record := func(e journal.Event) {
		if l.State != nil {
			e.Run = l.State.Run
		}
		if err := events.Record(e); err != nil {
			halt(err)
		}
	}

	err = solo.Do(ctx, record, func(ctx context.Context, p *panel.Panel) error {
		return learn.Round(ctx, p, l.library(), record)
	})
	return solo.Spending(), err
}

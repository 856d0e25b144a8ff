package launch

import (
	"context"
	"errors"

	"leopold/internal/conduct"
	"leopold/internal/journal"
	"leopold/internal/proc"
	"leopold/internal/project"
	"leopold/internal/workspace"
)

// Deliver acts on the inbox of a run that is stopped, and reports whether it is live instead, and so will do that itself.
// If the brief does not read, the notes stay for the next run.
func Deliver(ctx context.Context, p project.Project) (live bool, err error) {
	if state, _ := journal.ReadState(p); state.Live() {
		return true, nil
	}
	l, err := Read(p, Options{})
	if err != nil || !conduct.Continues(l.State, false) {
		return false, nil
	}
	if l.repo, err = workspace.Open(ctx, p); err != nil {
		return false, err
	}
	if err := l.lock(); errors.Is(err, journal.ErrLive) {
		return true, nil
	} else if err != nil {
		return false, err
	}
	defer l.Close()
	config, err := l.config(ctx, func(journal.Event) {})
	if err != nil {
		return false, err
	}
	return false, conduct.New(config).TakeNotes()
}

// Learn mines the project for amendments to its charter, outside any run. It returns what that cost.
func (l *Launch) Learn(ctx context.Context, show func(journal.Event)) (usd float64, err error) {
	config, err := l.config(ctx, show)
	if err != nil {
		return 0, err
	}
	state := &journal.State{Mark: proc.NewMark()}
	if l.State != nil {
		state.Run = l.State.Run
	}
	state.BudgetUSD = l.Brief.Settings.BudgetUSD
	config.State, config.Store = state, stateless{config.Store}
	err = conduct.New(config).Learn(ctx)
	return state.SpentUSD, err
}

// stateless leaves the last run's state as it is.
type stateless struct{ conduct.Store }

func (stateless) Save(*journal.State) error { return nil }

package launch

import (
	"context"
	"errors"

	"leopold/internal/agent"
	"leopold/internal/conduct"
	"leopold/internal/journal"
	"leopold/internal/project"
)

// Rejoin takes up an active run from a new process, on the terms that it began with. The caller closes it.
func Rejoin(ctx context.Context, terms Terms) (*Launch, error) {
	l := &Launch{Terms: terms}
	if err := l.Open(ctx); err != nil {
		return nil, err
	}
	if err := errors.Join(l.journal.Protect(false), l.readState()); err != nil {
		return nil, errors.Join(err, l.Close())
	}
	return l, nil
}

// Host conducts the plan with a worker that lives in another process, until that worker must be told something.
func (l *Launch) Host(ctx context.Context, worker agent.Agent) (conduct.Result, error) {
	config, err := l.config(ctx, func(journal.Event) {})
	if err != nil {
		return conduct.Result{}, err
	}
	config.Workers, config.Hosted = worker, true
	result := l.conduct(ctx, conduct.New(config), func(journal.Event) {})
	if result.Yielded {
		return result, l.journal.Keep(project.State)
	}
	return result, nil
}

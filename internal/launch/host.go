package launch

import (
	"context"
	"errors"

	"leopold/internal/agent"
	"leopold/internal/conduct"
	"leopold/internal/conduct/crew"
	"leopold/internal/plan"
	"leopold/internal/project"
	"leopold/internal/role"
)

// Rejoin takes up an active run from a new process, on the terms that it began with. The caller closes it.
func Rejoin(ctx context.Context, terms Terms) (*Launch, error) {
	// The run has its own copy of the plan, and follows the file from that.
	l := &Launch{Terms: terms, plan: plan.Parse(project.Plan.Name(), nil)}
	if err := l.Open(ctx); err != nil {
		return nil, err
	}

	err := l.journal.ResumeProtecting()
	if err == nil {
		err = l.takeState(l.journal.ReadState())
	}
	if err != nil {
		return nil, errors.Join(err, l.Close())
	}
	return l, nil
}

// Host conducts the plan with a worker that lives in another process, until that worker must be told something.
func (l *Launch) Host(ctx context.Context, worker agent.Agent) (conduct.Result, error) {
	config, err := l.config(ctx, showNothing)
	if err != nil {
		return conduct.Result{}, err
	}

	config.Hosted = true
	config.Cast = func(name role.Name) []crew.Player {
		if name == role.Worker {
			return []crew.Player{{Profile: l.Agent().Profile, Agent: worker}}
		}
		return l.cast(name)
	}
	return l.conduct(ctx, conduct.New(config), showNothing)
}

package launch

import (
	"context"
	"errors"
	"fmt"

	"leopold/internal/agent/adapters"
	"leopold/internal/conduct"
	"leopold/internal/evidence"
	"leopold/internal/journal"
	"leopold/internal/journal/inbox"
	"leopold/internal/journal/roster"
	"leopold/internal/workspace"
)

// Open makes sure of git and the agents, and takes the run lock. The caller closes l if Open succeeds.
func (l *Launch) Open(ctx context.Context) (err error) {
	if l.State.Live() && !l.mayTakeOver() {
		return journal.ErrLive
	}

	if l.repo, err = workspace.Open(ctx, l.Project, adapters.Profiles()...); err != nil {
		return err
	}
	if l.secrets, err = evidence.LoadSecrets(ctx, l.repo); err != nil {
		return fmt.Errorf("read the secrets that must stay out of the work: %w", err)
	}
	if err := l.findAgents(ctx); err != nil {
		return err
	}
	return l.takeRunLock()
}

// mayTakeOver reports whether a live run may be opened. One in a session holds the run lock only during its Stop hook,
// and must then find it free, unless that session is the caller or the person has told the run to stop.
func (l *Launch) mayTakeOver() bool {
	owner := l.State.Owner
	return owner.Engine == journal.Skill && (owner.Identity == l.Session || inbox.StopRequested(l.Project))
}

// takeRunLock also reads the state again, now that nobody else can change it.
func (l *Launch) takeRunLock() (err error) {
	if l.journal, err = journal.Open(l.Project); err != nil {
		return err
	}
	if err := l.takeState(l.journal.ReadState()); err != nil {
		return errors.Join(err, l.Close())
	}
	return nil
}

// Close gives up the run lock.
func (l *Launch) Close() error {
	if l.custody != nil {
		l.custody.Close()
	}
	return l.journal.Close()
}

// Begin claims the run for its owner, and returns it ready to conduct. Each event that it journals goes to show.
func (l *Launch) Begin(ctx context.Context, owner journal.Owner, show func(journal.Event)) (*conduct.Run, error) {
	cleared, err := l.clearLeftovers(ctx)
	if err != nil {
		return nil, fmt.Errorf("clear away what the last run left: %w", err)
	}
	if err := l.recoverBrief(show); err != nil {
		return nil, err
	}
	if l.Refs, err = l.repo.Refs(ctx); err != nil {
		return nil, err
	}
	config, err := l.config(ctx, show)
	if err != nil {
		return nil, err
	}
	config.TryOthers = owner.Engine == journal.Driver
	if err := l.journal.Protect(); err != nil {
		return nil, err
	}

	if l.Scratch {
		config.Notify = func(context.Context, journal.Notice) error { return nil }
	} else if err := roster.Add(l.Project); err != nil {
		cleared = append(cleared, "`leopold runs` will not list this run: "+err.Error())
	}

	run := conduct.New(config)
	err = run.Begin(conduct.Launch{
		Owner:         owner,
		Fresh:         l.Fresh,
		Agents:        l.agents(),
		Subscriptions: l.subscriptions(),
		Budgets:       l.budgets,
		Terms:         append(l.describePayers(), l.Describe()...),
		Warnings:      append(l.Warnings(), cleared...),
	})
	l.State = run.State()
	return run, err
}

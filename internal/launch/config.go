package launch

import (
	"context"
	"fmt"
	"slices"

	"leopold/internal/agent/adapters"
	"leopold/internal/brief"
	"leopold/internal/claudecode/extension"
	"leopold/internal/conduct"
	"leopold/internal/journal"
	"leopold/internal/learn"
	"leopold/internal/lock"
)

// config returns all that a run needs. Each event that it journals goes to show.
func (l *Launch) config(ctx context.Context, show func(journal.Event)) (conduct.Config, error) {
	messenger := l.newMessenger(show)
	records, err := l.records(messenger.observe)
	if err != nil {
		return conduct.Config{}, err
	}
	installed, err := l.installLock(ctx)
	if err != nil {
		return conduct.Config{}, err
	}

	checks := slices.Concat(l.Brief.Checks, l.Brief.FinalChecks)

	return conduct.Config{
		StartEarly: len(l.Tokens) == 0 && len(l.Brief.Allowed) == 0,
		Inspector:  inspector{Secrets: l.secrets, project: l.Project, repo: l.repo, checks: checks},
		Records:    records,
		Brief:      l.Brief,
		Worktree:   l.Project.Worktree.Name,
		Wait:       l.Wait,
		Attended:   l.Attended,
		Cast:       l.cast,
		Repo:       l.repository(),
		Lock:       installed,
		Keeper:     l.keeper(show),
		Library:    l.library(),
		Notify:     messenger.send,
	}, nil
}

// records reads what earlier launches have written down.
func (l *Launch) records(show func(journal.Event)) (conduct.Records, error) {
	finished, err := journal.ReadLedger(l.Project)
	if err != nil {
		return conduct.Records{}, fmt.Errorf("read the ledger: %w", err)
	}
	finished = slices.DeleteFunc(finished, func(f journal.Finished) bool { return f.Archived })
	decisions, err := brief.ReadDecisions(l.Project)
	if err != nil {
		return conduct.Records{}, err
	}

	inForce := l.continued().InForce(l.plan, journal.KeptPlan(l.Project), finished)
	if err := inForce.Err(); err != nil {
		return conduct.Records{}, fmt.Errorf("the plan that the run was following is gone: %w", err)
	}
	return conduct.Records{State: l.State, Plan: inForce, Finished: finished, Decisions: decisions, Store: l.store(show)}, nil
}

func (l *Launch) installLock(ctx context.Context) (*lock.Lock, error) {
	return lock.Install(ctx, lock.Config{
		Project:    l.Project,
		Tokens:     l.Tokens,
		LanesDir:   l.repo.LanesDir(),
		Sandbox:    l.sandboxed,
		Writable:   l.writable,
		Agents:     adapters.Profiles(),
		Secrets:    l.secrets,
		Allowed:    l.Brief.Allowed,
		SessionEnv: extension.WorkerEnv(),
		SiteEnv:    func(top string, env []string) []string { return l.repo.At(top).Env(env) },
	})
}

// library leaves out what the person typed to an agent that has no role, since it would go to another maker's model.
func (l *Launch) library() learn.Library {
	return learn.ProjectLibrary{Project: l.Project, Repo: l.repo, Agents: l.adapters()}
}

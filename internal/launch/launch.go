// Package launch assembles a run from the real things: the brief, git, the lock, the journal and an agent.
// It finds all that is wrong before anything is changed or spent.
package launch

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"leopold/internal/agent"
	"leopold/internal/agent/adapters"
	"leopold/internal/brief"
	"leopold/internal/conduct"
	"leopold/internal/journal"
	"leopold/internal/lock/guard"
	"leopold/internal/lock/sandbox"
	"leopold/internal/notify"
	"leopold/internal/plan"
	"leopold/internal/project"
	"leopold/internal/workspace"
)

// Options are the person's choices for one launch.
type Options struct {
	Settings               *brief.Overrides
	Wait, Fresh, UseAPIKey bool
	// Attended says that a question can be put on the terminal.
	Attended bool
}

// Terms are what a run goes by from start to end, whatever happens to the files that they came from.
type Terms struct {
	Project project.Project `json:"project"`
	Brief   *brief.Brief    `json:"brief"`
	Tokens  guard.Tokens    `json:"tokens"`
	// Refs are where git stood when it was last looked at.
	Refs workspace.Refs `json:"refs"`
}

// A Launch is a run that has passed every check that can be made without changing anything.
type Launch struct {
	Terms
	Options
	// State is the project's last state, or nil.
	State *journal.State

	plan        *plan.Plan
	unreadable  bool
	budgetFlags map[string]string
	repo        *workspace.Repo
	client      *agent.Client
	journal     *journal.Journal
}

// Read reads the brief, the plan and the state. It writes nothing and starts no process.
func Read(p project.Project, options Options) (*Launch, error) {
	l := &Launch{Terms: Terms{Project: p}, Options: options}
	var briefErr, planErr error
	l.Brief, briefErr = brief.Load(p, options.Settings, os.Getenv)
	stateErr := l.readState()
	l.plan, planErr = l.readPlan()
	if err := errors.Join(briefErr, planErr, stateErr); err != nil {
		return nil, err
	}
	l.Tokens, l.budgetFlags = l.grantedTokens(), l.Settings.Budgets(&l.Brief.Settings, l.standingBudgets())
	return l, l.checkCommands()
}

// ReadPlan reads the plan, whatever is wrong with it, as a launch would after the run in last, which may be nil.
func ReadPlan(p project.Project, last *journal.State, fresh bool) (*plan.Plan, error) {
	read, err := brief.ReadPlan(p)
	if err != nil || !conduct.Continues(last, fresh) {
		return read, err
	}
	// Edits that the run has followed may have left numbers that no longer read right by themselves.
	return plan.Resume(read.Name, read.Source(), last.Bindings), nil
}

func (l *Launch) readPlan() (*plan.Plan, error) {
	p, err := ReadPlan(l.Project, l.State, l.Fresh)
	if err != nil {
		return nil, err
	}
	return p, errors.Join(p.Err(), brief.CheckFilledIn(p))
}

func (l *Launch) readState() (err error) {
	l.State, err = journal.ReadState(l.Project)
	if l.unreadable = errors.Is(err, journal.ErrUnreadable); l.unreadable {
		return nil
	}
	return err
}

// checkCommands refuses a check or a setup that the lock would deny, since it could never pass.
func (l *Launch) checkCommands() error {
	g := guard.New(l.Site(time.Now()))
	commands := l.Brief.Checks
	if s := l.Brief.Settings; s.Parallel > 1 {
		commands = append(slices.Clone(commands), s.Setup)
	}
	for _, command := range commands {
		if err := g.Command(l.Project.Root, command); err != nil {
			return fmt.Errorf("%s: checks and setup run under the lock, which denies `%s`: %w\nChange the command; `leopold guard check -- COMMAND` tries one",
				project.Guardrails.Name(), command, err)
		}
	}
	return nil
}

// Open makes sure of git and the agent, and takes the run lock. The caller closes l if Open succeeds.
func (l *Launch) Open(ctx context.Context) (err error) {
	if l.State.Live() && l.State.Owner.Engine == journal.Driver {
		return journal.ErrLive
	}
	if l.repo, err = workspace.Open(ctx, l.Project, adapters.Profiles()...); err != nil {
		return err
	}
	if l.client, err = adapters.Default().Find(ctx, agent.FindOptions{UseAPIKey: l.UseAPIKey}); err != nil {
		return err
	}
	if l.Brief.Settings.Sandbox {
		if err := sandbox.Check(ctx, l.client.Sandbox); err != nil {
			return err
		}
	}
	return l.lock()
}

// lock takes the run lock, and reads the state again now that nobody else can change it.
func (l *Launch) lock() (err error) {
	if l.journal, err = journal.Open(l.Project); err != nil {
		return err
	}
	if err := l.readState(); err != nil {
		return errors.Join(err, l.Close())
	}
	return nil
}

// Close gives up the run lock.
func (l *Launch) Close() error { return l.journal.Close() }

// planInForce returns the plan whose ticks count. While a run is active, even one that has crashed, those are
// Leopold's own and not the file's. After a clean stop the person's count too, but the run's own still stand.
func (l *Launch) planInForce(finished []journal.Finished) *plan.Plan {
	if !conduct.Continues(l.State, l.Fresh) {
		return l.plan
	}
	if kept := plan.Resume(project.Plan.Name(), l.journal.KeptPlan(), l.State.Bindings); l.State.Active && kept.Err() == nil {
		return kept
	}
	inForce := l.plan
	if inForce == nil {
		return nil // A run that is rejoined has only the kept plan.
	}
	for _, entry := range finished {
		if item := inForce.Item(entry.ID); entry.Run == l.State.Run && item != nil && !item.Done {
			inForce = inForce.Tick(entry.ID)
		}
	}
	return inForce
}

func (l *Launch) repository() *repo { return &repo{Repo: l.repo, terms: &l.Terms} }

// config returns all that a run needs. Each event that it journals goes to show.
func (l *Launch) config(ctx context.Context, show func(journal.Event)) (conduct.Config, error) {
	finished, ledgerErr := journal.ReadLedger(l.Project)
	decisions, decisionsErr := brief.ReadDecisions(l.Project)
	lock, lockErr := newLock(ctx, l)
	notifier := notify.New(os.Getenv)
	inForce := l.planInForce(finished)
	if inForce == nil {
		lockErr = errors.Join(lockErr, errors.New("the plan that the run was following is gone"))
	}
	if l.State != nil {
		l.journal.Unmask(l.State)
	}
	return conduct.Config{
		Brief: l.Brief, Plan: inForce, State: l.State, Finished: finished, Decisions: decisions, Wait: l.Wait, Attended: l.Attended,
		Workers: l.client, Panels: l.client,
		Repo: l.repository(), Lock: lock, Store: &store{l.journal, l.Project, l.repo, show},
		Notify: func(ctx context.Context, title, body string, reason journal.Reason) error {
			return notifier.Send(ctx, notify.Notice{Title: title, Body: body, Reason: string(reason), Project: filepath.Base(l.Project.Root)})
		},
	}, errors.Join(ledgerErr, decisionsErr, lockErr)
}

// Begin claims the run for its owner, and returns it ready to conduct.
func (l *Launch) Begin(ctx context.Context, owner journal.Owner, show func(journal.Event)) (*conduct.Run, error) {
	cleared, err := l.clearLeftovers(ctx)
	if err != nil {
		return nil, err
	}
	if l.Refs, err = l.repo.Refs(ctx); err != nil {
		return nil, err
	}
	config, err := l.config(ctx, show)
	if err != nil {
		return nil, err
	}
	if err := l.journal.Protect(true); err != nil {
		return nil, err
	}
	terms := slices.Insert(l.Describe(), 0, "This run uses "+l.client.Billing.Description+".")
	run := conduct.New(config)
	err = run.Begin(conduct.Launch{Owner: owner, Fresh: l.Fresh, Estimated: l.client.Billing.Subscription, BudgetFlags: l.budgetFlags, Terms: terms, Warnings: append(l.Warnings(), cleared...)})
	l.State = run.State
	return run, err
}

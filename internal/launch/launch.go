// Package launch assembles a run from the real things: the brief, git, the lock, the journal and the agents.
//
// A launch is read, then opened, then begun. Each step finds all that is wrong before the next changes or spends more.
package launch

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	"leopold/internal/agent"
	"leopold/internal/agent/adapters"
	"leopold/internal/brief"
	"leopold/internal/custody"
	"leopold/internal/evidence"
	"leopold/internal/journal"
	"leopold/internal/lock/guard"
	"leopold/internal/plan"
	"leopold/internal/proc"
	"leopold/internal/project"
	"leopold/internal/workspace"
)

// Options are the person's choices for one launch.
type Options struct {
	Settings  *brief.Overrides
	Wait      bool
	Fresh     bool
	UseAPIKey bool
	// Attended says that a question can be put on the terminal.
	Attended bool
	// Detached says that nobody reads what the run prints.
	Detached bool
	// Scratch says that the project is thrown away afterwards, so the run notifies nobody and is remembered nowhere.
	Scratch bool
	// Session is the process of the Claude Code session that asks to be the run's worker, if one does.
	Session proc.Identity
}

// Terms are what a run goes by from start to end, whatever happens to the files that they came from.
type Terms struct {
	Project project.Project `json:"project"`
	Brief   *brief.Brief    `json:"brief"`
	Tokens  guard.Tokens    `json:"tokens"`
	// Refs are where git stood when it was last looked at.
	Refs workspace.Refs `json:"refs"`
}

// Site returns what the guard needs to know of a worker in the person's checkout, in a run that began at since.
func (t *Terms) Site(since time.Time) guard.Site {
	return guard.Site{
		Project: t.Project,
		Tokens:  t.Tokens,
		Allowed: t.Brief.Allowed,
		Agents:  adapters.Profiles(),
		Since:   since,
	}
}

// Redact takes the person's secrets out of a text. The launch must be open.
func (l *Launch) Redact(s string) string { return l.secrets.Redact(s) }

// A Launch is a run that has passed every check that can be made without changing anything.
type Launch struct {
	Terms
	Options
	// State is the project's last state, or nil. It is masked until Open.
	State *journal.State

	// plan is PLAN.md as it was read.
	plan *plan.Plan
	// unreadable says that there is a state, and that it is damaged.
	unreadable bool
	budgets    brief.GivenBudgets
	// byDefault says that neither the person nor an earlier launch chose the agent.
	byDefault bool

	// writable are the paths that the brief opens in the sandbox.
	writable []string
	// Drive sets these. Only a run with workers of its own has a sandbox.
	sandboxed       bool
	sandboxWarnings []string

	// Open sets these.
	repo *workspace.Repo
	// clients has each agent with a role, the main one first.
	clients []*agent.Client
	secrets *evidence.Secrets
	journal *journal.Journal
	// custody is made when it is first needed.
	custody *custody.Keeper
}

// Read reads the brief, the plan and the state. It writes nothing and starts no process.
func Read(p project.Project, options Options) (*Launch, error) {
	l := &Launch{Terms: Terms{Project: p}, Options: options}

	var briefErr error
	l.Brief, briefErr = brief.Load(p, options.Settings, os.Getenv)
	stateErr := l.takeState(journal.ReadState(p))
	if err := errors.Join(briefErr, l.readPlan(), stateErr); err != nil {
		return nil, err
	}

	l.Tokens = l.grantedTokens()
	l.budgets = l.Brief.Settings.HoldBudgets(l.standingBudgets(), p, l.Settings, os.Getenv)
	l.chooseAgent()
	return l, cmp.Or(l.checkBudget(), l.checkCommands())
}

// takeState takes the result of reading the state. One that is damaged is set aside when the run begins.
func (l *Launch) takeState(state *journal.State, err error) error {
	l.State = state
	l.unreadable = errors.Is(err, journal.ErrUnreadable)
	if l.unreadable {
		return nil
	}
	return err
}

// continued returns the state of the run that this launch goes on with, or nil.
func (l *Launch) continued() *journal.State {
	if l.State.Continues(l.Fresh) {
		return l.State
	}
	return nil
}

func (l *Launch) readPlan() error {
	file, err := brief.ReadPlan(l.Project)
	if err != nil {
		return err
	}
	l.plan = l.continued().Bind(file)
	return errors.Join(l.plan.Err(), brief.CheckFilledIn(l.plan))
}

// standingBudgets returns the budgets that were given for work that is not finished. --fresh lifts none of them.
func (l *Launch) standingBudgets() brief.GivenBudgets {
	if l.State == nil || l.State.StoppedReason == journal.PlanComplete {
		return brief.GivenBudgets{}
	}
	return l.State.GivenBudgets
}

// checkCommands refuses a check or a setup that the lock would deny, and a check whose program is not installed,
// since neither could ever pass.
func (l *Launch) checkCommands() error {
	err := l.refuseDenied(guard.Person, slices.Concat(l.Brief.Checks, l.Brief.FinalChecks)...)
	if s := l.Brief.Settings; s.Parallel > 1 || l.Project.Worktree.Name != "" {
		err = cmp.Or(err, l.refuseDenied(guard.Setup, s.Setup), l.refuseDenied(guard.Person, s.Install))
	}
	if err != nil {
		return err
	}
	return errors.Join(l.Brief.CheckPrograms(l.Project.Root), l.resolveWritable())
}

func (l *Launch) refuseDenied(author guard.Author, commands ...string) error {
	g := guard.New(l.Site(time.Now()))
	for _, command := range commands {
		if err := g.OwnCommand(l.Project.Root, command, author); err != nil {
			return fmt.Errorf("%s: checks and setup run under the lock, which denies `%s`: %w\n"+
				"Change the command; `leopold guard check -- COMMAND` tries one", project.Guardrails.Name(), command, err)
		}
	}
	return nil
}

package insession

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strconv"
	"time"

	"leopold/internal/agent/adapters"
	"leopold/internal/brief"
	"leopold/internal/claudecode/install"
	"leopold/internal/disk"
	"leopold/internal/journal"
	"leopold/internal/journal/event"
	"leopold/internal/launch"
	"leopold/internal/proc"
)

const sessionVariable = "CLAUDE_CODE_SESSION_ID"

// caller returns a claim for the session whose shell ran this command. Claude Code names it in that shell's variables.
func caller() (*claim, error) {
	id := os.Getenv(sessionVariable)
	pid, _ := strconv.Atoi(os.Getenv("CLAUDE_PID")) // With none, the identity below is nobody's.
	host := proc.Identify(pid)
	if id == "" || !host.Alive() {
		return nil, errors.New("this command is for /leopold-run, inside a Claude Code session; " +
			"in a terminal, use `leopold run`")
	}
	if os.Getenv(preparedVariable) == "" {
		return nil, errors.New("this session began without Leopold's hooks, so its scripts cannot be locked; " +
			"run `leopold update`, and start Claude Code again")
	}

	now := time.Now()
	return &claim{Host: host, Made: now, Since: now, path: claimPath(id)}, nil
}

// Start makes the calling session the run's owner and its only worker. With workflow, it only puts the session
// under the lock. Each event of the start goes to show. Any error means that nothing was started.
func Start(ctx context.Context, l *launch.Launch, workflow bool, show func(journal.Event)) error {
	c, err := caller()
	if err != nil {
		return err
	}
	if err := cmp.Or(fits(l), CheckNoWorkflow(l.Project)); err != nil {
		return err
	}

	l.Session = c.Host
	l.Brief.Settings.Parallel = 1
	l.Brief.Settings.Sandbox = brief.SandboxOff
	if err := l.Open(ctx); err != nil {
		return err
	}
	defer l.Close()
	// The same process may take its run back under a new session id.
	if l.State.Live() && l.State.Owner.Identity != c.Host {
		return journal.ErrLive
	}
	c.Earlier = c.processes()

	exports, err := l.LockExports(ctx)
	if err != nil {
		return err
	}
	if !workflow {
		run, err := l.Begin(ctx, journal.Owner{Engine: journal.Skill, Identity: c.Host}, show)
		if err != nil {
			return err
		}
		if s := l.Brief.Settings; s.BudgetUSD > 0 || s.BudgetTokens > 0 {
			show(event.Warningf("The budget counts only the conductor and the reviewers here, as this session's " +
				"own spending cannot be seen. For a budget that holds for everything, use `leopold run`."))
		}
		c.Since = run.State().StartedAt
		c.Run = run.State().Run
		c.Mark = run.State().Mark
	}

	c.Terms = l.Terms
	if err := c.save(); err != nil {
		return err
	}
	return disk.Replace(c.exports(), []byte(install.ExportsHeading+exports), 0o600)
}

// fits refuses what one running session cannot honour.
func fits(l *launch.Launch) error {
	if name := l.Brief.Settings.Agent; name != adapters.Usual {
		return fmt.Errorf("the agent is %s, and this session is Claude Code's; use `leopold run`", name)
	}
	if l.Brief.Settings.Sandbox == brief.SandboxOn {
		return errors.New("the brief says `sandbox: on`, " +
			"and a session that is already running cannot be confined; use `leopold run`")
	}
	if l.State != nil && !l.Fresh {
		for _, progress := range l.State.Items {
			if progress.Lane > 0 {
				return errors.New("the run has unfinished work in lanes, which one session cannot take up; " +
					"continue it with `leopold run`")
			}
		}
	}
	return nil
}

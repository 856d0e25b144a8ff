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
	"leopold/internal/journal"
	"leopold/internal/launch"
	"leopold/internal/proc"
)

const sessionVariable = "CLAUDE_CODE_SESSION_ID"

// caller returns a claim for the session whose shell ran this command. Claude Code names both in that shell's environment.
func caller() (*claim, error) {
	id := os.Getenv(sessionVariable)
	pid, _ := strconv.Atoi(os.Getenv("CLAUDE_PID")) // With none, the identity below is nobody's.
	host := proc.Identify(pid)
	if id == "" || !host.Alive() {
		return nil, errors.New("this command is for /leopold-run, inside a Claude Code session; in a terminal, use `leopold run`")
	}
	return &claim{Host: host, Since: time.Now(), path: claimPath(id)}, nil
}

// Start makes the calling session the run's owner and its only worker. With workflow, it only puts the session under the lock.
// Each event of the start goes to show. Any error means that nothing was started.
func Start(ctx context.Context, l *launch.Launch, workflow bool, show func(journal.Event)) error {
	c, err := caller()
	if err != nil {
		return err
	}
	if err := cmp.Or(fits(l), CheckNoWorkflow(l.Project)); err != nil {
		return err
	}
	l.Brief.Settings.Parallel = 1
	if err := l.Open(ctx); err != nil {
		return err
	}
	defer l.Close()
	// The same process may take its run back, as it must after /clear gives it another session id.
	if l.State.Live() && l.State.Owner.Identity != c.Host {
		return journal.ErrLive
	}
	if workflow {
		c.Terms = l.Terms
		return c.save()
	}
	run, err := l.Begin(ctx, journal.Owner{Engine: journal.Skill, Identity: c.Host}, show)
	if err != nil {
		return err
	}
	c.Terms, c.Since, c.Run, c.Mark = l.Terms, run.State().StartedAt, run.State().Run, run.State().Mark
	return c.save()
}

// fits refuses what one running session cannot honour.
func fits(l *launch.Launch) error {
	if name := l.Brief.Settings.Agent; name != adapters.Usual {
		return fmt.Errorf("the agent is %s, and this session is Claude Code's; use `leopold run`", name)
	}
	if l.Brief.Settings.Sandbox {
		return errors.New("the brief says `sandbox: on`, and a session that is already running cannot be confined; use `leopold run`")
	}
	if l.State != nil && !l.Fresh {
		for _, progress := range l.State.Items {
			if progress.Lane > 0 {
				return errors.New("the run has unfinished work in lanes, which one session cannot take up; continue it with `leopold run`")
			}
		}
	}
	return nil
}

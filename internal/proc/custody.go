package proc

import (
	"context"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"os/signal"
	"slices"
	"sync"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// own is the record of this process's children. There is one, as the system has one list of them.
var own custody

// A custody knows the commands that this process has started and, during Supervise, what has come of them.
type custody struct {
	// starting is held to start a command, and alone to list the children, so that none is seen before it is on record.
	starting sync.RWMutex

	mu sync.Mutex
	// commands are those that have not been waited for, by process id.
	commands map[int]*Process
	family   family
	// changed wakes the supervisor, and is nil when there is none.
	changed  chan os.Signal
	adopting bool
}

// Supervise sees to it that nothing which the mark's commands start outlives this process, even if it has
// lost the mark. Should this process die before calling release, sweeper is run: a command that calls Sweep
// with the mark and with the identities that are added to its arguments.
func Supervise(m Mark, sweeper ...string) (release func(), err error) {
	watcher, err := onDeath(sweeper)
	if err != nil {
		return nil, err
	}

	changed := own.begin()
	ctx, cancel := context.WithCancel(context.Background())
	var supervisor sync.WaitGroup
	supervisor.Go(func() {
		// An orphan is adopted without a signal.
		ticker := time.NewTicker(time.Second)
		defer ticker.Stop()

		for ctx.Err() == nil {
			select {
			case <-ctx.Done():
			case <-ticker.C:
			case <-changed:
			}
			watcher.setArgs(identityArgs(own.descendants(m)))
		}
	})

	return func() {
		cancel()
		supervisor.Wait()
		if len(own.descendants(m)) > 0 {
			Sweep(m)
		}
		own.end()
		watcher.disarm()
	}, nil
}

func (c *custody) begin() <-chan os.Signal {
	c.starting.Lock()
	defer c.starting.Unlock()
	c.mu.Lock()
	defer c.mu.Unlock()

	// A process that has children from before its exec, or is a container's first, would adopt other people's orphans.
	hasStrangers := os.Getpid() == 1 || slices.ContainsFunc(readTable(nearbyPIDs()), c.isStrangeChild)
	c.adopting = !hasStrangers && adoptOrphans(true)

	c.family = family{}
	c.changed = make(chan os.Signal, 1)
	if c.adopting {
		signal.Notify(c.changed, syscall.SIGCHLD)
	}
	return c.changed
}

func (c *custody) end() {
	c.mu.Lock()
	defer c.mu.Unlock()

	adoptOrphans(false)
	signal.Stop(c.changed)
	c.changed = nil
	c.adopting = false
	c.family = nil
}

// isStrangeChild reports whether p is a child of this process that Start did not start.
func (c *custody) isStrangeChild(p process) bool {
	return p.parent == os.Getpid() && c.commands[p.PID] == nil
}

// start starts cmd, and puts it on record as p.
func (c *custody) start(cmd *exec.Cmd, p *Process) error {
	c.starting.RLock()
	defer c.starting.RUnlock()
	if err := cmd.Start(); err != nil {
		return fmt.Errorf("start %s: %w", cmd.Args[0], err)
	}
	p.pid = cmd.Process.Pid

	c.mu.Lock()
	defer c.mu.Unlock()
	if c.commands == nil {
		c.commands = map[int]*Process{}
	}
	c.commands[p.pid] = p

	if changed := c.changed; changed != nil && p.mark != "" && cmd.SysProcAttr.Setsid {
		leader := process{Identity: Identify(p.pid), session: p.pid}
		c.family[p.pid] = member{leader, origin{suspects: []*Process{p}}, time.Now()}
		watchForks(p.pid, func() {
			select {
			case changed <- syscall.SIGCHLD:
			default:
			}
		})
	}
	return nil
}

// forget takes a command that has been waited for off the record.
func (c *custody) forget(p *Process) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.commands[p.pid] == p {
		delete(c.commands, p.pid)
	}
}

// descendants brings the family up to date, and returns those of it that a sweep of the mark ends.
func (c *custody) descendants(m Mark) []Identity {
	c.starting.Lock()
	defer c.starting.Unlock()
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.changed == nil {
		return nil
	}

	// The members are asked for by id, since a list may skip a process while others are ending.
	pids := slices.AppendSeq(nearbyPIDs(), maps.Keys(c.family))
	slices.Sort(pids)
	table := readTable(slices.Compact(pids))

	c.family.update(table, time.Now())
	for _, p := range table {
		if c.adopting && c.isStrangeChild(p) {
			c.adopt(p)
		}
	}
	return c.family.identities(m)
}

// adopt reaps an orphan that has ended, and takes one that is not yet known into the family.
func (c *custody) adopt(orphan process) {
	if orphan.Born == "" {
		_, _ = syscall.Wait4(orphan.PID, nil, syscall.WNOHANG, nil) // One that is not ready is reaped the next time.
		return
	}

	// What a command on the person's terminal leaves, such as a password agent, is theirs.
	ownSession, _ := unix.Getsid(0) // It cannot fail for the caller.
	if _, known := c.family[orphan.PID]; known || orphan.session == ownSession {
		return
	}

	o := origin{adopted: true}
	for _, command := range c.commands {
		if command.mark != "" {
			o.suspects = append(o.suspects, command)
		}
	}
	c.family[orphan.PID] = member{orphan, o, time.Now()}
}

// Package checker runs the person's commands under the lock, and gathers the evidence of their checks.
package checker

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"leopold/internal/brief"
	"leopold/internal/journal"
	"leopold/internal/journal/event"
	"leopold/internal/lock"
	"leopold/internal/proc"
	"leopold/internal/text"
	"leopold/internal/workspace"
)

const (
	// greenOutput is how much is kept of what a passing check printed. That much shows whether it tested anything.
	greenOutput = 600
	// timedOut is the status of a command that ran past check_timeout, as timeout(1) gives it.
	timedOut = 124
)

var errTimedOut = errors.New("timed out")

// A Shell runs commands under the lock.
type Shell interface {
	// Shell returns what the command printed even with an error.
	Shell(ctx context.Context, site lock.Site, command string, mark proc.Mark) (lock.Exit, error)
	Sweep(proc.Mark)
}

// A Job says where commands run, and for whom.
type Job struct {
	Site   lock.Site
	Mark   proc.Mark
	Record func(journal.Event)
	// Excused are the checks that are expected to be red.
	Excused []string
}

// A Checker runs the checks of one brief. It is safe for concurrent use.
type Checker struct {
	shell   Shell
	checks  []string
	timeout time.Duration
	// remembered is how many green trees are worth keeping.
	remembered int

	mu sync.Mutex
	// green has the latest trees on which every check passed.
	green []workspace.Tree
}

// New returns a checker that knows of no green tree.
func New(b *brief.Brief, shell Shell) *Checker {
	return &Checker{shell: shell, checks: b.Checks, timeout: b.Settings.CheckTimeout, remembered: 2*b.Settings.Parallel + 2}
}

// Command runs a command within check_timeout, and ends what it leaves running.
func (c *Checker) Command(parent context.Context, job Job, command string) (lock.Exit, error) {
	ctx, cancel := proc.WithAwakeTimeout(parent, c.timeout, errTimedOut)
	defer cancel()

	exit, err := c.shell.Shell(ctx, job.Site, command, job.Mark)
	c.shell.Sweep(job.Mark)
	if exit.Denial != nil {
		job.Record(event.GuardBlock("", "", command, *exit.Denial))
	}

	if errors.Is(err, errTimedOut) {
		note := "\n[timed out: stopped after check_timeout, " + text.Duration(c.timeout) + "]"
		return lock.Exit{Code: timedOut, Output: exit.Output + note}, nil
	}
	return exit, err
}

// Run runs some of the checks, one after another.
func (c *Checker) Run(ctx context.Context, job Job, commands []string) (journal.CheckResults, error) {
	results := make(journal.CheckResults, 0, len(commands))
	for _, command := range commands {
		began := time.Now()
		result, err := c.check(ctx, job, command)
		if err != nil {
			return nil, err
		}

		job.Record(event.Check(result, time.Since(began)))
		results = append(results, result)
	}
	return results, nil
}

// check runs one check, and once more if it is red and not excused.
func (c *Checker) check(ctx context.Context, job Job, command string) (journal.CheckResult, error) {
	result := journal.CheckResult{Command: command, Outcome: journal.Green}
	exit, err := c.Command(ctx, job, command)
	if err != nil || exit.Code == 0 {
		result.Output = text.MaskAndClip(strings.TrimSpace(exit.Output), greenOutput)
		return result, err
	}

	result.Output = fmt.Sprintf("%s\n[exit status %d]", strings.TrimRight(exit.Output, "\n"), exit.Code)
	if slices.Contains(job.Excused, command) {
		result.Outcome = journal.StillRed
		return result, nil
	}

	result.Outcome = journal.Red
	again, err := c.Command(ctx, job, command)
	if again.Code == 0 {
		result.Outcome = journal.Flaky
	}
	return result, err
}

// Known returns the results for a tree that needs no checking: it has been green, or the brief has no checks.
func (c *Checker) Known(tree workspace.Tree) (results journal.CheckResults, known bool) {
	c.mu.Lock()
	defer c.mu.Unlock()

	if len(c.checks) > 0 && !slices.Contains(c.green, tree) {
		return nil, false
	}
	for _, command := range c.checks {
		results = append(results, journal.CheckResult{Command: command, Outcome: journal.Green})
	}
	return results, true
}

// Remember notes a tree on which every check has passed.
func (c *Checker) Remember(tree workspace.Tree) {
	c.mu.Lock()
	defer c.mu.Unlock()

	c.green = append(c.green, tree)
	c.green = c.green[max(len(c.green)-c.remembered, 0):]
}

// Forget drops all that is known of any tree.
func (c *Checker) Forget() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.green = nil
}

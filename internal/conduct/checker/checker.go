// Package checker runs the person's commands under the lock, and gathers the evidence of their checks.
package checker

import (
	"context"
	"errors"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"

	"leopold/internal/journal"
	"leopold/internal/journal/event"
	"leopold/internal/lock"
	"leopold/internal/proc"
	"leopold/internal/text"
	"leopold/internal/workspace"
)

// timedOut is the status of a command that ran past check_timeout, as timeout(1) gives it.
const timedOut = 124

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
	// Trial, if set, decides what a failure in the sandbox means.
	Trial Trial
	// Copy is nil in a lane, which is such a copy.
	Copy Copy
}

// A Trial finds out whether it is the sandbox that makes a command fail.
type Trial interface {
	// Suspects reports whether a command that has failed is to be run again, outside the sandbox.
	Suspects(command string) bool
	// Compare returns the exit that counts.
	Compare(command string, inside, outside lock.Exit) lock.Exit
}

// A Checker runs the commands of one run. It is safe for concurrent use.
type Checker struct {
	shell   Shell
	timeout time.Duration
	// turns admits any number of checks at once, or one alone.
	turns *semaphore.Weighted

	mu sync.Mutex
	// fresh has, for each directory in which nothing has run since, the latest results there.
	fresh map[string]checked
	// running counts the checks that are under way, and started all that have begun.
	running int
	started int
	// collisions counts how often each check has failed beside others, and then passed alone.
	collisions map[string]int
	// excused has the checks that have failed only on Leopold's own files.
	excused map[string]bool
}

type checked struct {
	tree    workspace.Tree
	results journal.CheckResults
}

// New returns a checker that gives each command so long.
func New(shell Shell, timeout time.Duration) *Checker {
	return &Checker{
		shell:      shell,
		timeout:    timeout,
		turns:      semaphore.NewWeighted(allTurns),
		fresh:      map[string]checked{},
		collisions: map[string]int{},
		excused:    map[string]bool{},
	}
}

// Command runs a command within check_timeout, and ends what it leaves running.
func (c *Checker) Command(ctx context.Context, job Job, command string) (lock.Exit, error) {
	exit, err := c.once(ctx, job, command)
	if err != nil || exit.Code == 0 || job.Trial == nil || !job.Trial.Suspects(command) {
		return exit, err
	}

	job.Site.Unconfined = true
	outside, err := c.once(ctx, job, command)
	if err != nil {
		return outside, err
	}
	return job.Trial.Compare(command, exit, outside), nil
}

func (c *Checker) once(parent context.Context, job Job, command string) (lock.Exit, error) {
	c.Touch(job.Site.Dir)
	ctx, cancel := proc.WithAwakeTimeout(parent, c.timeout, errTimedOut)
	defer cancel()

	exit, err := c.shell.Shell(ctx, job.Site, command, job.Mark)
	c.shell.Sweep(job.Mark)
	if exit.Denial != nil {
		job.Record(event.GuardBlock("", "", command, *exit.Denial))
	}

	if !errors.Is(err, errTimedOut) {
		return exit, err
	}

	note := "[timed out: stopped after check_timeout, " + text.Duration(c.timeout) + "]"
	return lock.Exit{Code: timedOut, Output: exit.Output + "\n" + note, Failures: append(exit.Failures, note)}, nil
}

// Remember notes the results of checks that have just left tree in dir.
func (c *Checker) Remember(dir string, tree workspace.Tree, results journal.CheckResults) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.fresh[dir] = checked{tree: tree, results: results}
}

// Touch notes that something has run in dir. It may have changed what no tree shows, so no result holds there.
func (c *Checker) Touch(dir string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	delete(c.fresh, dir)
}

// Recall returns the results that still hold for dir, now that it has tree.
func (c *Checker) Recall(dir string, tree workspace.Tree) (results journal.CheckResults, fresh bool) {
	c.mu.Lock()
	defer c.mu.Unlock()

	last, fresh := c.fresh[dir]
	return last.results, fresh && last.tree == tree
}

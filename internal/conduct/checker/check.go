package checker

import (
	"context"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"time"

	"leopold/internal/evidence"
	"leopold/internal/journal"
	"leopold/internal/journal/event"
	"leopold/internal/lock"
	"leopold/internal/text"
)

const (
	// greenOutput is how much is kept of what a passing check printed. That much shows whether it tested anything.
	greenOutput = 600
	// allTurns is more than there can be checks at once.
	allTurns = math.MaxInt32
	// collisionsAllowed is how often a check may need to be run again alone before it always runs alone.
	collisionsAllowed = 2
)

// A Request is checks to run, and what to compare them with. All but the commands may be left out.
type Request struct {
	Commands  []string
	Before    Before
	AfterPass AfterPass
	// WereRed are the checks that have been red on these same files. If one passes now, it is flaky.
	WereRed []string
}

// A Before returns how the checks stood without the work that is being checked. It is called only if one is red.
type Before func(context.Context) (journal.CheckResults, error)

// An AfterPass reports whether the checks have changed files. If so they run once more, which is the last pass.
type AfterPass func(last bool) (changed bool, err error)

// Check runs checks, one after another.
func (c *Checker) Check(ctx context.Context, job Job, request Request) (journal.CheckResults, error) {
	results, changed, err := c.pass(ctx, job, request, false)
	if err != nil || !changed {
		return results, err
	}

	request.WereRed = nil
	results, _, err = c.pass(ctx, job, request, true)
	return results, err
}

// pass runs each check, and reports whether they have changed files.
func (c *Checker) pass(
	ctx context.Context, job Job, request Request, last bool,
) (results journal.CheckResults, changed bool, err error) {
	// A fixer fails, mends the files and then passes. So whether a check is flaky is known only at the end.
	flaky := map[int]time.Duration{}
	for i, command := range request.Commands {
		began := time.Now()
		result, err := c.check(ctx, job, request, command)
		if err != nil {
			return nil, false, err
		}

		results = append(results, result)
		if result.Outcome == journal.Flaky {
			flaky[i] = time.Since(began)
		} else {
			job.Record(event.Check(result, time.Since(began)))
		}
	}

	if request.AfterPass != nil {
		if changed, err = request.AfterPass(last); err != nil {
			return nil, false, err
		}
	}
	for _, i := range slices.Sorted(maps.Keys(flaky)) {
		if changed && !last {
			results[i] = journal.CheckResult{Command: results[i].Command, Outcome: journal.Green}
		}
		job.Record(event.Check(results[i], flaky[i]))
	}
	return results, changed, nil
}

// check runs one check. If it is worse than before, it runs again with no other check running,
// since they may share a port, a database or the processor.
func (c *Checker) check(ctx context.Context, job Job, request Request, command string) (journal.CheckResult, error) {
	first, crowded, err := c.run(ctx, job, command, c.collides(command))
	if err != nil {
		return journal.CheckResult{}, err
	}
	if first.Code == 0 {
		return passed(command, first, slices.Contains(request.WereRed, command)), nil
	}

	var before journal.CheckResults
	if request.Before != nil {
		if before, err = request.Before(ctx); err != nil {
			return journal.CheckResult{}, err
		}
	}
	result := failed(command, before, first, first)
	if result.Outcome == journal.StillRed && len(result.NewFailures) == 0 {
		return result, nil
	}

	second, _, err := c.run(ctx, job, command, true)
	if err != nil {
		return journal.CheckResult{}, err
	}
	again := failed(command, before, first, second)
	if crowded && (second.Code == 0 || len(again.NewFailures) < len(result.NewFailures)) {
		c.noteCollision(command)
	}
	if second.Code == 0 {
		return journal.CheckResult{Command: command, Outcome: journal.Flaky, Output: result.Output}, nil
	}
	return again, nil
}

func passed(command string, exit lock.Exit, wasRed bool) journal.CheckResult {
	result := journal.CheckResult{Command: command, Outcome: journal.Green}
	result.Output = text.MaskAndClip(strings.TrimSpace(exit.Output), greenOutput)
	if wasRed {
		result.Outcome = journal.Flaky
	}
	return result
}

// failed returns the result of a check that did not pass, given its first run and its latest.
// One that was red before is excused, but for what is new in it.
func failed(command string, before journal.CheckResults, first, exit lock.Exit) journal.CheckResult {
	result := journal.CheckResult{
		Command:  command,
		Outcome:  journal.Red,
		Output:   fmt.Sprintf("%s\n[exit status %d]", strings.TrimRight(exit.Output, "\n"), exit.Code),
		Failures: exit.Failures,
	}
	for _, earlier := range before.Having(journal.StillRed) {
		if earlier.Command == command {
			result.Outcome = journal.StillRed
			result.NewFailures = evidence.NewInBoth(earlier.Failures, first.Failures, exit.Failures)
		}
	}
	return result
}

// run runs a check once, and reports whether any other ran at the same time.
func (c *Checker) run(
	ctx context.Context, job Job, command string, alone bool,
) (exit lock.Exit, crowded bool, err error) {
	turns := int64(1)
	if alone {
		turns = allTurns
	}
	if c.turns.Acquire(ctx, turns) != nil {
		return exit, false, context.Cause(ctx)
	}
	defer c.turns.Release(turns)

	c.mu.Lock()
	c.running++
	c.started++
	crowded = c.running > 1
	mine := c.started
	c.mu.Unlock()

	exit, err = c.runWithoutOwnFiles(ctx, job, command)

	c.mu.Lock()
	defer c.mu.Unlock()
	c.running--
	return exit, crowded || c.started != mine, err
}

func (c *Checker) collides(command string) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.collisions[command] >= collisionsAllowed
}

func (c *Checker) noteCollision(command string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.collisions[command]++
}

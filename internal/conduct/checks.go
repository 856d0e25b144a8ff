package conduct

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"leopold/internal/journal"
	"leopold/internal/proc"
	"leopold/internal/role"
	"leopold/internal/text"
	"leopold/internal/workspace"
)

const (
	// redsAllowed is how many red results in a row fail an attempt.
	redsAllowed = 3
	// greenOutput is how much is kept of what a passing check printed.
	greenOutput = 600
	// timedOut is the status of a command that ran past check_timeout, as timeout(1) gives it.
	timedOut = 124
)

var errTimedOut = errors.New("timed out")

// shell runs a command under the lock and within check_timeout, and ends what it leaves running.
func (r *Run) shell(parent context.Context, it *item, space Workspace, command string) (Exit, error) {
	mark := r.State.Mark.Sub("run")
	if it != nil {
		mark = it.mark.Sub("command")
	}
	ctx, cancel := proc.WithAwakeTimeout(parent, r.settings.CheckTimeout, errTimedOut)
	defer cancel()
	exit, err := r.Lock.Shell(ctx, space, command, mark)
	r.Lock.Sweep(mark)
	if exit.Denied {
		r.recordFor(it, journal.Event{Name: journal.GuardBlock, Command: command, Text: exit.Output})
	}
	if errors.Is(err, errTimedOut) {
		return Exit{Code: timedOut, Output: exit.Output + "\n[timed out: stopped after check_timeout, " + text.Duration(r.settings.CheckTimeout) + "]"}, nil
	}
	return exit, err
}

// runChecks runs each command, and a red one once more. Those that are excused are expected to be red.
func (r *Run) runChecks(ctx context.Context, it *item, space Workspace, commands, excused []string) ([]journal.CheckResult, error) {
	results := make([]journal.CheckResult, 0, len(commands))
	for _, command := range commands {
		began := time.Now()
		exit, err := r.shell(ctx, it, space, command)
		// The command is masked as it will be in a saved state, so that it matches itself after a restart.
		result := journal.CheckResult{Command: text.Mask(command), Outcome: journal.Green}
		// The gist of a green check shows whether it tested anything.
		result.Output = clip(strings.TrimSpace(exit.Output), greenOutput)
		if err == nil && exit.Code != 0 {
			result.Outcome, result.Output = journal.StillRed, fmt.Sprintf("%s\n[exit status %d]", strings.TrimRight(exit.Output, "\n"), exit.Code)
			if !slices.Contains(excused, result.Command) {
				result.Outcome = journal.Red
				if exit, err = r.shell(ctx, it, space, command); exit.Code == 0 {
					result.Outcome = journal.Flaky
				}
			}
		}
		if err != nil {
			return nil, err
		}
		r.recordFor(it, journal.Event{Name: journal.Check, Command: command, Outcome: result.Outcome, Text: result.Output, Seconds: time.Since(began).Seconds()})
		results = append(results, result)
	}
	return results, nil
}

// checkTree returns the results of all the checks on a tree, which the workspace holds. A green tree is not checked again.
func (r *Run) checkTree(ctx context.Context, it *item, space Workspace, tree workspace.Tree, excused []string) (results []journal.CheckResult, ran bool, err error) {
	known := false
	r.update(func(s *journal.State) { known = slices.Contains(s.Green, tree) })
	if known || len(r.Brief.Checks) == 0 {
		for _, command := range r.Brief.Checks {
			results = append(results, journal.CheckResult{Command: text.Mask(command), Outcome: journal.Green})
		}
		return results, false, nil
	}
	if it != nil {
		it.enter(journal.Checking)
	}
	if results, err = r.runChecks(ctx, it, space, r.Brief.Checks, excused); err == nil {
		r.noteGreen(tree, results)
	}
	return results, true, err
}

// noteGreen remembers a tree that passed at the first go. A check that passed at the second may have changed it in between.
func (r *Run) noteGreen(tree workspace.Tree, results []journal.CheckResult) {
	if tree != "" && len(having(results, journal.Green)) == len(results) {
		r.update(func(s *journal.State) { s.Green = latest(2*r.settings.Parallel+2, s.Green, tree) })
	}
}

// A complaint words red checks for the worker.
type complaint func(red []journal.CheckResult) string

// check gathers Leopold's own evidence on the item's work, and returns what the worker must hear if it is red.
func (it *item) check(ctx context.Context, complain complaint) (string, error) {
	r, p := it.run, it.progress
	if marked, err := it.markersLeft(ctx); err != nil {
		return "", err
	} else if len(marked) > 0 {
		return it.red(role.MarkersRemain(marked), "Conflict markers remain in "+strings.Join(marked, ", ")+".")
	}
	tree := it.now.Tree
	if len(workspace.OmittedChanges(p.Start, it.now)) > 0 {
		// The tree does not say what is on disk, so nothing known of any tree holds.
		tree = ""
		r.update(func(s *journal.State) { s.Green = nil })
	}
	results, ran, err := r.checkTree(ctx, it, it.space, tree, p.Excused)
	if err != nil {
		return "", err
	}
	it.update(func(p *journal.Progress) {
		p.Checks, p.Excused = results, commandsOf(having(results, journal.StillRed))
	})
	if red := having(results, journal.Red); len(red) > 0 {
		if moved, objection, err := it.catchUp(ctx, complain); moved || err != nil {
			return objection, err
		}
		return it.red(complain(red), "The checks stayed red: "+describe(red))
	}
	it.update(func(p *journal.Progress) { p.Attempt.Reds = 0 })
	// What the checks wrote, a formatter for one, is part of the item's change. A lane drops it unless they needed it to pass.
	flaky := len(having(results, journal.Flaky)) > 0
	if !ran || p.Lane > 0 && !flaky {
		return "", nil
	}
	if err := it.takeStock(ctx); err != nil {
		return "", err
	}
	if it.now.Tree == tree && flaky && len(p.Excused) == 0 {
		r.noteGreen(tree, nil)
	}
	return "", nil
}

// red counts a red result. It returns the objection, or after too many the end of the attempt.
func (it *item) red(objection, why string) (string, error) {
	it.update(func(p *journal.Progress) {
		p.Attempt.Reds++
		remark(p, "Leopold", clip(why, 1<<10))
	})
	if it.progress.Attempt.Reds >= redsAllowed {
		return "", &setback{why: why}
	}
	return objection, nil
}

func having(results []journal.CheckResult, outcomes ...journal.Outcome) []journal.CheckResult {
	return slices.DeleteFunc(slices.Clone(results), func(result journal.CheckResult) bool { return !slices.Contains(outcomes, result.Outcome) })
}

func commandsOf(results []journal.CheckResult) []string {
	var commands []string
	for _, result := range results {
		commands = append(commands, result.Command)
	}
	return commands
}

func describe(results []journal.CheckResult) string {
	var parts []string
	for _, result := range results {
		parts = append(parts, "`"+result.Command+"`\n"+clip(strings.TrimSpace(result.Output), 1500))
	}
	return strings.Join(parts, "\n")
}

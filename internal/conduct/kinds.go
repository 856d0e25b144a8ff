package conduct

import (
	"context"
	"fmt"
	"strconv"
	"time"

	"leopold/internal/journal"
	"leopold/internal/journal/event"
	"leopold/internal/lock"
	"leopold/internal/plan"
)

// runTool is the life of a @tool item, whose evidence is its command's exit status.
func (it *item) runTool(ctx context.Context) result {
	exit, err := it.runCommand(ctx)
	if err != nil {
		return haltOn(err)
	}

	status := journal.Status{
		Summary: fmt.Sprintf("`%s` exited with status %d.", it.Command, exit.Code),
		Signals: map[string]string{plan.ExitSignal: strconv.Itoa(exit.Code)},
	}
	if exit.Code != 0 {
		return result{kind: fails, why: lines(status.Summary, exit.Output), signals: status.Signals, final: exit.Denial != nil}
	}

	dossier, err := it.dossier(ctx, status)
	if err != nil {
		return haltOn(err)
	}
	if len(dossier.Diff.Files)+len(dossier.Omitted) == 0 {
		return it.close(ctx, closingOf(status, dossier))
	}

	// There is no worker to send anything back to.
	if outcome := it.place.check(ctx); outcome.kind == reworks {
		return result{kind: fails, why: "What it changed cannot be kept. " + outcome.why, signals: status.Signals, final: true}
	} else if !outcome.ok() {
		return outcome
	}
	if outcome := it.land(ctx, closingOf(status, dossier)); outcome.kind != reworks {
		return outcome
	}
	return fail("What it changed could not land together with other work.")
}

func (it *item) runCommand(ctx context.Context) (lock.Exit, error) {
	it.setPhase(journal.Working)
	it.record(event.Activity("Shell", it.Command))

	began := time.Now()
	exit, err := it.run.checker.Command(ctx, it.job(it.space), it.Command)
	if err != nil {
		return exit, err
	}

	ran := journal.CheckResult{Command: it.Command, Outcome: journal.Green, Output: exit.Output}
	if exit.Code != 0 {
		ran.Outcome = journal.Red
	}
	it.record(event.Check(ran, time.Since(began)))
	return exit, it.inspectChanges(ctx)
}

// judgeReadOnly closes a @gate, @verify or @feedback item. Its own word decides, and for @verify the checks too.
func (it *item) judgeReadOnly(ctx context.Context, status journal.Status) result {
	dossier, err := it.dossier(ctx, status)
	if err != nil {
		return haltOn(err)
	}
	closing := closingOf(status, dossier)
	closing.Append = it.progress.Attempt.Additions
	if len(closing.Entry.Files) > 0 {
		it.place.keepOut(&closing.Entry)
	}

	if status.State != journal.Done {
		return fail("It did not pass: " + lines(status.Summary, status.Question)).withSignals(status.Signals)
	}
	if it.Kind == plan.Verify {
		results, err := it.run.checker.Run(ctx, it.job(it.space), it.run.config.Brief.Checks)
		if err != nil {
			return haltOn(err)
		}
		if results.AnyRed() {
			return fail("The checks are red: " + results.Having(journal.Red).Describe()).withSignals(status.Signals)
		}
	}
	return it.close(ctx, closing)
}

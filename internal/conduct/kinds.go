package conduct

import (
	"context"
	"fmt"
	"strconv"
	"time"

	"leopold/internal/conduct/checker"
	"leopold/internal/journal"
	"leopold/internal/journal/event"
	"leopold/internal/lock"
	"leopold/internal/plan"
	"leopold/internal/role"
)

// runTool is the life of a @tool item, whose evidence is its command's exit status.
func (it *item) runTool(ctx context.Context) result {
	if outcome := it.runToolOnce(ctx); !outcome.ok() {
		return outcome
	}
	status := *it.progress.Attempt.Report

	// There is no worker to send anything back to. Only a clash with other work is worth running the command again for.
	ranOn := it.progress.Start.Tree
	outcome := it.prove(ctx, func() (*journal.Closing, result) { return it.assessTool(ctx, status) })
	if outcome.kind == reworks {
		failure := fail("What it did cannot be kept. " + outcome.why).showing(outcome.output)
		failure.final = it.progress.Start.Tree == ranOn
		return failure.withSignals(status.Signals)
	}
	return outcome
}

// runToolOnce proceeds when the command has succeeded. It may deploy or send something, which must not happen twice:
// a failure is final, and a success is saved, so that a run which stops during the checks goes on from there.
func (it *item) runToolOnce(ctx context.Context) result {
	if it.progress.Attempt.Report != nil {
		return haltOn(it.inspectChanges(ctx))
	}

	exit, err := it.runCommand(ctx)
	if err != nil {
		return haltOn(err)
	}
	status := journal.Status{
		Summary: fmt.Sprintf("`%s` exited with status %d.", it.Command, exit.Code),
		Signals: map[string]string{plan.ExitSignal: strconv.Itoa(exit.Code)},
	}
	if exit.Code == 0 {
		return haltOn(it.save(func(p *journal.Progress) { p.Attempt.Report = &status }))
	}

	failure := fail(lines(status.Summary, it.suggestFinalCheck())).showing(exit.Output)
	failure.final = true
	return failure.withSignals(status.Signals)
}

// suggestFinalCheck points out a better place for a command that only tests, and that nothing would ever repair.
func (it *item) suggestFinalCheck() string {
	if len(it.Routes) > 0 || it.now.Tree != it.progress.Start.Tree {
		return ""
	}
	return "No worker is sent for a @tool item. To have a failure repaired, list the command under `## Final checks` " +
		"in GUARDRAILS.md, or give the item a route with `@on fail`."
}

// assessTool accepts what a command did, which is the person's own wish, unless a check now fails in a new way.
func (it *item) assessTool(ctx context.Context, status journal.Status) (*journal.Closing, result) {
	if doubts := newFailures(it.progress.Checks); len(doubts) > 0 {
		return nil, result{kind: reworks, why: "A red check has new failures.", output: doubts[0].Evidence}
	}
	dossier, err := it.dossier(ctx, status)
	return it.closing(dossier), haltOn(err)
}

func (it *item) runCommand(ctx context.Context) (lock.Exit, error) {
	if err := it.beginWork(ctx); err != nil {
		return lock.Exit{}, err
	}
	it.record(event.Activity("Shell", it.Command))

	began := time.Now()
	exit, err := it.run.checker.Command(ctx, it.toolJob(), it.Command)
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
	closing := it.closing(dossier)
	closing.Append = it.progress.Attempt.Additions
	if len(closing.Entry.Files) > 0 {
		it.place.keepOut(&closing.Entry)
	}

	if status.State != journal.Done {
		return fail("It did not pass: " + lines(status.Summary, status.Question)).withSignals(status.Signals)
	}
	if len(closing.Entry.Files) > 0 {
		if outcome := it.weighSideEffects(ctx, dossier, closing); !outcome.ok() {
			return outcome
		}
	}
	if it.Kind == plan.Verify {
		it.closeWorker()
		request := checker.Request{Commands: it.run.config.Brief.Checks, Before: it.run.baseline}
		results, err := it.run.checker.Check(ctx, it.job(it.space), request)
		if err != nil {
			return haltOn(err)
		}
		if results.AnyRed() || len(newFailures(results)) > 0 {
			red := results.Having(journal.Red, journal.StillRed)
			return fail("The checks are red.").showing(red.Describe()).withSignals(status.Signals)
		}
	}
	return it.close(ctx, closing)
}

// weighSideEffects inspects what a read-only item's scripts have changed for good, as by `make clean`.
// The conductor is asked only if that raises a doubt.
func (it *item) weighSideEffects(ctx context.Context, dossier role.Dossier, closing *journal.Closing) result {
	if outcome := it.refuseLeaks(ctx); !outcome.ok() {
		return outcome
	}
	doubts, err := it.doubts(ctx)
	if err != nil || len(doubts) == 0 {
		return haltOn(err)
	}

	it.setPhase(journal.Deciding)
	dossier.Doubts = doubts
	verdict, err := it.askConductor(ctx, dossier)
	if err != nil {
		return haltOn(err)
	}
	if verdict.Missing != "" {
		return fail(verdict.Missing)
	}

	accepted, outcome := it.rule(dossier, verdict.Reply, review{})
	if outcome.ok() {
		closing.Entry.Doubts = accepted.Entry.Doubts
	}
	return outcome
}

package conduct

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"leopold/internal/brief"
	"leopold/internal/journal"
	"leopold/internal/plan"
	"leopold/internal/role"
)

// additionsAllowed is how many items @feedback may add to the plan in one run.
const additionsAllowed = 3

// runTool is the life of a @tool item, whose evidence is its command's exit status.
func (it *item) runTool(ctx context.Context) error {
	r, p := it.run, it.progress
	if p.Lane > 0 && (p.Attempts > 1 || it.now.Tree != p.Start.Tree) {
		// With no worker to mend a merge or a half-done run, the command is run again on the latest tree.
		base, err := it.startingTree(ctx)
		if err != nil {
			return err
		}
		it.update(func(p *journal.Progress) { p.Conflicts = nil })
		if err := it.setLane(ctx, base, base); err != nil {
			return err
		}
	}
	it.enter(journal.Working)
	it.record(journal.Event{Name: journal.Activity, Tool: "Shell", Text: it.Command})
	began := time.Now()
	exit, err := r.shell(ctx, it, it.space, it.Command)
	if err != nil {
		return err
	}
	status := journal.Status{
		Summary: fmt.Sprintf("`%s` exited with status %d.", it.Command, exit.Code),
		Signals: map[string]string{plan.ExitSignal: strconv.Itoa(exit.Code)},
	}
	ran := journal.Event{Name: journal.Check, Command: it.Command, Outcome: journal.Green, Text: exit.Output, Seconds: time.Since(began).Seconds()}
	if exit.Code != 0 {
		ran.Outcome = journal.Red
	}
	it.record(ran)
	if err := it.takeStock(ctx); err != nil {
		return err
	}
	if exit.Code != 0 {
		return &setback{why: strings.TrimSpace(status.Summary + "\n" + exit.Output), signals: status.Signals, final: exit.Denied}
	}
	if paths, why := it.stranded(); len(paths) > 0 {
		return &setback{why: why}
	}
	dossier, err := it.dossier(ctx, status)
	if err != nil {
		return err
	}
	if len(dossier.Diff.Files) == 0 {
		return it.close(ctx, it.closing(status, dossier))
	}
	objection, err := it.check(ctx, role.RedChecks)
	if objection != "" {
		return &setback{why: "What it changed turned a check red: " + describe(having(p.Checks, journal.Red)), signals: status.Signals, final: true}
	}
	if err == nil {
		objection, err = it.land(ctx, it.closing(status, dossier))
	}
	if objection != "" {
		return &setback{why: "What it changed could not land together with other work."}
	}
	return err
}

// judgeReadOnly closes a @gate, @verify or @feedback item. Its own word decides, and for @verify the checks too.
func (it *item) judgeReadOnly(ctx context.Context, status journal.Status) error {
	dossier, err := it.dossier(ctx, status)
	if err != nil {
		return err
	}
	closing := it.closing(status, dossier)
	if changed := strings.Join(closing.Entry.Files, ", "); changed != "" && it.progress.Lane > 0 {
		it.warn("This item is read-only, so what changed while it ran does not land: %s", changed)
		closing.Entry = journal.Finished{Summary: status.Summary}
	} else if changed != "" {
		it.warn("This item is read-only, but these changed while it ran: %s", changed)
		closing.Entry.Before, closing.Entry.After = it.progress.Start.Tree, it.now.Tree
	}
	if status.State != journal.Done {
		return &setback{why: "It did not pass: " + strings.TrimSpace(status.Summary+"\n"+status.Question), signals: status.Signals}
	}
	if it.Kind == plan.Verify {
		results, err := it.run.runChecks(ctx, it, it.space, it.run.Brief.Checks, it.progress.Excused)
		if err != nil {
			return err
		}
		if red := having(results, journal.Red); len(red) > 0 {
			return &setback{why: "The checks are red: " + describe(red), signals: status.Signals}
		}
	}
	closing.Append = it.progress.Attempt.Additions
	return it.close(ctx, closing)
}

// amend appends what a @feedback item proposed, within the run's allowance. The caller holds r.mu.
func (r *Run) amend(p *plan.Plan, proposals []string) *plan.Plan {
	for _, proposal := range proposals {
		addition, isAdd := strings.CutPrefix(strings.TrimSpace(proposal), "ADD:")
		addition = strings.TrimSpace(addition)
		var refusal string
		switch {
		case addition == "":
			continue
		case !isAdd:
			refusal = "only ADD lines are taken"
		case r.State.Appended >= additionsAllowed:
			refusal = fmt.Sprintf("a run adds at most %d items", additionsAllowed)
		default:
			amended, err := p.Append([]string{addition})
			if err == nil {
				p, r.State.Appended = amended, r.State.Appended+1
				_ = r.logDecision(brief.Decision{ // A failure has halted the run.
					By: brief.ByLeopold, Title: "Plan amended", Fork: "A @feedback item proposed more work.", Class: "reversible", Charter: "n/a",
					Decision: "Added to the plan: " + addition, Why: "The run's log showed that the plan lacked it.", Reversal: "Delete the item from PLAN.md.",
				}, journal.Event{})
				continue
			}
			refusal = err.Error()
		}
		r.warn("A change to the plan was refused, as " + refusal + ": " + addition)
	}
	return p
}

// routeFailure settles a failed item that has a route for its failure, and reports whether it had one.
func (it *item) routeFailure(ctx context.Context, s *setback) (routed bool, err error) {
	r := it.run
	var progress journal.Progress
	r.update(func(state *journal.State) {
		progress = *it.progress
		flow := plan.Flow{Ended: slices.Clone(state.Flow.Ended)}
		routed = flow.RecordEnd(it.Item, r.plan, false, s.signals).Routed
	})
	if !routed {
		return false, nil
	}
	// The work is put by before the route is taken, as nothing comes back for it afterwards.
	if _, err := r.shelve(ctx, it.ID, &progress); err != nil {
		return true, err
	}
	return true, r.save(func(state *journal.State) {
		r.reportRoutes(&progress, it.ID, state.Flow.RecordEnd(it.Item, r.plan, false, s.signals), journal.Red)
		delete(state.Items, it.ID)
	})
}

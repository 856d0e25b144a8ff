package conduct

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"leopold/internal/agent"
	"leopold/internal/brief"
	"leopold/internal/journal"
	"leopold/internal/plan"
	"leopold/internal/role"
	"leopold/internal/text"
)

// findingsLimit bounds what one review can send a worker or leave in the ledger.
const findingsLimit = 20

// consult has the conductor answer a worker that is not done.
func (it *item) consult(ctx context.Context, status journal.Status) (string, error) {
	it.enter(journal.Deciding)
	dossier, err := it.dossier(ctx, status)
	if err != nil {
		return "", err
	}
	verdict, err := it.askConductor(ctx, dossier)
	if err != nil {
		return "", err
	}
	switch verdict.Ruling {
	case role.Escalate:
		return "", it.escalate(status, verdict, "")
	case role.Answer:
		return role.ConductorSays(verdict.Message), nil
	default:
		return role.NotYet(), nil
	}
}

// assess puts green work before the conductor and the reviewers, side by side.
// It returns what closing the item would write down, or their objection.
func (it *item) assess(ctx context.Context, status journal.Status) (closing *journal.Closing, objection string, err error) {
	it.enter(journal.Reviewing)
	it.makeOffer()
	dossier, err := it.dossier(ctx, status)
	if err != nil {
		return nil, "", err
	}
	var verdict role.Verdict
	var blocking, notes []journal.Finding
	err = together(ctx, func(ctx context.Context) (err error) {
		verdict, err = it.askConductor(ctx, dossier)
		return err
	}, func(ctx context.Context) (err error) {
		blocking, notes, err = it.review(ctx, dossier)
		return err
	})
	if err != nil {
		return nil, "", err
	}
	it.update(func(p *journal.Progress) {
		p.Notes = latest(findingsLimit, slices.DeleteFunc(p.Notes, func(old journal.Finding) bool { return slices.Contains(notes, old) }), notes...)
	})
	if len(blocking) > 0 {
		objection = role.BlockingFindings(blocking)
		it.update(func(p *journal.Progress) {
			p.Attempt.ReviewRounds++
			remark(p, "Leopold", objection)
		})
	}
	switch {
	case verdict.Ruling == role.Escalate:
		return nil, "", it.escalate(status, verdict, objection)
	case objection != "" && it.progress.Attempt.ReviewRounds > it.run.settings.MaxReviewRounds:
		return nil, "", &setback{why: "The review still blocks it: " + joinFindings(blocking)}
	case verdict.Ruling == role.Answer:
		return nil, strings.TrimSpace(role.ConductorSays(verdict.Message) + "\n\n" + objection), nil
	case objection != "":
		return nil, objection, nil
	}
	return it.closing(status, dossier), "", nil
}

func joinFindings(findings []journal.Finding) string {
	var parts []string
	for _, finding := range findings {
		parts = append(parts, finding.String())
	}
	return strings.Join(parts, "\n")
}

// warmPanel starts the sessions that will judge the worker's turn.
func (it *item) warmPanel() {
	if it.Kind != plan.Work {
		return
	}
	r := it.run
	it.bench.fill(role.ConductorSeat(), 1, func() agent.Session { return r.seat(it, role.ConductorSeat(), role.Schema[role.Verdict]()) })
	if r.settings.Review {
		rating := it.rating(nil)
		seat := role.ReviewerSeat(rating)
		it.bench.fill(seat, len(rating.Lenses(len(it.Scenarios) > 0)), func() agent.Session { return r.seat(it, seat, role.Schema[role.Review]()) })
	}
}

func (it *item) askConductor(ctx context.Context, dossier role.Dossier) (role.Verdict, error) {
	verdict, err := ask(ctx, it.run, it, role.Judge(dossier))
	if _, silent := errors.AsType[*silence](err); silent {
		it.record(journal.Event{Name: journal.Verdict, Outcome: journal.Missing, Text: err.Error()})
		return verdict, &setback{why: err.Error()}
	} else if err != nil {
		return verdict, err
	}
	verdict.Message = clip(verdict.Message, textLimit)
	it.record(journal.Event{Name: journal.Verdict, Outcome: journal.Outcome(verdict.Ruling), Text: verdict.Message})
	it.update(func(p *journal.Progress) { remark(p, "Conductor ("+string(verdict.Ruling)+")", verdict.Message) })
	if d := verdict.Decision; d != nil && d.Title+d.Decision != "" && verdict.Ruling != role.Escalate {
		decision := brief.Decision{By: brief.ByConductor, Title: d.Title, Fork: d.Fork, Class: d.Class, Charter: d.Charter, Decision: d.Decision, Why: d.Why, Reversal: d.Reversal}
		return verdict, it.run.decide(decision, it.about(journal.Event{}))
	}
	return verdict, nil
}

// review returns the panel's findings, each once. A reviewer that says nothing fails the attempt.
func (it *item) review(ctx context.Context, dossier role.Dossier) (blocking, notes []journal.Finding, err error) {
	if !it.run.settings.Review {
		return nil, nil, nil
	}
	rating := it.rating(dossier.Diff.Files)
	lenses := rating.Lenses(len(it.Scenarios) > 0)
	questions := make([]role.Question[role.Review], len(lenses))
	for i, lens := range lenses {
		questions[i] = role.Examine(dossier, lens, rating)
	}
	opinions, err := poll(ctx, it.run, it, questions)
	if err != nil {
		return nil, nil, err
	}
	seen := map[journal.Finding]bool{}
	for i, opinion := range opinions {
		e := journal.Event{Name: journal.Review, Lens: string(lenses[i]), Outcome: journal.Clean}
		if opinion.silence != nil {
			e.Outcome, e.Text = journal.Missing, opinion.silence.Error()
			err = &setback{why: fmt.Sprintf("The %s review never came. %v", lenses[i], opinion.silence)}
		}
		for _, found := range opinion.reply.Findings {
			finding := journal.Finding{Blocking: found.Severity == role.Blocking, File: text.Line(found.File, 200), Issue: clip(found.Issue, 1500)}
			e.Findings = latest(findingsLimit, e.Findings, finding)
			key := journal.Finding{Blocking: finding.Blocking, File: strings.ToLower(finding.File), Issue: strings.ToLower(finding.Issue)}
			list := &notes
			if finding.Blocking {
				e.Outcome, list = journal.Blocking, &blocking
			}
			if !seen[key] && len(*list) < findingsLimit {
				seen[key], *list = true, append(*list, finding)
			}
		}
		it.record(e)
	}
	return blocking, notes, err
}

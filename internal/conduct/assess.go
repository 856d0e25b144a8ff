package conduct

import (
	"cmp"
	"context"
	"strings"

	"leopold/internal/brief"
	"leopold/internal/conduct/panel"
	"leopold/internal/evidence"
	"leopold/internal/journal"
	"leopold/internal/journal/event"
	"leopold/internal/plan"
	"leopold/internal/risk"
	"leopold/internal/role"
	"leopold/internal/text"
)

// consult has the conductor answer a worker that is not done.
func (it *item) consult(ctx context.Context, status journal.Status) result {
	it.setPhase(journal.Deciding)
	dossier, err := it.dossier(ctx, status)
	if err != nil {
		return haltOn(err)
	}

	verdict, err := it.askConductor(ctx, dossier)
	switch {
	case err != nil:
		return haltOn(err)
	case verdict.Missing != "":
		return fail(verdict.Missing)
	case verdict.Reply.Ruling == role.Escalate:
		return it.escalate(status, verdict.Reply, "")
	case verdict.Reply.Ruling == role.Answer:
		return rework(role.ConductorSays(verdict.Reply.Message))
	default:
		return rework(role.NotYet())
	}
}

// assess puts green work before the conductor and the reviewers, side by side.
// If they accept it, it returns what closing the item would write down.
func (it *item) assess(ctx context.Context, status journal.Status) (*journal.Closing, result) {
	if it.run.settings.Review {
		it.setPhase(journal.Reviewing)
	} else {
		it.setPhase(journal.Deciding)
	}

	var dossier role.Dossier
	var doubts []evidence.Doubt
	err := together(ctx, func(ctx context.Context) (err error) {
		dossier, err = it.dossier(ctx, status)
		return err
	}, func(ctx context.Context) (err error) {
		doubts, err = it.doubts(ctx)
		return err
	})
	if err != nil {
		return nil, haltOn(err)
	}
	dossier.Doubts = doubts

	var verdict panel.Answer[role.Verdict]
	var found review
	err = together(ctx, func(ctx context.Context) (err error) {
		verdict, err = it.askConductor(ctx, dossier)
		return err
	}, func(ctx context.Context) (err error) {
		found, err = it.askReviewers(ctx, dossier)
		return err
	})
	if err != nil {
		return nil, haltOn(err)
	}
	if missing := cmp.Or(verdict.Missing, found.missing); missing != "" {
		return nil, fail(missing)
	}
	return it.rule(dossier, verdict.Reply, found)
}

// rule acts on what the conductor and the reviewers have said of green work.
func (it *item) rule(dossier role.Dossier, verdict role.Verdict, found review) (*journal.Closing, result) {
	objection := it.noteFindings(found)
	if verdict.Ruling == role.Escalate {
		return nil, it.escalate(dossier.Report, verdict, objection)
	}
	if objection != "" && it.progress.Attempt.ReviewRounds > it.run.settings.MaxReviewRounds {
		return nil, fail("The review still blocks it.").showing(found.describeBlocking())
	}
	if verdict.Ruling == role.Answer {
		objection = paragraphs(role.ConductorSays(verdict.Message), objection)
	}

	accepted, open := it.weighDoubts(dossier.Doubts, verdict)
	if len(open) > 0 {
		failure := fail("The conductor did not accept what Leopold measured.").showing(describeDoubts(open))
		return nil, it.countRed(paragraphs(role.OpenDoubts(open), objection), failure)
	}
	it.update(func(p *journal.Progress) { p.Attempt.Reds = 0 })
	if objection != "" {
		return nil, rework(objection)
	}

	closing := it.closing(dossier)
	closing.Entry.Doubts = accepted
	return closing, proceed()
}

// warmPanel starts the sessions that will judge the worker's turn.
func (it *item) warmPanel(rating risk.Rating) {
	if it.Kind != plan.Work {
		return
	}

	panel.Warm[role.Verdict](it.panel, role.ConductorSeat(), 1)
	if it.run.settings.Review {
		panel.Warm[role.Review](it.panel, role.ReviewerSeat(rating), len(rating.Lenses(len(it.Scenarios) > 0)))
	}
}

// askConductor gets a verdict on the worker's latest turn, and logs any decision that comes with it.
func (it *item) askConductor(ctx context.Context, dossier role.Dossier) (panel.Answer[role.Verdict], error) {
	answer, err := panel.Ask(ctx, it.panel, role.Judge(dossier))
	if err != nil {
		return answer, err
	}
	if answer.Missing != "" {
		it.record(event.Verdict(journal.Missing, answer.Missing))
		return answer, nil
	}

	verdict := &answer.Reply
	verdict.Message = text.MaskAndClip(verdict.Message, journal.TextLimit)
	it.record(event.Verdict(journal.Outcome(verdict.Ruling), verdict.Message))
	it.update(func(p *journal.Progress) { remark(p, "Conductor ("+string(verdict.Ruling)+")", verdict.Message) })

	d := verdict.Decision
	if d == nil || d.Title+d.Decision == "" || verdict.Ruling == role.Escalate {
		return answer, nil
	}
	return answer, it.run.books.decide(brief.Decision{
		By:       brief.ByConductor,
		Item:     it.ID,
		Title:    d.Title,
		Fork:     d.Fork,
		Class:    string(d.Class),
		Charter:  d.Charter,
		Decision: d.Decision,
		Why:      d.Why,
		Reversal: d.Reversal,
	})
}

// escalate has the item wait for the person's answer. The worker will hear that along with pending.
func (it *item) escalate(status journal.Status, verdict role.Verdict, pending string) result {
	question := verdict.Message
	if status.Question != "" && !strings.Contains(question, status.Question) {
		question = "The worker asks: " + status.Question + "\nThe conductor: " + question
	}

	it.update(func(p *journal.Progress) { p.Attempt.Next = pending })
	return it.askPerson(question, verdict.Choices())
}

func (it *item) askPerson(question string, options []string) result {
	var notice journal.Notice
	var told journal.Event
	err := it.save(func(p *journal.Progress) {
		p.Question = text.MaskAndClip(question, journal.TextLimit)
		p.Options = options
		p.Phase = journal.Waiting
		notice = questionNotice(it.ID, p)
		told = event.Question(p)
	})
	if err != nil {
		return haltOn(err)
	}
	it.record(event.PhaseChange(journal.Waiting))
	it.record(told)

	// Otherwise the run is about to stop, and to say all this then.
	if r := it.run; r.staysUp() || r.settings.Parallel > 1 {
		r.overseer.Notify(notice)
	}
	return wait()
}

package conduct

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"leopold/internal/journal"
	"leopold/internal/role"
)

// diagnose looks for the root cause of the last failure. Only a theory that a skeptic could not refute reaches the next worker.
func (it *item) diagnose(ctx context.Context) error {
	if !it.run.settings.Hypotheses || !it.progress.Undiagnosed {
		return nil
	}
	it.enter(journal.Diagnosing)
	dossier, err := it.dossier(ctx, journal.Status{})
	if err != nil {
		return err
	}
	angles := role.Angles()
	leads := make([]string, len(angles))
	inquiries := make([]func(context.Context) error, len(angles))
	for i, angle := range angles {
		inquiries[i] = func(ctx context.Context) (err error) {
			leads[i], err = it.inquire(ctx, dossier, angle)
			return err
		}
	}
	if err := together(ctx, inquiries...); err != nil {
		return err
	}
	it.save(func(p *journal.Progress) { p.Undiagnosed, p.Lead = false, cmp.Or(leads...) })
	return nil
}

// inquire returns the theory that one kind of evidence gives, or "" unless it survives its skeptic.
func (it *item) inquire(ctx context.Context, dossier role.Dossier, angle role.Angle) (string, error) {
	theory, err := ask(ctx, it.run, it, role.Investigate(dossier, angle))
	var judgement role.Judgement
	if err == nil {
		judgement, err = ask(ctx, it.run, it, role.DoubtTheory(dossier, theory))
	}
	e := journal.Event{Name: journal.Hypothesis, Lens: string(angle), Outcome: outcomeOf(judgement), Text: theory.Theory + "\nThe skeptic: " + judgement.Why}
	if _, silent := errors.AsType[*silence](err); silent {
		e.Outcome, e.Text = journal.Missing, strings.TrimSpace(theory.Theory+"\n"+err.Error())
	} else if err != nil {
		return "", err
	}
	it.record(e)
	if !judgement.Holds {
		return "", nil
	}
	return clip(theory.String(), textLimit/2), nil
}

func outcomeOf(judgement role.Judgement) journal.Outcome {
	if judgement.Holds {
		return journal.Holds
	}
	return journal.Refuted
}

package conduct

import (
	"cmp"
	"context"

	"leopold/internal/conduct/panel"
	"leopold/internal/journal"
	"leopold/internal/journal/event"
	"leopold/internal/role"
	"leopold/internal/text"
)

// diagnose looks for the root cause of the last failure.
// Only a theory that a skeptic could not refute reaches the next worker.
func (it *item) diagnose(ctx context.Context) error {
	if !it.run.settings.Hypotheses || !it.progress.Undiagnosed {
		return nil
	}

	it.setPhase(journal.Diagnosing)
	dossier, err := it.dossier(ctx, journal.Status{})
	if err != nil {
		return err
	}

	angles := role.Angles()
	leads := make([]string, len(angles))
	inquiries := make([]func(context.Context) error, len(angles))
	for i, angle := range angles {
		inquiries[i] = func(ctx context.Context) (err error) {
			leads[i], err = it.investigate(ctx, dossier, angle)
			return err
		}
	}
	if err := together(ctx, inquiries...); err != nil {
		return err
	}

	return it.save(func(p *journal.Progress) {
		p.Undiagnosed = false
		p.Lead = cmp.Or(leads...)
	})
}

// investigate returns the theory that one kind of evidence gives, or "" unless it survives its skeptic.
func (it *item) investigate(ctx context.Context, dossier role.Dossier, angle role.Angle) (string, error) {
	found, err := panel.Ask(ctx, it.panel, role.Investigate(dossier, angle))
	if err != nil {
		return "", err
	}
	if found.Missing != "" {
		it.record(event.Hypothesis(string(angle), journal.Missing, found.Missing))
		return "", nil
	}

	theory := found.Reply
	judged, err := panel.Ask(ctx, it.panel, role.ChallengeTheory(dossier, theory))
	if err != nil {
		return "", err
	}

	account := theory.Theory + "\nThe skeptic: " + judged.Reply.Why
	switch {
	case judged.Missing != "":
		it.record(event.Hypothesis(string(angle), journal.Missing, lines(theory.Theory, judged.Missing)))
	case !judged.Reply.Holds:
		it.record(event.Hypothesis(string(angle), journal.Refuted, account))
	default:
		it.record(event.Hypothesis(string(angle), journal.Holds, account))
		return text.MaskAndClip(theory.String(), journal.TextLimit/2), nil
	}
	return "", nil
}

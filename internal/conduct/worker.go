package conduct

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"leopold/internal/agent"
	"leopold/internal/journal"
	"leopold/internal/plan"
	"leopold/internal/role"
	"leopold/internal/text"
)

const (
	workerMark = "worker"
	// reminders is how many turns in a row may end with no status block before one more fails the attempt.
	reminders = 2
	// revivals is how often in a row a stalled or dead session is taken up again.
	revivals = 1
)

// hear returns the worker's report, running turns until there is one.
func (it *item) hear(ctx context.Context) (journal.Status, error) {
	for revived := 0; it.progress.Attempt.Report == nil; {
		turn, err := it.turn(ctx)
		failure, failed := errors.AsType[*agent.Failure](err)
		if err != nil && !failed {
			return journal.Status{}, err
		}
		if err := it.takeStock(ctx); err != nil {
			return journal.Status{}, err
		}
		if turn.Calls > 0 {
			revived = 0
		}
		if failed {
			err = it.revive(failure, &revived)
		} else {
			err = it.readReport(turn.Text)
		}
		if err != nil {
			return journal.Status{}, err
		}
	}
	return *it.progress.Attempt.Report, nil
}

// turn sends the worker what it has not heard, and waits for it to stop.
func (it *item) turn(ctx context.Context) (agent.Turn, error) {
	r, attempt := it.run, it.progress.Attempt
	left := r.settings.MaxTurnsPerItem - attempt.Calls
	if left <= 0 {
		return agent.Turn{}, &agent.Failure{Kind: agent.OutOfTurns}
	}
	it.enter(journal.Working)
	if it.worker == nil {
		it.worker = r.Workers.Start(it.workerSpec())
	}
	message, err := it.nextMessage(ctx)
	if err != nil {
		return agent.Turn{}, err
	}
	delivered := func() { it.update(func(*journal.Progress) { attempt.Briefed, attempt.Next = true, "" }) }
	it.save(func(*journal.Progress) {})
	turn, err := r.send(ctx, it.worker, agent.Message{Text: message, MaxCalls: left, Delivered: delivered})
	it.update(func(*journal.Progress) { attempt.Calls += turn.Calls })
	return turn, err
}

func (it *item) nextMessage(ctx context.Context) (string, error) {
	attempt := it.progress.Attempt
	if !attempt.Briefed {
		dossier, err := it.openingDossier(ctx)
		return strings.TrimSpace(role.Opening(dossier) + "\n\n" + attempt.Next), err
	}
	message := attempt.Next
	if message == "" {
		message = role.CarryOn()
	}
	if it.run.Hosted {
		message = role.Restated(it.Item, message)
	}
	return message, nil
}

func (it *item) workerSpec() agent.Spec {
	r, attempt := it.run, it.progress.Attempt
	spec := r.spec(it, role.Worker)
	spec.Access, spec.Model, spec.Effort = agent.Work, r.settings.WorkerModel, it.rating(nil).Effort
	spec.Mark = it.mark.Sub(workerMark)
	if attempt.Opened {
		spec.Resume = attempt.Session
	}
	spec.Named = func(id agent.SessionID) {
		it.save(func(*journal.Progress) { attempt.Session, attempt.Opened = id, true })
	}
	charge := spec.Charge
	spec.Charge = func(usage agent.Usage) {
		charge(usage)
		it.warmPanel()
	}
	return r.Lock.Secure(spec, it.space, it.Kind != plan.Work)
}

// closeWorker ends the worker's process and whatever its commands left running. The session can be resumed.
func (it *item) closeWorker() {
	if it.worker != nil {
		it.worker.Close()
		it.worker = nil
		it.run.Lock.Sweep(it.mark.Sub(workerMark))
	}
}

// revive readies the worker for another turn after a failed one, or returns why the attempt is over.
func (it *item) revive(failure *agent.Failure, revived *int) error {
	attempt := it.progress.Attempt
	switch failure.Kind {
	case agent.OutOfTurns:
		why := "It used its " + text.Count(it.run.settings.MaxTurnsPerItem, "model turn") + "."
		if attempt.Next != "" {
			why += " It had yet to hear this:\n" + attempt.Next
		}
		return &setback{why: why, outgrown: it.now.Tree != attempt.From}
	case agent.Refused:
		return &stop{journal.Error, failure.Detail}
	case agent.ContextFull:
		return &setback{why: "Its conversation outgrew the model's context.", outgrown: true}
	case agent.Forgotten:
		it.closeWorker()
		it.save(func(p *journal.Progress) {
			if attempt.Briefed {
				p.Tried = latest(3, p.Tried, "A worker was interrupted, and its session could not be resumed.")
			}
			attempt.Session, attempt.Opened, attempt.Briefed = "", false, false
		})
		return nil
	default:
		if *revived++; *revived > revivals {
			return &setback{why: "Its session failed: " + failure.Detail}
		}
		it.warn("The worker's session is being resumed: %s", failure.Detail)
		it.closeWorker()
		return nil
	}
}

// readReport takes the status from the worker's last words, or reminds it to give one.
func (it *item) readReport(said string) error {
	attempt := it.progress.Attempt
	if additions := role.Additions(clip(said, textLimit)); len(additions) > 0 && it.Kind == plan.Feedback {
		it.update(func(*journal.Progress) { attempt.Additions = additions })
	}
	status, ok := role.ReadStatus(said)
	if !ok {
		it.record(journal.Event{Name: journal.WorkerTurn, Outcome: journal.Missing, Text: said})
		if attempt.Reminders >= reminders {
			return &setback{why: fmt.Sprintf("It ended %d turns with no status block. Its last words: %s", reminders+1, clip(said, 1<<10))}
		}
		it.update(func(*journal.Progress) { attempt.Reminders++ })
		it.tell(role.Reminder())
		return nil
	}
	it.record(journal.Event{Name: journal.WorkerTurn, Outcome: journal.Outcome(status.State), Text: strings.TrimSpace(status.Summary + "\n" + status.Question)})
	it.save(func(p *journal.Progress) {
		attempt.Report, attempt.Reminders = &status, 0
		remark(p, "Worker", status.String())
	})
	return nil
}

// tell leaves a message for the worker's next turn.
func (it *item) tell(message string) {
	it.save(func(p *journal.Progress) { p.Attempt.Next, p.Attempt.Report, it.offer = message, nil, nil })
	it.record(journal.Event{Name: journal.Instruction, Text: message})
}

// remark adds to the exchange that the conductor and a later worker are shown.
func remark(p *journal.Progress, speaker, said string) {
	p.Exchange = append(p.Exchange, speaker+": "+clip(said, textLimit/2))
	for len(strings.Join(p.Exchange, "")) > exchangeLimit {
		p.Exchange = p.Exchange[1:]
	}
}

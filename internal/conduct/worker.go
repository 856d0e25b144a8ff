package conduct

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"leopold/internal/agent"
	"leopold/internal/journal"
	"leopold/internal/journal/event"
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
	// exchangeLimit bounds what is kept of the talk about an item.
	exchangeLimit = 32 << 10
)

// awaitReport runs the worker's turns until the attempt has its report.
func (it *item) awaitReport(ctx context.Context) result {
	revived := 0
	for it.progress.Attempt.Report == nil {
		turn, err := it.turn(ctx)
		failure, failed := errors.AsType[*agent.Failure](err)
		if err != nil && !failed {
			return haltOn(err)
		}
		if err := it.inspectChanges(ctx); err != nil {
			return haltOn(err)
		}

		if turn.Calls > 0 {
			revived = 0
		}
		var outcome result
		if failed {
			outcome = it.revive(failure, &revived)
		} else {
			outcome = it.readReport(turn.Text)
		}
		if !outcome.ok() {
			return outcome
		}
	}
	return proceed()
}

// turn sends the worker what it has not heard, and waits for it to stop.
func (it *item) turn(ctx context.Context) (agent.Turn, error) {
	attempt := it.progress.Attempt
	left := it.run.settings.MaxTurnsPerItem - attempt.Calls
	if left <= 0 {
		return agent.Turn{}, &agent.Failure{Kind: agent.OutOfTurns}
	}

	if err := it.beginWork(ctx); err != nil {
		return agent.Turn{}, err
	}
	if it.worker == nil {
		it.worker = it.startWorker()
	}
	message, err := it.nextMessage(ctx)
	if err != nil {
		return agent.Turn{}, err
	}

	turn, err := it.worker.Send(ctx, agent.Message{Text: message, MaxCalls: left, Delivered: it.noteDelivery})
	it.update(func(*journal.Progress) { attempt.Calls += turn.Calls })
	return turn, err
}

// noteDelivery keeps a crash from sending a message twice. It is saved with the charge that follows it.
func (it *item) noteDelivery() {
	it.update(func(p *journal.Progress) {
		p.Attempt.Briefed = true
		p.Attempt.Next = ""
		p.Attempt.Base = p.Start.Tree
	})
}

func (it *item) nextMessage(ctx context.Context) (string, error) {
	attempt := it.progress.Attempt
	if !attempt.Briefed {
		dossier, err := it.openingDossier(ctx)
		return paragraphs(role.Opening(dossier), attempt.Next), err
	}

	message := cmp.Or(attempt.Next, role.CarryOn())
	if attempt.Base != "" && attempt.Base != it.progress.Start.Tree {
		message = paragraphs(role.OthersWorkTakenIn(), message)
	}
	if it.run.config.Hosted {
		return role.Restated(it.Item, message), nil
	}
	return message, nil
}

func (it *item) startWorker() agent.Session {
	rating := it.rating(nil)

	post := it.post()
	post.Mark = it.mark.Sub(workerMark)
	post.Site.ReadOnly = it.Kind != plan.Work
	charge := post.Charge
	post.Charge = func(usage agent.Usage) {
		charge(usage)
		it.warmPanel(rating)
	}

	return it.run.crew.Start(role.Worker, post, agent.Spec{
		Access: agent.Work,
		Effort: rating.Effort,
		Resume: it.progress.Attempt.Session,
		Named: func(id agent.SessionID) {
			_ = it.save(func(p *journal.Progress) { p.Attempt.Session = id }) // A failure has halted the run.
		},
	})
}

// closeWorker ends the worker's process and whatever its commands left running. The session can be resumed.
func (it *item) closeWorker() {
	if it.worker != nil {
		it.worker.Close()
		it.worker = nil
		it.run.config.Lock.Sweep(it.mark.Sub(workerMark))
	}
}

// revive readies the worker for another turn after a failed one, unless the attempt is over.
func (it *item) revive(failure *agent.Failure, revived *int) result {
	attempt := it.progress.Attempt
	switch failure.Kind {
	case agent.Refused:
		return haltOn(journal.Error.Because(failure.Detail))
	case agent.OutOfTurns:
		why := "It used its " + text.Count(it.run.settings.MaxTurnsPerItem, "model turn") + "."
		if attempt.Next != "" {
			why += " It had yet to hear this:\n" + attempt.Next
		}
		return result{kind: fails, why: why, outgrown: it.now.Tree != attempt.From}
	case agent.ContextFull:
		return result{kind: fails, why: "Its conversation outgrew the model's context.", outgrown: true}
	case agent.Forgotten:
		it.closeWorker()
		return haltOn(it.save(forgetSession))
	default:
		if *revived++; *revived > revivals {
			return fail("Its session failed: " + failure.Detail)
		}
		it.warn("The worker's session is being resumed: %s", failure.Detail)
		it.closeWorker()
		return proceed()
	}
}

// forgetSession has a fresh worker go on with the same attempt.
func forgetSession(p *journal.Progress) {
	if p.Attempt.Briefed {
		p.Tried = latest(attemptsRecalled, p.Tried, "A worker was interrupted, and its session could not be resumed.")
	}
	p.Attempt.Session = ""
	p.Attempt.Briefed = false
}

// readReport takes the status from the worker's last words, or reminds it to give one.
func (it *item) readReport(said string) result {
	attempt := it.progress.Attempt
	if additions := role.Additions(text.MaskAndClip(said, journal.TextLimit)); len(additions) > 0 && it.Kind == plan.Feedback {
		it.update(func(*journal.Progress) { attempt.Additions = additions })
	}

	if status, ok := role.ReadStatus(said); ok {
		it.record(event.WorkerReport(status))
		return haltOn(it.save(func(p *journal.Progress) {
			attempt.Report = &status
			attempt.Reminders = 0
			p.NoteReport(status)
			remark(p, "Worker", status.String())
		}))
	}

	it.record(event.NoWorkerReport(said))
	if attempt.Reminders >= reminders {
		lastWords := text.MaskAndClip(said, 1<<10)
		return fail(fmt.Sprintf("It ended %d turns with no status block. Its last words: %s", reminders+1, lastWords))
	}
	it.update(func(*journal.Progress) { attempt.Reminders++ })
	it.tell(role.Reminder())
	return proceed()
}

// tell leaves a message for the worker's next turn.
func (it *item) tell(message string) {
	it.place.withdraw()
	_ = it.save(func(p *journal.Progress) { // A failure has halted the run.
		p.Attempt.Next = message
		p.Attempt.Report = nil
	})
	it.record(event.Instruction(message))
}

// unheardSteering returns what the person has said to the run since the worker last heard from it.
func (it *item) unheardSteering() (message string) {
	it.run.books.update(func(s *journal.State) {
		attempt := it.progress.Attempt
		if unheard := s.Steered - attempt.Steered; unheard > 0 && attempt.Calls < it.run.settings.MaxTurnsPerItem {
			message = role.Steered(latest(unheard, s.Steering))
			attempt.Steered = s.Steered
		}
	})
	return message
}

// remark adds to the exchange that the conductor and a later worker are shown.
func remark(p *journal.Progress, speaker, said string) {
	p.Exchange = append(p.Exchange, speaker+": "+text.MaskAndClip(said, journal.TextLimit/2))
	for len(strings.Join(p.Exchange, "")) > exchangeLimit {
		p.Exchange = p.Exchange[1:]
	}
}

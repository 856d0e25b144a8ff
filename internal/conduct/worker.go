package conduct

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"sync/atomic"

	"leopold/internal/agent"
	"leopold/internal/conduct/crew"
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
	// exchangeLimit bounds what is kept of the talk about an item.
	exchangeLimit = 32 << 10
)

// awaitReport runs the worker's turns until the attempt has its report.
func (it *item) awaitReport(ctx context.Context) result {
	var sofar setbacks
	for it.progress.Attempt.Report == nil {
		var answered atomic.Bool
		turn, err := it.turn(ctx, &answered)
		failure, failed := errors.AsType[*agent.Failure](err)
		if err != nil && !failed {
			return haltOn(err)
		}
		if err := it.inspectChanges(ctx); err != nil {
			return haltOn(err)
		}

		if answered.Load() {
			sofar.revived = 0
		}
		var outcome result
		if failed {
			outcome = it.recoverWorker(failure, &sofar)
		} else {
			outcome = it.readReport(turn.Text)
		}
		if !outcome.ok() {
			return outcome
		}
	}
	return proceed()
}

// turn sends the worker what it has not heard, and waits for it to stop. It sets answered once the model has.
func (it *item) turn(ctx context.Context, answered *atomic.Bool) (agent.Turn, error) {
	attempt := it.progress.Attempt
	left := it.run.settings.MaxTurnsPerItem - attempt.Calls
	if left <= 0 {
		return agent.Turn{}, &agent.Failure{Kind: agent.OutOfTurns}
	}

	if err := it.beginWork(ctx); err != nil {
		return agent.Turn{}, err
	}
	it.noteOwnFiles()
	if it.worker == nil {
		if err := it.startWorker(); err != nil {
			return agent.Turn{}, err
		}
	}
	dossier, err := it.openingDossier(ctx)
	if err != nil {
		return agent.Turn{}, err
	}
	opening := role.Opening(dossier)

	// The counts are saved with the charge that follows each call.
	return it.worker.Send(ctx, agent.Message{
		Text:              it.nextMessage(opening),
		AfterCompaction:   role.AfterCompaction(opening, paragraphs(attempt.Heard, attempt.Next)),
		MaxCalls:          left,
		Called:            func() { it.update(func(*journal.Progress) { attempt.Calls++ }) },
		AllowSubagentCall: func() bool { return it.allowSubagentCall(attempt) },
		Delivered: func() {
			answered.Store(true)
			it.noteDelivery()
		},
	})
}

// allowSubagentCall counts a subagent's model call against the attempt, unless that has none left.
func (it *item) allowSubagentCall(attempt *journal.Attempt) (allowed bool) {
	it.update(func(*journal.Progress) {
		if allowed = attempt.SubagentCalls < crew.SubagentShare*it.run.settings.MaxTurnsPerItem; allowed {
			attempt.SubagentCalls++
		}
	})
	return allowed
}

// noteDelivery keeps a crash from sending a message twice. It is saved with the charge that follows it.
func (it *item) noteDelivery() {
	it.update(func(p *journal.Progress) {
		p.Attempt.Briefed = true
		p.Attempt.Heard = paragraphs(p.Attempt.Heard, p.Attempt.Next)
		p.Attempt.Next = ""
		p.Attempt.Base = p.Start.Tree
	})
}

func (it *item) nextMessage(opening string) string {
	attempt := it.progress.Attempt
	if !attempt.Briefed {
		return paragraphs(opening, attempt.Next)
	}

	message := cmp.Or(attempt.Next, role.CarryOn())
	if attempt.Base != "" && attempt.Base != it.progress.Start.Tree {
		message = paragraphs(role.OthersWorkTakenIn(), message)
	}
	if it.run.config.Hosted {
		return role.Restated(it.Item, message)
	}
	return message
}

func (it *item) startWorker() error {
	player := it.run.crew.Pick(role.Worker)
	if err := it.handOverTo(player.Profile); err != nil {
		return err
	}
	rating := it.rating(nil)

	post := it.post()
	post.Mark = it.mark.Sub(workerMark)
	post.InTurn = &it.inTurn
	post.Site.ReadOnly = it.Kind != plan.Work
	it.permit(&post)
	charge := post.Charge
	post.Charge = func(call journal.Charge) {
		charge(call)
		it.warmPanel(rating)
	}

	it.worker = it.run.crew.StartWith(player, role.Worker, post, agent.Spec{
		Access: agent.Work,
		Effort: rating.Effort,
		Resume: it.progress.Attempt.Session,
		Track:  it.noteWritten,
		Named: func(id agent.SessionID) {
			_ = it.save(func(p *journal.Progress) { p.Attempt.Session = id }) // A failure has halted the run.
		},
	})
	return nil
}

// closeWorker ends the worker's process and whatever its commands left running. The session can be resumed.
func (it *item) closeWorker() {
	if it.worker != nil {
		it.worker.Close()
		it.worker = nil
		it.run.config.Lock.Sweep(it.mark.Sub(workerMark))
	}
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
			attempt.Heard = ""
			attempt.Reminders = 0
			p.NoteReport(status)
			remark(p, "Worker", status.String())
		}))
	}

	it.record(event.NoWorkerReport(said))
	if attempt.Reminders >= reminders {
		lastWords := text.MaskAndClip(said, 1<<10)
		return fail(fmt.Sprintf("It ended %d turns with no status block.", reminders+1)).showing(lastWords)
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
	it.record(event.Instruction(role.Unfenced(message)))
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

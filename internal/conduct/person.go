package conduct

import (
	"context"
	"errors"
	"strings"

	"leopold/internal/brief"
	"leopold/internal/journal"
	"leopold/internal/plan"
	"leopold/internal/role"
	"leopold/internal/text"
)

const steeringKept = 10

// escalate holds the item for the person's answer. The worker will hear that along with pending.
func (it *item) escalate(status journal.Status, verdict role.Verdict, pending string) error {
	question := verdict.Message
	if status.Question != "" && !strings.Contains(question, status.Question) {
		question = "The worker asks: " + status.Question + "\nThe conductor: " + question
	}
	it.update(func(p *journal.Progress) { p.Attempt.Next = pending })
	return it.askPerson(question)
}

func (it *item) askPerson(question string) error {
	r := it.run
	var held *stop
	it.save(func(p *journal.Progress) {
		p.Question, p.Phase = clip(question, textLimit), journal.Held
		held = asking(p)
	})
	it.record(journal.Event{Name: journal.PhaseChange, Phase: journal.Held})
	it.record(journal.Event{Name: journal.Question, Text: question})
	// Otherwise the run is about to stop, and to say all this then.
	if r.Wait || r.Attended || r.settings.Parallel > 1 {
		r.notify(held.reason.Headline(), held.detail+"\nReply with `leopold answer \"...\"`.", held.reason)
	}
	return errHeld
}

// TakeNotes acts on the answers and steering in the inbox while no run is going on.
func (r *Run) TakeNotes() error {
	ctx, halt := context.WithCancelCause(context.Background())
	defer halt(nil)
	r.halt = halt
	r.takeNotes()
	return context.Cause(ctx)
}

// takeNotes acts on the inbox, unless that is in hand.
func (r *Run) takeNotes() {
	if r.reading.TryLock() {
		defer r.reading.Unlock()
		r.readInbox()
	}
}

func (r *Run) readInbox() {
	for _, note := range r.Store.Inbox() {
		var err error
		if note.Answers == "" {
			err = r.steer(note.Text)
		} else {
			err = r.answer(note.Answers, note.Text)
		}
		if errors.Is(err, errHeld) {
			continue
		}
		if r.must(err) != nil || r.must(r.Store.Discard(note)) != nil {
			return
		}
	}
}

func (r *Run) steer(steering string) error {
	r.record(journal.Event{Name: journal.Steer, Text: steering})
	if err := r.decide(personsDecision(brief.ByPersonSteering, "Steering", "The person directed the run.", steering, "`leopold steer` with a new direction."), journal.Event{}); err != nil {
		return err
	}
	return r.save(func(s *journal.State) {
		s.Steering, s.Steered = latest(steeringKept, s.Steering, steering), s.Steered+1
	})
}

// unheardSteering returns what the person has said to the run since the worker last heard from it.
func (it *item) unheardSteering() (message string) {
	it.run.update(func(s *journal.State) {
		attempt := it.progress.Attempt
		if unheard := s.Steered - attempt.Steered; unheard > 0 && attempt.Calls < it.run.settings.MaxTurnsPerItem {
			message, attempt.Steered = role.Steered(latest(unheard, s.Steering)), s.Steered
		}
	})
	return message
}

// answer gives the person's words to the worker that asked, or closes the item that was theirs to do.
// It returns errHeld if the item has not quite stopped yet.
func (r *Run) answer(id plan.ID, answer string) error {
	var progress journal.Progress
	var running bool
	r.update(func(s *journal.State) {
		if s.Items[id] != nil {
			progress, running = *s.Items[id], r.running[id] != nil
		}
	})
	if progress.Question == "" || progress.Closing != nil {
		r.warn("An answer came for a question that is no longer open: " + answer)
		return nil
	}
	if running {
		return errHeld
	}
	r.record(progress.About(id, journal.Event{Name: journal.Answer, Text: answer}))
	title := "Your answer on: " + text.Line(progress.Title, 80)
	if err := r.decide(personsDecision(brief.ByPersonAnswering, title, progress.Question, answer, "`leopold undo` the item, and answer anew."), progress.About(id, journal.Event{})); err != nil {
		return err
	}
	err := r.save(func(s *journal.State) {
		p := s.Items[id]
		switch {
		case p == nil:
			progress.Kind = "" // It has left the plan meanwhile.
		case p.Kind == plan.Human:
			seal(s, id, &journal.Closing{Entry: journal.Finished{Summary: answer}})
		default:
			remark(p, "The person", answer)
			p.Question, p.Attempt.Report = "", nil
			p.Attempt.Next = strings.TrimSpace(role.PersonSays(answer) + "\n\n" + p.Attempt.Next)
			// The worker that asked is the one to hear it, even if asking took its last turn.
			if p.Attempt.Calls >= r.settings.MaxTurnsPerItem {
				p.Attempt.Calls = 0
			}
			r.announceChange()
		}
	})
	if err != nil || progress.Kind != plan.Human {
		return err
	}
	return r.finish(context.Background(), id)
}

func personsDecision(by brief.Decider, title, fork, said, reversal string) brief.Decision {
	return brief.Decision{By: by, Title: title, Fork: fork, Decision: said, Why: "The person said so.", Reversal: reversal}
}

package conduct

import (
	"errors"
	"fmt"
	"slices"
	"sync"

	"leopold/internal/brief"
	"leopold/internal/conduct/planfile"
	"leopold/internal/journal"
	"leopold/internal/journal/event"
	"leopold/internal/journal/inbox"
	"leopold/internal/plan"
	"leopold/internal/role"
	"leopold/internal/text"
)

const steeringKept = 10

// A desk acts on the notes in the inbox, which are what the person says to a run:
// their answers, their steering, and their feedback on finished items.
type desk struct {
	books    *books
	settings brief.Settings
	// running reports whether an item's goroutine still has its progress.
	running func(plan.ID) bool
	// beforeNote, if set, is called before a note takes effect.
	beforeNote func()

	mu sync.Mutex
}

// TakeNotes acts on the notes that wait for a run which is stopped.
func TakeNotes(records Records, settings brief.Settings) error {
	d := &desk{books: newBooks(records), settings: settings, running: func(plan.ID) bool { return false }}
	return d.read()
}

// poll acts on the waiting notes, unless that is already being done.
func (d *desk) poll() error {
	if !d.mu.TryLock() {
		return nil
	}
	defer d.mu.Unlock()
	return d.read()
}

// clear acts on every note that has come by now.
func (d *desk) clear() error {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.read()
}

// holdsRevision reports whether a note waits that will add to the plan.
func (d *desk) holdsRevision() bool {
	return slices.ContainsFunc(d.books.store.Inbox(), func(note inbox.Note) bool { return note.Revises != "" })
}

func (d *desk) read() error {
	for _, note := range d.books.store.Inbox() {
		if d.beforeNote != nil {
			d.beforeNote()
		}
		progress, _ := d.books.progress(note.Answers)
		open := progress.Question != "" && progress.Closing == nil

		var err error
		switch {
		case note.Revises != "":
			err = d.revise(note.Revises, note.Text)
		case note.Steers() && note.Run != "" && note.Run != d.books.runID:
			d.books.warn("Steering came too late for the run that it was meant for: %s", note.Text)
		case note.Steers():
			err = d.steer(note.Text)
		case !open:
			d.books.warn("An answer came for a question that is no longer open: %s", note.Text)
		case d.running(note.Answers):
			continue // The item has asked, and has not quite stopped yet.
		default:
			err = d.answer(note, &progress)
		}

		if err == nil {
			err = d.books.store.Discard(note)
		}
		if err != nil {
			return fmt.Errorf("act on your note: %w", err)
		}
	}
	return nil
}

func (d *desk) steer(words string) error {
	d.books.Record(event.Steer(words))
	err := d.books.decide(brief.Decision{
		By:       brief.ByPersonSteering,
		Title:    "Steering",
		Fork:     "The person directed the run.",
		Decision: words,
		Why:      "The person said so.",
		Reversal: "`leopold steer` with a new direction. It ends with this run in any case.",
	})
	if err != nil {
		return err
	}

	return d.books.save(func(s *journal.State) {
		s.Steering = latest(steeringKept, s.Steering, words)
		s.Steered++
	})
}

// revise adds an item that reworks a finished one. It can be done twice.
func (d *desk) revise(id plan.ID, feedback string) error {
	item, err := d.books.plan.Add(func(p *plan.Plan) (*plan.Plan, error) { return p.AppendRevision(id, feedback) })
	if errors.Is(err, planfile.ErrNotAdded) {
		d.books.warn("Your revision was not added, as %v. It said: %s", err, feedback)
		return nil
	}
	if err != nil || item == nil {
		return err
	}

	d.books.Record(event.RevisionAdded(item))
	d.books.changed.ring()
	return nil
}

// answer gives the person's words to the worker that asked, or ticks the item that was theirs to do.
func (d *desk) answer(note inbox.Note, asked *journal.Progress) error {
	id := note.Answers
	words := note.Text
	why := "The person said so."
	reversal := "`leopold undo --only` the item, and answer anew."
	if note.Allows {
		why = "The person said so, and allowed the commands that the lock had denied."
		reversal = "Leopold cannot take back what the commands that you allowed have done. " +
			"`leopold undo --only` takes back only the item's files."
	}

	d.books.Record(asked.About(id, event.Answer(words)))
	err := d.books.decide(brief.Decision{
		By:       brief.ByPersonAnswering,
		Item:     id,
		Title:    "Your answer on: " + text.Line(asked.Title, 80),
		Fork:     asked.Asked(),
		Decision: words,
		Why:      why,
		Reversal: reversal,
	})
	if err != nil {
		return err
	}

	sealed := false
	err = d.books.save(func(s *journal.State) {
		switch p := s.Items[id]; {
		case p == nil:
			// It has left the plan meanwhile.
		case p.Kind == plan.Human:
			seal(s, id, &journal.Closing{Entry: journal.Finished{Summary: words}})
			sealed = true
		default:
			d.passOn(p, words, note.Allows)
		}
	})
	d.books.changed.ring()
	if err != nil || !sealed {
		return err
	}
	return d.books.tick(id)
}

// passOn leaves an answer for the worker that asked. If it allows, the item may run what the lock has denied in it.
func (d *desk) passOn(p *journal.Progress, words string, allows bool) {
	remark(p, "The person", words)
	message := role.PersonSays(p.Asked(), words)
	if len(p.Permits.Denied) > 0 {
		message = paragraphs(message, role.AboutDenied(allows))
	}
	if allows {
		remark(p, "Leopold", "The person allowed, for this item:\n"+lines(p.Permits.DeniedCommands()...))
		p.Permits.GrantDenied()
	}

	attempt := p.Attempt
	attempt.Report = nil
	attempt.Next = paragraphs(message, attempt.Next)
	p.Question = ""
	p.Options = nil

	// That worker is the one to hear it, even if asking took its last turn.
	if attempt.Calls >= d.settings.MaxTurnsPerItem {
		attempt.Calls = 0
	}
}

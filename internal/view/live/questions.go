package live

import (
	"os"
	"slices"
	"strings"

	"leopold/internal/journal"
	"leopold/internal/journal/inbox"
	"leopold/internal/plan"
	"leopold/internal/project"
)

// questions puts the run's questions to the person, one at a time, oldest first.
type questions struct {
	project project.Project
	in, out *os.File

	waiting []journal.Event
	// prompt, if there is one, is for waiting[0].
	prompt *prompt
	ended  bool
	// withdrawn is told of each question whose prompt has closed.
	withdrawn func(journal.Event)
}

func (q *questions) observe(e journal.Event) {
	switch e.Name {
	case journal.Question:
		q.forget(e.ID)
		q.waiting = append(q.waiting, e)
	case journal.Answer, journal.ItemLeft, journal.ItemDone:
		q.forget(e.ID)
	default:
	}
}

// forget drops an item's question, and closes the prompt if it is for that one.
func (q *questions) forget(id plan.ID) {
	if i := slices.IndexFunc(q.waiting, func(w journal.Event) bool { return w.ID == id }); i >= 0 {
		if i == 0 {
			q.withdraw()
		}
		q.waiting = slices.Delete(q.waiting, i, i+1)
	}
}

// due returns the question that should be asked now.
func (q *questions) due() (journal.Event, bool) {
	if q.ended || q.prompt != nil || len(q.waiting) == 0 || !CanAsk(q.in, q.out) {
		return journal.Event{}, false
	}
	return q.waiting[0], true
}

// open reports whether the terminal could be taken. If not, `leopold answer` still works.
func (q *questions) open(label string) bool {
	q.prompt = openPrompt(q.in, q.out, label, false)
	q.ended = q.prompt == nil
	return !q.ended
}

// asked returns the question that the prompt is open for, if it is.
func (q *questions) asked() (journal.Event, bool) {
	if q.prompt != nil && q.prompt.interrupted() {
		q.end()
	}
	if q.prompt == nil {
		return journal.Event{}, false
	}
	return q.waiting[0], true
}

// answers is nil, and so never ready, while nothing is asked.
func (q *questions) answers() <-chan string {
	if q.prompt == nil {
		return nil
	}
	return q.prompt.answer
}

// allowWord begins an answer that also allows the denied commands, as it does on the command line.
const allowWord = "--allow"

// post hands an answer to the run. If it is refused, the question is due again.
func (q *questions) post(answer string) error {
	q.withdraw()

	rest, allows := strings.CutPrefix(answer+" ", allowWord+" ")
	if err := inbox.PostAnswerTo(q.project, q.waiting[0].ID, strings.TrimSpace(rest), allows); err != nil {
		return err
	}
	q.waiting = q.waiting[1:]
	return nil
}

func (q *questions) withdraw() {
	if q.prompt != nil {
		q.prompt.close()
		q.prompt = nil
		q.withdrawn(q.waiting[0])
	}
}

func (q *questions) end() {
	q.withdraw()
	q.ended = true
}

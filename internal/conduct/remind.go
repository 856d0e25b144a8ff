package conduct

import (
	"leopold/internal/journal"
	"leopold/internal/plan"
)

// questionNotice tells the person of an item's question while the run goes on.
func questionNotice(id plan.ID, p *journal.Progress) journal.Notice {
	asked := asking(p)
	return journal.Notice{
		Title:   asked.Reason.Headline(),
		Body:    asked.Detail + "\nReply with `leopold answer \"...\"`.",
		Reason:  asked.Reason,
		Item:    id,
		Options: p.Options,
	}
}

// remindOfQuestions sends again the questions of an earlier launch, if this one is to wait for their answers.
// It would otherwise wait in silence, and the buttons of the earlier notices ended with that launch.
func (r *Run) remindOfQuestions() {
	if !r.config.Wait {
		return
	}

	var notices []journal.Notice
	r.books.update(func(s *journal.State) {
		for _, id := range s.Asking() {
			notices = append(notices, questionNotice(id, s.Items[id]))
		}
	})
	for _, notice := range notices {
		r.overseer.Notify(notice)
	}
}

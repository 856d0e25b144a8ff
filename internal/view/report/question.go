package report

import (
	"slices"
	"strings"

	"leopold/internal/journal/inbox"
	"leopold/internal/plan"
	"leopold/internal/text"
)

// A Question is an item that waits for the person.
type Question struct {
	ID     plan.ID `json:"id"`
	Number int     `json:"index"`
	Title  string  `json:"item"`
	// Text is all of the question. Asks, Options and Denied are its parts.
	Text    string   `json:"question"`
	Asks    string   `json:"asks"`
	Options []string `json:"options,omitempty"`
	// Denied are the commands that the lock has denied in the item, which an answer can allow.
	Denied []string `json:"denied,omitempty"`
	// Human says that the item itself is theirs to do. Asks then has what the plan says beyond its title.
	Human bool `json:"human,omitempty"`
	// Answered says that an answer waits for the run to take it, and Answer is that answer.
	Answered bool   `json:"answered"`
	Answer   string `json:"answer,omitempty"`
	// Allows says that the answer allows what was denied.
	Allows bool `json:"allows,omitempty"`
}

// Questions returns what waits for the person, in plan order.
func (m *Mission) Questions() []Question {
	questions := []Question{}
	for _, id := range m.State.Asking() {
		progress := m.State.Items[id]
		answer, answered := inbox.Answer(m.Inbox, id)
		q := Question{
			ID:       id,
			Number:   progress.Number,
			Title:    text.Safe(progress.Title),
			Text:     text.Safe(progress.Asked()),
			Asks:     text.Safe(progress.Question),
			Options:  safeAll(progress.Options),
			Denied:   safeAll(progress.Permits.DeniedCommands()),
			Human:    progress.Kind == plan.Human,
			Answered: answered,
			Answer:   text.Safe(answer.Text),
			Allows:   answer.Allows,
		}

		if item, planned := m.Item(id); planned && q.Human {
			q.Asks = strings.TrimSpace(item.Body())
		}
		questions = append(questions, q)
	}
	return questions
}

func (o Overview) unanswered() int {
	answered := func(id plan.ID) bool {
		_, waits := inbox.Answer(o.Inbox, id)
		return waits
	}
	return len(slices.DeleteFunc(o.State.Asking(), answered))
}

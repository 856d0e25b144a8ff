package dashboard

import (
	"context"
	"errors"
	"slices"

	"leopold/internal/journal/inbox"
	"leopold/internal/plan"
	"leopold/internal/text"
	"leopold/internal/view/report"
)

func (d *Dashboard) stop(context.Context, struct{}) (string, error) {
	if !d.hub.mission().Live() {
		return "", errors.New("no run is live, so there is nothing to stop")
	}
	return "", inbox.RequestStop(d.project)
}

type steering struct {
	Text string `json:"text"`
}

func (d *Dashboard) steer(_ context.Context, s steering) (string, error) {
	if err := inbox.PostSteering(d.project, s.Text); err != nil {
		return "", err
	}
	if d.hub.mission().Live() {
		return "Sent to the run: " + text.Line(text.Safe(s.Text), 200), nil
	}
	return d.project.Worktree.Advise("Saved. It reaches the next `leopold run`."), nil
}

// An answer comes with all that the person had before them: the question, and any answer that was waiting.
type answer struct {
	Item     plan.ID `json:"id"`
	Question string  `json:"question"`
	Seen     string  `json:"seen"`
	Text     string  `json:"text"`
	Allow    bool    `json:"allow"`
}

func (d *Dashboard) answer(_ context.Context, a answer) (string, error) {
	questions := d.hub.mission().Questions()
	i := slices.IndexFunc(questions, func(q report.Question) bool { return q.ID == a.Item && q.Text == a.Question })
	if i < 0 {
		return "", inbox.ErrNotAsking
	}

	note := inbox.Note{Answers: a.Item, Text: a.Text, Allows: a.Allow && len(questions[i].Denied) > 0}
	return "", inbox.PostReply(d.project, note, a.Seen)
}

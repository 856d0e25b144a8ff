package conduct_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"leopold/internal/journal"
	"leopold/internal/journal/inbox"
)

func TestALaunchThatWaitsSendsTheOpenQuestionAgain(t *testing.T) {
	story(t, []string{"@human Approve f1"}, func(t *testing.T, w *world) {
		w.ends(t, journal.AwaitingHuman, "-")
		asking := w.state().Asking()[0]

		w.notices = nil
		w.waits = true
		time.AfterFunc(time.Minute, func() {
			w.look(func() { w.inbox = []inbox.Note{{Answers: asking, Text: "Yes."}} })
		})
		w.ends(t, journal.PlanComplete, "x")
		assert.Equal(t, asking, w.notices[0].Item)
	})
}

package conduct_test

import (
	"slices"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"leopold/internal/agent"
	"leopold/internal/journal"
	"leopold/internal/journal/inbox"
	"leopold/internal/role"
)

const dropping = "dropdb app --password " + secret

// newDroppingWorld has workers that cannot finish without a command which the lock denies, and so go to the person.
// It returns the files of the items in which the command has run.
func newDroppingWorld(items ...string) (w *world, dropped map[string]bool) {
	w = newWorld(1, items...)
	dropped = map[string]bool{}

	w.model.during = func(s *session, _ agent.Message) (agent.Turn, error) {
		switch {
		case s.role != role.Worker:
		case slices.Contains(s.spec.Env, "GRANTED="+dropping):
			w.look(func() { dropped[s.file] = true })
		default:
			denial := agent.Denial{Rule: "destroy", Action: dropping, Reason: "Refused " + dropping, Allowable: dropping}
			s.spec.Observe(agent.Activity{Tool: "shell", Denial: &denial})
		}
		return agent.Turn{}, nil
	}
	w.model.lastWords = func(s *session) string {
		if dropped[s.file] {
			return statusBlock("done", "Dropped.")
		}
		return statusBlock("needs-decision", "It was denied.")
	}
	w.model.answer = func(s *session) role.Reply {
		if s.role == role.Conductor && !dropped[s.file] {
			return role.Verdict{Ruling: role.Escalate, Message: "Your call."}
		}
		return nil
	}
	return w, dropped
}

func (w *world) answerFirst(note inbox.Note) {
	note.Answers = w.state().Asking()[0]
	w.inbox = []inbox.Note{note}
}

func TestADenialRepeatsNoSecret(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w, _ := newDroppingWorld("Make f1")
		w.run(t)

		denied := w.named(journal.GuardBlock)[0]
		assert.Equal(t, "dropdb app --password [masked]", denied.Action)
		assert.Equal(t, "Refused dropdb app --password [masked]", denied.Text)
	})
}

func TestOnlyAnAnswerThatAllowsFreesWhatWasDeniedAndOnlyInItsItem(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w, dropped := newDroppingWorld("Make f1", "Make f2")
		var heard []string
		w.model.hear = func(_ *session, message string) { heard = append(heard, message) }
		w.run(t)

		const shown = "dropdb app --password [masked]"
		question := w.named(journal.Question)[0]
		assert.Equal(t, []string{shown}, question.Denied)
		assert.Contains(t, question.Text, shown)
		assert.Contains(t, w.notices[0].Body, shown)
		assert.Contains(t, strings.Join(heard, ""), "The lock denied these commands")

		w.answerFirst(inbox.Note{Text: "Sounds fine."})
		w.run(t)
		assert.Empty(t, dropped)
		assert.Contains(t, strings.Join(heard, ""), "the lock still denies those")

		w.answerFirst(inbox.Note{Text: "Go ahead.", Allows: true})
		w.run(t)
		assert.Equal(t, map[string]bool{"f1": true}, dropped)
		assert.Equal(t, "x-", w.ticks())
	})
}

func TestWhatThePersonHasAllowedOutlivesACrashAtAnyStep(t *testing.T) {
	for step, finished := 1, false; !finished; step++ {
		synctest.Test(t, func(t *testing.T) {
			w, dropped := newDroppingWorld("Make f1")
			w.run(t)
			w.answerFirst(inbox.Note{Text: "Go ahead.", Allows: true})

			w.crashAt = w.steps + step
			if _, finished = w.run(t); !finished {
				w.run(t)
			}
			require.True(t, dropped["f1"], "after a crash at step %d", step)
			require.Equal(t, "x", w.ticks())
		})
		if t.Failed() {
			return
		}
	}
}

func TestAToolItemThatAppearsDuringTheRunIsNotThePersons(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := newWorld(1, "Make f1", "@tool `drop early`", "@human Look")
		w.model.afterWork = func(s *session) {
			s.planFile = append(s.planFile, "- [ ] @tool `drop late`\n"...)
			w.model.afterWork = func(*session) {}
		}
		w.run(t)

		// What the person adds while the run is stopped is theirs, and the stop does not make the other so.
		w.planFile = []byte(strings.Replace(string(w.planFile), "- [ ] @tool `drop late`",
			"- [ ] @tool `drop between`\n- [ ] @tool `drop late`", 1))
		w.answerFirst(inbox.Note{Text: "Seen."})
		w.run(t)

		assert.Equal(t, "xxxx-", w.ticks())
		require.NotEmpty(t, w.named(journal.GuardBlock))
		assert.Equal(t, "drop late", w.named(journal.GuardBlock)[0].Command)
	})
}

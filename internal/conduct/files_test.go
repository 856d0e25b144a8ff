package conduct_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"leopold/internal/backup"
	"leopold/internal/journal"
	"leopold/internal/role"
)

func TestWhatThePersonSavesDuringAReviewIsNoPartOfTheItem(t *testing.T) {
	story(t, []string{"Make f1"}, func(t *testing.T, w *world) {
		// The conductor sends the work back once, so that it is measured again after the edit.
		w.model.answer = func(s *session) role.Reply {
			if s.role != role.Conductor || s.files()["notes"] != "" {
				return nil
			}
			s.files()["notes"] = "mine"
			return role.Verdict{Ruling: role.Answer, Message: "Look again."}
		}

		w.ends(t, journal.PlanComplete, "x")
		assert.Equal(t, []string{"f1"}, w.ledger["Make f1"].Files)
		assert.Equal(t, "mine", w.trees[w.ledger["Make f1"].Before]["notes"])
	})
}

func TestAWorkerHearsOnceThatAFileWasPutBack(t *testing.T) {
	story(t, []string{"Make f1"}, func(t *testing.T, w *world) {
		w.custody.ignored.Untold = []string{".env"}

		w.ends(t, journal.PlanComplete, "x")
		assert.Equal(t, role.Unfenced(role.PutBack([]string{".env"})), w.instructions())
	})
}

func TestChangesToIgnoredFilesReachTheJudgesAndTheLedger(t *testing.T) {
	story(t, []string{"Make f1"}, func(t *testing.T, w *world) {
		w.custody.ignored = backup.Changes{Changed: []string{"dev.sqlite"}, Deleted: []string{"old.pem"}}
		told := map[role.Name]string{}
		w.model.hear = func(s *session, message string) { told[s.role] = message }

		w.ends(t, journal.PlanComplete, "x")
		for _, judge := range []role.Name{role.Conductor, role.Reviewer} {
			assert.Contains(t, told[judge], "dev.sqlite")
			assert.Contains(t, told[judge], "old.pem")
		}
		assert.Equal(t, journal.IgnoredChanges{Changed: []string{"dev.sqlite"}, Deleted: []string{"old.pem"}},
			w.ledger["Make f1"].Ignored)
	})
}

func TestSourceThatGitIgnoresIsADoubt(t *testing.T) {
	story(t, []string{"Make f1"}, func(t *testing.T, w *world) {
		w.settings.MaxFailures = 1
		w.custody.ignored.Made = []string{"lib/util.py"}

		w.ends(t, journal.RepeatedFailure, "-")
		assert.Contains(t, w.instructions(), "Leopold doubt: ignored_source")
	})
}

func TestAGateIsNotShownWhatThePersonSavedDuringTheRun(t *testing.T) {
	story(t, []string{"Make f1", "@gate Judge f2"}, func(t *testing.T, w *world) {
		heard := w.overhear(role.Worker)
		overhear := w.model.answer
		w.model.answer = func(s *session) role.Reply {
			if s.role == role.Conductor {
				s.files()["notes"] = "my notes"
			}
			return overhear(s)
		}

		w.ends(t, journal.PlanComplete, "xx")
		assert.Contains(t, (*heard)[1], "+f1=good")
		assert.NotContains(t, (*heard)[1], "my notes")
	})
}

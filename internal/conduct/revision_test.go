package conduct_test

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"leopold/internal/journal"
	"leopold/internal/journal/inbox"
	"leopold/internal/plan"
	"leopold/internal/role"
)

func (w *world) feedbackOnFirstItem() inbox.Note {
	return inbox.Note{Revises: plan.Parse("PLAN.md", w.planFile).Items[0].ID, Text: "Once more.\nf1:1: tidy this"}
}

func TestARevisionArrivesWithWhatItRevises(t *testing.T) {
	for _, name := range []role.Name{role.Worker, role.Conductor, role.Reviewer} {
		story(t, []string{"Make f1\n  with care"}, func(t *testing.T, w *world) {
			w.says(report("STATUS: done", "SUMMARY: Made it by hand."), report("STATUS: done"))
			w.ends(t, journal.PlanComplete, "x")

			// The note came just too late for that launch.
			w.inbox = append(w.inbox, w.feedbackOnFirstItem())
			heard := w.overhear(name)
			w.ends(t, journal.PlanComplete, "xx")

			require.NotEmpty(t, *heard)
			first := (*heard)[0]
			assert.Regexp(t, `(?s)f1:1: tidy this.*result of item 1\b.*Make f1\s+with care.*Made it by hand`, first)
			assert.Equal(t, name == role.Worker, strings.Contains(first, "<data from=\"the earlier diff\">\n+f1="))
		})
	}
}

func TestARevisionOfARewordedItemStillGetsItsDiff(t *testing.T) {
	story(t, []string{"Make f1"}, func(t *testing.T, w *world) {
		w.ends(t, journal.PlanComplete, "x")

		w.planFile = []byte("- [x] Make f1 with care\n")
		w.inbox = append(w.inbox, w.feedbackOnFirstItem())
		heard := w.overhear(role.Worker)
		w.ends(t, journal.PlanComplete, "xx")
		assert.Contains(t, (*heard)[0], "<data from=\"the earlier diff\">\n+f1=")
	})
}

func TestARevisionDuringARunIsAddedOnceThroughACrashAtEveryStep(t *testing.T) {
	for at, crashed := 1, true; crashed; at++ {
		story(t, two, func(t *testing.T, w *world) {
			w.model.latency = func(role.Name, string) time.Duration { return time.Second }
			posted := false
			w.afterStep = func() {
				if !posted && strings.HasPrefix(string(w.planFile), "- [x]") {
					posted = true
					w.inbox = append(w.inbox, w.feedbackOnFirstItem())
				}
			}

			w.crashAt = at
			_, alive := w.run(t)
			crashed = !alive
			w.crashAt = 0
			if crashed {
				w.ends(t, journal.PlanComplete, "xxx")
			}
			assert.Equal(t, "xxx", w.ticks())
			assert.Empty(t, w.inbox)
		})
	}
}

func TestSteeringNeverReachesALaterRun(t *testing.T) {
	story(t, []string{"Make f1"}, func(t *testing.T, w *world) {
		w.inbox = []inbox.Note{{Text: "Use tabs."}}
		w.ends(t, journal.PlanComplete, "x")

		w.inbox = []inbox.Note{{Run: w.state().Run, Text: "Use tabs, I said."}}
		w.planFile = append(w.planFile, "- [ ] Make f2\n"...)
		heard := w.overhear(role.Worker)
		w.ends(t, journal.PlanComplete, "xx")
		assert.NotContains(t, strings.Join(*heard, ""), "Use tabs")
	})
}

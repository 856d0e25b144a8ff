package conduct_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"leopold/internal/journal"
)

func TestNothingIsSaidToBeInReviewWhenReviewIsOff(t *testing.T) {
	for _, review := range []bool{true, false} {
		story(t, []string{"Make f1"}, func(t *testing.T, w *world) {
			w.settings.Review = review
			w.ends(t, journal.PlanComplete, "x")

			reviewed := false
			for _, e := range w.named(journal.PhaseChange) {
				reviewed = reviewed || e.Phase == journal.Reviewing
			}
			assert.Equal(t, review, reviewed)
		})
	}
}

func TestAFailureKeepsLeopoldsWordsApartFromAChecksOutput(t *testing.T) {
	story(t, []string{"Make f1"}, func(t *testing.T, w *world) {
		w.flake = func() bool { return w.checkRuns > 1 }
		w.ends(t, journal.RepeatedFailure, "-")

		state := w.state()
		last := state.Items[state.Unfinished()[0]].LastFailure
		assert.Equal(t, "The checks stayed red.", last.Why)
		assert.NotEmpty(t, last.Output)
		assert.Equal(t, last.Output, state.StoppedCause.Output)
		assert.Equal(t, state.StoppedCause.String(), state.StoppedDetail)
		assert.Equal(t, last.Why, w.named(journal.ItemIncomplete)[0].Detail)

		assert.Contains(t, w.instructions(), "red")
		assert.NotContains(t, w.instructions(), "<data")
	})
}

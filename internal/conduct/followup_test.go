package conduct_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"leopold/internal/journal"
	"leopold/internal/role"
)

func TestAFollowUpArrivesWithItsParent(t *testing.T) {
	for _, name := range []role.Name{role.Worker, role.Conductor, role.Reviewer} {
		story(t, []string{"Make f1\n  with care"}, func(t *testing.T, w *world) {
			w.says(report("STATUS: done", "SUMMARY: Made it by hand."), report("STATUS: done"))
			w.ends(t, journal.PlanComplete, "x")

			w.planFile = append(w.planFile, "  - [ ] Make f2\n"...)
			heard := w.overhear(name)
			result, _ := w.run(t)
			require.Equal(t, journal.PlanComplete, result.Reason)

			require.NotEmpty(t, *heard)
			assert.Regexp(t, `(?s)follows up item 1\b.*Make f1\s+with care.*Made it by hand`, (*heard)[0])
		})
	}
}

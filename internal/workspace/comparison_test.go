package workspace

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAComparisonAgreesWithADiffFromItsBase(t *testing.T) {
	f := newFixture(t, "echo 1 > a; echo 1 > b; commit")
	base := f.checkpoint().Tree
	comparison := f.w.repo.CompareWith(base)
	for _, step := range []struct {
		script  string
		flipped []string
	}{
		{"echo 2 > a; touch c", []string{"a", "c"}},
		{"echo 3 > a", nil},
		{"true", nil},
		{"echo 1 > a; chmod +x b", []string{"a", "b"}},
		{"rm b c; mkdir b; touch b/d", []string{"b/d", "c"}},
		{"rm -r b; echo 1 > b", []string{"b", "b/d"}},
	} {
		tree := f.after(step.script)
		flipped, err := comparison.MoveTo(t.Context(), tree)
		require.NoError(t, err)
		assert.ElementsMatch(t, step.flipped, flipped, step.script)
		changed, err := f.w.repo.Changed(t.Context(), base, tree)
		require.NoError(t, err)
		for _, file := range []string{"a", "b", "b/d", "c"} {
			assert.Equal(t, slices.Contains(changed, file), comparison.Differs(file), "%s after %s", file, step.script)
		}
	}
}

package workspace

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// This means most where the temporary directory ignores letter case, as it does on macOS.
func TestARenameOfLetterCaseLandsFromALane(t *testing.T) {
	for rename, want := range map[string]string{
		"git mv name NAME":                "NAME=1 src/file=2",
		"git mv name NAME; echo 3 > NAME": "NAME=3 src/file=2",
		"git mv src x; git mv x SRC":      "SRC/file=2 name=1",
	} {
		t.Run(rename, func(t *testing.T) {
			t.Parallel()
			f := newFixture(t, `mkdir src; echo 1 > name; echo 2 > src/file; commit
				echo .DS_Store > .git/info/exclude; touch src/.DS_Store`)
			before := f.checkpoint().Tree
			after := f.lane(1, before).after(rename)
			require.Equal(t, want, f.list(after))

			for range 2 { // As after a crash.
				require.NoError(t, f.w.Apply(t.Context(), before, after))
			}
			later := open(f.Dir)
			assert.Equal(t, want, f.list(later.checkpoint().Tree))
			since, err := later.w.CheckpointSince(t.Context(), before)
			require.NoError(t, err)
			assert.Equal(t, want, f.list(since.Tree))

			require.NoError(t, later.w.Apply(t.Context(), after, before))
			assert.Equal(t, before, later.checkpoint().Tree)
			assert.Empty(t, f.Sh("git status --porcelain"))
		})
	}
}

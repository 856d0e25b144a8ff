package workspace

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"testing"

	"leopold/internal/git/gittest"

	"github.com/stretchr/testify/require"
)

// Each round, the person and a lane change files of their own at random, and the lane's change lands.
func TestRandomChangesLandAndComeBack(t *testing.T) {
	for seed := range uint64(4) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			ctx, random := t.Context(), rand.New(rand.NewPCG(seed, 0))
			// Without rename detection, what merges is known beforehand.
			f := newFixture(t, "git config merge.renames false")
			lane := f.lane(1, f.checkpoint().Tree)
			var mine, theirs map[string]string
			for range 6 {
				base := f.checkpoint().Tree
				require.NoError(t, lane.w.Reset(ctx, base, base))
				require.Equal(t, f.Files(), lane.Files())

				newMine, newTheirs := gittest.Mutate(random, mine, "my "), gittest.Mutate(random, theirs, "")
				f.Become(union(newMine, theirs))
				lane.Become(union(mine, newTheirs))
				ours := f.after([]string{"", "git add -A", "commit || true"}[random.IntN(3)])
				merged, err := f.repo.Merge(ctx, base, ours, lane.checkpoint().Tree)
				require.NoError(t, err)
				require.Empty(t, merged.Conflicts)

				for range 2 {
					require.NoError(t, f.w.Apply(ctx, ours, merged.Tree))
					require.Equal(t, union(newMine, newTheirs), f.Files())
				}
				require.Equal(t, merged.Tree, f.checkpoint().Tree)
				require.NoError(t, f.w.Apply(ctx, merged.Tree, ours))
				require.Equal(t, union(newMine, theirs), f.Files())

				require.NoError(t, f.w.Apply(ctx, ours, merged.Tree))
				require.Equal(t, merged.Tree, f.checkpoint().Tree)
				mine, theirs = newMine, newTheirs
			}
		})
	}
}

func union(a, b map[string]string) map[string]string {
	both := map[string]string{}
	maps.Copy(both, a)
	maps.Copy(both, b)
	return both
}

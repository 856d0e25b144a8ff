package workspace

import (
	"path/filepath"
	"testing"
	"time"

	"leopold/internal/git/gittest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"
)

func TestALaneStartsCleanWithThePersonsEditsAndIncludedFiles(t *testing.T) {
	f := newFixture(t, `printf '*.env\nCLAUDE.local.md\n' > .gitignore; printf 'my.env\na\n' > .worktreeinclude; commit first
		echo 1 > a; mkdir d; echo 2 > d/my.env; touch other.env CLAUDE.local.md; echo rules > ../CLAUDE.md`)
	t.Setenv("XDG_STATE_HOME", t.TempDir())
	f = open(f.Dir)
	untouched, want := f.Sh(personal), f.Files()
	lane := f.begin(1, Commands{})
	assert.Equal(t, want, lane.Files())
	assert.Empty(t, lane.Sh("git status --porcelain"))
	assert.Equal(t, startMessage+"\nfirst", lane.Sh("git log --format=%s"))
	assert.Equal(t, "rules\n", lane.Sh("cat ../CLAUDE.md"))

	require.NoError(t, f.repo.RemoveLanes(t.Context(), nil))
	assert.NoDirExists(t, f.repo.LanesDir())
	assert.NotContains(t, f.Sh("git worktree list"), "\n")
	assert.Equal(t, untouched, f.Sh(personal))
}

func TestALaneIsReopenedUntouchedAndIsFreshUntilReady(t *testing.T) {
	f := newFixture(t, "touch a")
	start := f.checkpoint().Tree
	f.lane(1, start).Sh("touch work")
	for _, wantFresh := range []bool{true, false} {
		w, fresh, err := open(f.Dir).repo.Lane(t.Context(), 1, start)
		require.NoError(t, err)
		assert.Equal(t, wantFresh, fresh)
		assert.FileExists(t, filepath.Join(w.Top(), "work"))
		require.NoError(t, w.markReady(Checkpoint{}))
	}
}

func TestResetShowsOnlyTheItemsChangeAndKeepsIgnoredFiles(t *testing.T) {
	f := newFixture(t, "echo deps > .gitignore; touch a b; commit")
	lane := f.lane(1, f.checkpoint().Tree)
	lane.Sh(`touch deps junk out; git add junk; echo out >> .gitignore; touch "$(git rev-parse --git-path index.lock)"`)
	base, tree := f.after("touch landed"), f.after("echo 1 > a; rm b; touch c")
	require.NoError(t, lane.w.Reset(t.Context(), base, tree))
	assert.Equal(t, " M a\n D b\n?? c\n!! deps", lane.Sh("git status --porcelain --ignored; git add a"))
	assert.Equal(t, tree, lane.checkpoint().Tree)
	require.ErrorContains(t, f.w.Reset(t.Context(), base, base), "never the checkout")
}

func TestALaneOfAProjectBelowTheTopHasItsRoot(t *testing.T) {
	f := open(gittest.New(t, "mkdir -p app/.leopold; touch a app/.leopold/PLAN.md; commit").In("app"))
	lane := f.lane(1, f.checkpoint().Tree)
	assert.Equal(t, filepath.Join(lane.Path, "app"), lane.w.Dir())
	assert.Empty(t, lane.In("app").Sh("ls -A; git status --porcelain"))
}

func TestNothingThatALaneHeldIsLost(t *testing.T) {
	f := newFixture(t, "touch a; commit")
	start := f.checkpoint().Tree
	lane := f.lane(1, start)
	commitsSince := func(ago time.Duration) []string {
		commits, err := f.repo.LaneCommits(t.Context(), time.Now().Add(-ago))
		require.NoError(t, err)
		return commits
	}
	assert.Empty(t, commitsSince(time.Hour))
	lane.Sh("touch b; commit one; echo unsaved-1 > c")
	require.NoError(t, lane.w.Reset(t.Context(), start, start))
	lane.Sh("touch b; commit two; echo unsaved-2 > c")
	f.lane(2, start)
	require.NoError(t, f.repo.RemoveLanes(t.Context(), []int{2}))
	assert.Len(t, f.repo.Lanes(), 1)

	f.Sh("git gc -q --prune=now")
	assert.Equal(t, "two\none", f.Sh("git reflog --format=%s LEOPOLD_LANE_HEAD"))
	assert.Regexp(t, `^\[\w{12} two \w{12} one\]$`, commitsSince(time.Hour))
	assert.Empty(t, commitsSince(-time.Hour))
	assert.Equal(t, "2", f.Sh("git cat-file --batch-all-objects --batch | grep -ac ^unsaved-"))
}

func TestAResetThatWasKilledLeavesNoCommitToReport(t *testing.T) {
	f := newFixture(t, "touch a; commit")
	start := f.checkpoint().Tree
	lane := f.lane(1, start)
	unsaved, err := lane.w.laneState()
	require.NoError(t, err)

	next := f.after("touch b")
	require.NoError(t, lane.w.Reset(t.Context(), next, next))
	require.NoError(t, lane.w.saveState(unsaved))
	require.NoError(t, lane.w.Reset(t.Context(), next, next))

	commits, err := f.repo.LaneCommits(t.Context(), time.Now().Add(-time.Hour))
	require.NoError(t, err)
	assert.Empty(t, commits)
}

func TestALaneWithARepositoryOfItsOwnMakingStays(t *testing.T) {
	f := newFixture(t, "")
	lane := f.lane(1, f.checkpoint().Tree)
	lane.Sh("git init -q from-setup")
	require.NoError(t, lane.w.markReady(lane.checkpoint()))
	lane.Sh("git init -q from-item")
	require.ErrorContains(t, f.repo.RemoveLanes(t.Context(), nil), "from-item")
	lane.Sh("rm -rf from-item")
	require.NoError(t, f.repo.RemoveLanes(t.Context(), nil))
}

func TestADamagedLaneIsMadeAnew(t *testing.T) {
	for name, damage := range map[string]string{
		"deleted":          `rm -rf "$PWD"`,
		"forgotten by git": `rm -rf "$(git rev-parse --git-dir)"`,
		"half made":        `rm a "$(git rev-parse --git-path leopold-lane.json)"`,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f := newFixture(t, "touch a; commit")
			start := f.checkpoint().Tree
			f.lane(1, start).Sh(damage)
			assert.Equal(t, f.Files(), f.lane(1, start).Files())
		})
	}
}

func TestLanesAreRefusedWithARemedy(t *testing.T) {
	f := newFixture(t, "")
	t.Setenv("XDG_STATE_HOME", filepath.Join(f.Path, "state"))
	_, _, err := open(f.Dir).repo.Lane(t.Context(), 1, f.checkpoint().Tree)
	require.ErrorContains(t, err, "set XDG_STATE_HOME")
}

func TestLanesMayBeMadeAtOnce(t *testing.T) {
	f := newFixture(t, "touch a; commit")
	start := f.checkpoint().Tree
	var group errgroup.Group
	for n := range 6 {
		group.Go(func() error {
			_, _, err := f.repo.Lane(t.Context(), n+1, start)
			assert.FileExists(t, filepath.Join(f.repo.laneTop(n+1), "a"))
			return err
		})
	}
	require.NoError(t, group.Wait())
}

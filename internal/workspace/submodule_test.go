package workspace

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestALaneHasSubmodulesAsTheCheckoutDoes(t *testing.T) {
	for name, c := range map[string]struct{ script, status string }{
		"clean":           {"", ""},
		"with edits":      {"echo 2 > lib/f; touch lib/new", " M lib"},
		"not checked out": {"git submodule -q deinit lib", ""},
		"shallow":         {"(cd lib; touch g; commit; git rev-parse HEAD > ../.git/modules/lib/shallow; git reflog expire --expire=now --all); commit", ""},
		"nested":          {"(cd lib; git -c protocol.file.allow=always submodule -q add \"$PWD/../../lib\" 'in/ner'; commit); commit", ""},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f := newFixture(t, withSubmodule+"git -C lib tag v1; "+c.script+"\nrm -rf ../lib")
			const history = "cd lib; git log --oneline; git tag"
			lane := f.lane(1, f.checkpoint().Tree)
			assert.Equal(t, f.Files(), lane.Files())
			assert.Equal(t, c.status, lane.Sh("git status --porcelain"))
			if len(f.In("lib").Files()) > 0 {
				assert.Equal(t, f.Sh(history), lane.Sh(history))
			}
			require.NoError(t, lane.w.markReady(lane.checkpoint()))
			require.NoError(t, f.repo.RemoveLanes(t.Context(), nil))
		})
	}
}

func TestALanesSubmoduleFollowsThePersonsAndNeverWritesIt(t *testing.T) {
	f := newFixture(t, withSubmodule)
	const theirs = "cd lib; " + personal + "; git config --local --list; git worktree list"
	untouched, start := f.Sh(theirs), f.checkpoint().Tree
	lane := f.lane(1, start)
	require.NoError(t, lane.w.markReady(lane.checkpoint()))
	before := lane.checkpoint()
	lane.Sh("git submodule -q update --init")
	assert.Empty(t, RepositoryChanges(before, lane.checkpoint()))
	lane.Sh("git init -q other; cd lib; echo unsaved-1 > g; commit; git tag t")
	assert.Equal(t, []string{"lib"}, RepositoryChanges(before, lane.checkpoint()))
	assert.Equal(t, untouched, f.Sh(theirs))

	lane.Sh("rm -rf other")
	start = f.after("(cd lib; echo 2 > f; commit); commit")
	require.NoError(t, lane.w.Reset(t.Context(), start, start))
	assert.Equal(t, f.Files(), lane.Files())
	assert.Empty(t, lane.Sh("git status --porcelain; echo unsaved-2 > lib/f"))
	require.NoError(t, f.repo.RemoveLanes(t.Context(), nil))
	assert.Equal(t, "2", f.Sh("cd lib; git gc -q --prune=now; git cat-file --batch-all-objects --batch | grep -ac ^unsaved-"))
}

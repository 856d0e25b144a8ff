package changes

import (
	"strings"
	"testing"

	"leopold/internal/journal"
	"leopold/internal/workspace"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// diff returns the files in what `leopold diff n -- paths` prints in dir.
func (r *run) diff(dir string, n int, paths ...string) string {
	records := r.records(dir)
	change, err := records.Change(r.T.Context(), n)
	require.NoError(r.T, err)
	var patch strings.Builder
	require.NoError(r.T, records.WritePatch(r.T.Context(), &patch, change, workspace.Patch{Paths: paths}))
	var names []string
	for line := range strings.Lines(patch.String()) {
		if strings.HasPrefix(line, "diff --git") {
			names = append(names, strings.TrimPrefix(strings.Fields(line)[3], "b/"))
		}
	}
	return strings.Join(names, " ")
}

func TestDiffShowsOneItemsChange(t *testing.T) {
	r := newRun(t, "touch mine")
	_, err := r.records(".").Change(t.Context(), 0)
	requireRefusal(t, err, "leopold run")

	r.play("item: mkdir d; touch a d/b 'd/*'", "touch between", "item: touch c", "touch later")
	assert.Equal(t, "a d/* d/b", r.diff(".", 1))
	assert.Equal(t, "c", r.diff(".", 0))
	assert.Equal(t, "a d/*", r.diff("d", 1, "*", "../a"))
	assert.Equal(t, "d/* d/b", r.diff(".", 1, r.In("d").Path))

	r.begin(func(*journal.Progress) { r.Sh("touch flying") })
	assert.Equal(t, "flying", r.diff(".", 0))
	assert.Equal(t, "flying", r.diff(".", 3))
	_, err = r.records(".").Change(t.Context(), 4)
	requireRefusal(t, err, "there is no item 4")
}

func TestDiffOfAPausedItemLeavesOutLaterEdits(t *testing.T) {
	r := newRun(t, "")
	r.begin(func(p *journal.Progress) {
		r.Sh("touch work")
		p.Paused = r.checkpoint("").Tree
	})
	assert.Equal(t, "work", r.play("touch mine").diff(".", 0))
}

func TestDiffAndRestoreInALane(t *testing.T) {
	r := newRun(t, "").play("item: touch a")
	lane, _, err := r.repo.Lane(t.Context(), 2, r.checkpoint("").Tree)
	require.NoError(t, err)
	r.begin(func(p *journal.Progress) { p.Lane = 2 })
	r.In(lane.Top()).Sh("echo 1 > b; rm a")
	assert.Equal(t, "a b", r.diff(lane.Top(), 0))
	assert.Equal(t, "a b", r.diff(".", 2))
	assert.Equal(t, "a", r.diff(".", 0), "the checkout has no item in flight")

	_, err = r.records(".").Restore(t.Context(), []string{"a"})
	requireRefusal(t, err, "no item is in flight here")
	_, err = r.records(lane.Top()).Restore(t.Context(), []string{"a"})
	require.NoError(t, err)
	assert.Equal(t, "b", r.diff(lane.Top(), 0))
}

func TestRestoreInALaneBringsBackAnIgnoredFile(t *testing.T) {
	r := newRun(t, "echo .env > .gitignore; commit; echo mine > .env")
	tree := r.checkpoint("").Tree
	lane, _, err := r.repo.Lane(t.Context(), 1, tree)
	require.NoError(t, err)
	_, err = lane.Furnish(t.Context(), workspace.Furnishing{Base: tree, Tree: tree})
	require.NoError(t, err)
	r.begin(func(p *journal.Progress) { p.Lane = 1 })
	r.In(lane.Top()).Sh("echo work > .env")

	restored, err := r.records(lane.Top()).Restore(t.Context(), []string{".env"})
	require.NoError(t, err)
	assert.Equal(t, "mine", r.In(lane.Top()).Sh("cat .env"))
	assert.Equal(t, files{".env": "work\n"}, r.In(restored.Displaced).Files())
}

func TestRestorePutsBackOnlyWhatIsNamed(t *testing.T) {
	r := newRun(t, "mkdir d; echo 1 > a; echo .env > .gitignore; commit; echo mine >> a; touch d/x .env; ln -s d link; "+makeHuge+"big")
	r.begin(func(*journal.Progress) {
		r.Sh("echo 2 | tee a d/new > big; rm d/x link .gitignore; ln -s a link; touch kept")
	})
	changed := r.Files()
	for _, bad := range []string{"typo", "big", "../elsewhere", ".leopold/PLAN.md", ""} {
		_, err := r.records(".").Restore(t.Context(), []string{"a", bad})
		requireRefusal(t, err, bad)
		require.Equal(t, changed, r.Files())
	}

	restored, err := r.records("d").Restore(t.Context(), []string{"../a", ".", "../link"})
	require.NoError(t, err)
	assert.Equal(t, files{"a": "1\nmine\n", "d/x": "", "link": "->d", "kept": "", "big": "2\n", ".env": ""}, r.Files())
	r.Sh(restored.ReverseCommand)
	assert.Equal(t, changed, r.Files())

	restored, err = r.records(".").Restore(t.Context(), []string{"."})
	require.NoError(t, err)
	assert.Equal(t, []string{"big"}, restored.Left)
	assert.Equal(t, files{"a": "1\nmine\n", "d/x": "", "link": "->d", ".gitignore": ".env\n", "big": "2\n", ".env": ""}, r.Files())
}

func TestAScreenSpellsOutControlCodes(t *testing.T) {
	const patch = "--- a/x\n@@ -1 +1 @@\n+\x1b]0;title\a\u202e\u009b\tok\rhidden\r\n"
	for colour, want := range map[bool]string{
		false: "--- a/x\n@@ -1 +1 @@\n+\\x1b]0;title\\a\\u202e\\u009b\tok\\rhidden\n",
		true:  "--- a/x\n\x1b[36m@@ -1 +1 @@\x1b[m\n\x1b[32m+\\x1b]0;title\\a\\u202e\\u009b\tok\\rhidden\x1b[m\n",
	} {
		var out strings.Builder
		screen := &TerminalWriter{Out: &out, Colour: colour}
		for i := range len(patch) {
			_, err := screen.Write([]byte{patch[i]})
			require.NoError(t, err)
		}
		assert.Equal(t, want, out.String())
	}
}

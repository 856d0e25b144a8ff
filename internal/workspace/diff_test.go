package workspace

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func TestDiffListsEveryKindOfChange(t *testing.T) {
	f := newFixture(t, "seq 3 > edit; echo 1 > gone; seq 50 > old; touch link mode")
	from := f.checkpoint().Tree
	to := f.after(`seq 2 5 > edit; rm gone link; mv old 'n	w'; printf '\0' > :bin; ln -s edit link; chmod +x mode`)
	var whole strings.Builder
	require.NoError(t, f.repo.WritePatch(t.Context(), &whole, Patch{From: from, To: to}))
	files := []Change{
		{Path: ":bin", Status: Added, Binary: true},
		{Path: "edit", Status: Modified, Added: 2, Removed: 1},
		{Path: "gone", Status: Deleted, Removed: 1},
		{Path: "link", Status: Modified, Mode: Symlink, Added: 1},
		{Path: "mode", Status: Modified, Mode: Executable},
		{Path: "n\tw", From: "old", Status: Renamed},
	}
	for limit, want := range map[int]Diff{whole.Len(): {files, whole.String(), false}, 0: {files, "", true}} {
		diff, err := f.repo.Diff(t.Context(), from, to, limit)
		require.NoError(t, err)
		assert.Equal(t, want, diff)
	}

	patch, err := os.Create(filepath.Join(f.Path, "../patch"))
	require.NoError(t, err)
	defer patch.Close()
	require.NoError(t, f.repo.WritePatch(t.Context(), patch, Patch{From: to, To: from, Binary: true}))
	assert.Equal(t, from, f.after("git apply ../patch"))
}

func TestOneLongFileDoesNotHideTheOthers(t *testing.T) {
	f := newFixture(t, "")
	from := f.checkpoint().Tree
	diff, err := f.repo.Diff(t.Context(), from, f.after("seq 100000 > a.lock; echo wanted > z"), 5000)
	require.NoError(t, err)
	assert.True(t, diff.Cut)
	assert.InDelta(t, 4900, len(diff.Patch), 100)
	assert.Contains(t, diff.Patch, cutNote+"diff --git a/z b/z")
	assert.Contains(t, diff.Patch, "+wanted\n")
}

func TestAnExcerptIsWholeOrSaysSoAndIsNeverOverItsLimit(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var patch strings.Builder
		for i, lines := range rapid.SliceOf(rapid.SliceOf(rapid.IntRange(0, 900))).Draw(t, "files") {
			fmt.Fprintln(&patch, fileHeader, i)
			for _, length := range lines {
				fmt.Fprintln(&patch, strings.Repeat("+", length))
			}
		}
		e, chunk := excerpt{limit: rapid.IntRange(1, 9000).Draw(t, "limit")}, rapid.IntRange(1, 500).Draw(t, "chunk")
		for rest := []byte(patch.String()); len(rest) > 0; rest = rest[min(chunk, len(rest)):] {
			e.add(rest[:min(chunk, len(rest))])
			require.LessOrEqual(t, e.size, 2*e.limit)
		}
		kept, cut := e.finish()
		require.LessOrEqual(t, len(kept), e.limit)
		require.Equal(t, patch.Len() > e.limit, cut)
		require.Equal(t, !cut, kept == patch.String())
	})
}

func TestRefsNameEveryMove(t *testing.T) {
	f := newFixture(t, "")
	last, err := f.repo.Refs(t.Context())
	require.NoError(t, err)
	assert.Equal(t, "main", last.Branch)
	for _, step := range [][2]string{
		{"touch a; commit", `^branch main was created at \w{12}$`},
		{"touch b; git add b; git update-ref refs/remotes/origin/x HEAD", `^$`},
		{"git stash -q; git tag v1", `^the stash was created at \w+; tag v1 was created at \w+$`},
		{"touch c; commit; git tag -d v1", `^branch main moved from \w+ to \w+; tag v1 was deleted from \w+$`},
		{"git checkout -q --detach", `^HEAD moved from branch main to commit \w{12}$`},
		{"git checkout -q HEAD^", `^HEAD moved from commit \w+ to commit \w+$`},
	} {
		f.Sh(step[0])
		now, err := f.repo.Refs(t.Context())
		require.NoError(t, err)
		assert.Regexp(t, step[1], strings.Join(last.Moves(now), "; "), step[0])
		last = now
	}
}

func TestLogShowsRecentMessages(t *testing.T) {
	f := newFixture(t, "")
	log, err := f.repo.Log(t.Context(), 1)
	require.NoError(t, err)
	assert.Empty(t, log)
	f.Sh("touch a; commit old; git commit -q --allow-empty -m new -m why")
	log, err = f.repo.Log(t.Context(), 1)
	require.NoError(t, err)
	assert.Regexp(t, `^\w+ [\d-]+ new\n    why\s*$`, log)
}

package workspace

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"leopold/internal/git/gittest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"
)

func TestCheckpointHoldsWhatThePersonSees(t *testing.T) {
	const ab = "echo 1 > a; echo 1 > b; commit; "
	for name, c := range map[string]struct{ setup, change, want string }{
		"nothing at all":   {"", "", ""},
		"no commit yet":    {"", "echo 1 > a", "a=1"},
		"detached HEAD":    {ab + "git checkout -q --detach", "echo 2 > a", "a=2 b=1"},
		"dirty tree":       {ab, "echo 2 > a; git add a; echo 3 > a; rm b; echo 4 > c", "a=3 c=4"},
		"intent to add":    {ab, "echo 2 > c; git add -N c", "a=1 b=1 c=2"},
		"tracked brief":    {"echo 1 > .leopold/PLAN.md; " + ab, "echo 2 > .leopold/PLAN.md; touch .leopold/x .leopoldo", ".leopoldo= a=1 b=1"},
		"ignored":          {"echo '*.log' > .gitignore; commit", "touch x.log", ".gitignore=*.log"},
		"force-added":      {"echo '*.log' > .gitignore; commit", "echo 1 > x.log; git add -f x.log", ".gitignore=*.log x.log=1"},
		"no longer forced": {"touch x.log; commit; echo '*.log' > .git/info/exclude", "git rm -q --cached x.log", ""},
		"newly ignored":    {"mkdir out; touch out/x", "echo out/ > .gitignore", ".gitignore=out/"},
		"newly excluded":   {"touch x", "echo x > .git/info/exclude", ""},
		"assume-unchanged": {ab + "git update-index --assume-unchanged a", "echo 2 > a", "a=2 b=1"},
		"skip-worktree":    {ab + "git update-index --skip-worktree a", "echo 2 > a", "a=2 b=1"},
		"sparse":           {"mkdir d e; echo 1 > d/x; echo 1 > e/x; commit", "git sparse-checkout set --sparse-index d; echo 2 > d/x", "d/x=2 e/x=1"},
		"outside the cone": {"mkdir d e; echo 1 > d/x; echo 1 > e/x; commit; git sparse-checkout set d", "mkdir e; echo 2 > e/x", "d/x=1 e/x=2"},
		"split index":      {"git config core.splitIndex true; " + ab, "echo 2 > a", "a=2 b=1"},
		"file to dir":      {ab, "rm a; mkdir a; echo 2 > a/x", "a/x=2 b=1"},
		"dir to symlink":   {"mkdir d e; echo 1 > d/x; echo 2 > e/x; commit", "rm -r d; ln -s e d", "d=e e/x=2"},
		"file to fifo":     {ab, "rm a; mkfifo a", "b=1"},
		"odd names":        {"", `touch -- -n ':(top)*' 'a b' "$(printf 'l\nf')" ü`, "-n= :(top)*= a b= l\nf= ü="},
		"line ends":        {"git config core.autocrlf input; git config core.safecrlf true", `printf '1\r\n' > a`, "a=1"},
		"a filter":         {"git config filter.up.clean 'tr a-z A-Z'; echo 'a filter=up' > .git/info/attributes", "echo x > a", "a=X"},
		"tracked and huge": {ab, makeHuge + "a", "a=long b=1"},
		"a stale lock":     {ab + "touch .git/index.lock", "echo 2 > a", "a=2 b=1"},
		"sha-256":          {"rm -rf .git; git init -q --object-format=sha256; " + ab, "rm a", "b=1"},
		"mid-merge": {
			ab + "git checkout -qb x; echo 2 > a; commit; git checkout -q main; echo 3 > a; commit",
			"git merge -q x || echo 4 > a", "a=4 b=1",
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f := newFixture(t, c.setup)
			f.checkpoint()
			f.Sh(c.change)
			untouched := f.Sh(personal)
			tree := f.checkpoint().Tree
			assert.Equal(t, c.want, f.list(tree))
			assert.Equal(t, tree, open(f.Dir).checkpoint().Tree, "in a new process")
			require.NoError(t, os.Remove(f.w.savedIndex))
			assert.Equal(t, tree, f.checkpoint().Tree, "as the first checkpoint")
			assert.Equal(t, untouched, f.Sh(personal))
		})
	}
}

func TestCheckpointInALinkedWorktreeBelowItsTop(t *testing.T) {
	main := gittest.New(t, "echo 1 > a; commit; git worktree add -q ../linked; mkdir -p ../linked/app/.leopold")
	f := open(main.In("../linked/app"))
	tree := f.after("echo 2 > ../a; touch x .leopold/PLAN.md")
	main.Sh("git gc -q --prune=now")
	assert.Equal(t, "a=2 app/x=", f.list(tree))
	assert.Equal(t, f.Path, f.w.Dir())
}

func TestCheckpointOutlivesGCAndIsNeverPublished(t *testing.T) {
	f := newFixture(t, "touch a; commit; git init -q --bare ../remote")
	tree := f.after("echo secret > notes")
	f.after("rm notes")
	assert.Empty(t, f.Sh("git gc -q --prune=now 2>&1; git push -q --mirror ../remote"))
	assert.Equal(t, "a= notes=secret", f.list(tree))
	assert.NotContains(t, f.Sh("git rev-list --all --objects; git -C ../remote cat-file --batch-all-objects --batch"), "notes")
	assert.Empty(t, f.Sh("git fsck --no-dangling 2>&1"))
}

func TestCheckpointRecovers(t *testing.T) {
	for name, damage := range map[string]string{
		"from a torn private index": "for i in .git/leopold/*/index; do echo junk > $i; done",
		"from pruned objects":       "git reflog expire --expire=now --all; git gc -q --prune=now",
		"from a stale ref lock":     "touch .git/LEOPOLD_HEAD.lock",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f := newFixture(t, "mkdir d; echo 1 > d/a; touch -t 202001010000 d/a")
			f.checkpoint()
			f.Sh(damage)
			f = open(f.Dir)
			assert.Equal(t, "b= d/a=1", f.list(f.after("touch b")))
			assert.NotContains(t, f.Sh("git fsck --no-dangling 2>&1"), "error")
		})
	}
}

func TestCheckpointSeesAnEditThatKeepsSizeAndSecond(t *testing.T) {
	f := newFixture(t, "git config core.trustctime false; git config core.checkStat minimal")
	file, moment := filepath.Join(f.Path, "a"), time.Now().Add(-time.Hour)
	for _, content := range []string{"1", "2", "3"} {
		require.NoError(t, os.WriteFile(file, []byte(content), 0o644))
		require.NoError(t, os.Chtimes(file, moment, moment))
		assert.Equal(t, "a="+content, f.list(f.checkpoint().Tree))
		require.NoError(t, os.Chtimes(f.w.savedIndex, moment, moment))
	}
}

func TestAForcedFileThatComesBackIsHeldAgain(t *testing.T) {
	f := newFixture(t, "echo 1 > x; commit; echo x > .git/info/exclude")
	assert.Empty(t, f.list(f.after("rm x")))
	assert.Equal(t, "x=2", f.list(f.after("echo 2 > x")))
}

func TestIgnoringAFileIsNotDeletingIt(t *testing.T) {
	f := newFixture(t, "echo secret > .env")
	start := f.checkpoint().Tree
	f.after("touch built")
	f.Sh("printf '.env\nbuilt' > .gitignore")
	end, err := f.w.CheckpointSince(t.Context(), start)
	require.NoError(t, err)
	assert.Equal(t, ".env=secret .gitignore=.env\nbuilt", f.list(end.Tree))
	assert.Equal(t, ".gitignore=.env\nbuilt", f.list(f.checkpoint().Tree), "the next item starts without it")
}

func TestWhatIsLeftOutIsNamedAndItsChangesShow(t *testing.T) {
	f := newFixture(t, withSubmodule+"git init -q nested; touch nested/x grows; "+makeHuge+"huge")
	last := f.checkpoint()
	assert.Equal(t, []string{"huge", "lib", "nested"}, slices.Sorted(maps.Keys(last.Omitted)))
	assert.Contains(t, f.list(last.Tree), "grows= lib=submodule")
	for _, step := range []struct {
		script string
		want   []string
	}{
		{"touch other", nil},
		{"echo 2 >> lib/f", []string{"lib"}},
		{"echo 3 >> lib/f", []string{"lib"}},
		{"cd lib; commit", []string{"lib"}},
		{"echo 1 > nested/x; echo 1 >> huge", []string{"huge", "nested"}},
		{"rm huge; " + makeHuge + "grows", []string{"grows", "huge"}},
	} {
		f.Sh(step.script)
		now := f.checkpoint()
		assert.Equal(t, step.want, OmittedChanges(last, now), step.script)
		last = now
	}
	assert.NotContains(t, f.list(last.Tree), "grows")
}

func TestPlumbingRunsNothingOfThePersons(t *testing.T) {
	f := newFixture(t, `echo 1 > a; commit
		printf '#!/bin/sh\ntouch "%s/../ran"; exit 1\n' "$PWD" > ../trap; chmod +x ../trap
		for hook in reference-transaction post-index-change post-checkout pre-commit; do cp ../trap .git/hooks/$hook; done
		for key in gpg.program diff.external diff.x.textconv diff.x.command core.fsmonitor; do git config $key "$PWD/../trap"; done
		git config hook.x.command "'$PWD/../trap'"; git config hook.x.event post-index-change; git config --add hook.x.event reference-transaction
		echo '* diff=x' > .git/info/attributes
		git config commit.gpgSign true; git config user.name ''; git config user.useConfigOnly true
		git config diff.noprefix true; git config color.ui always`)
	t.Setenv("GIT_INDEX_FILE", filepath.Join(f.Path, "elsewhere"))
	t.Setenv("GIT_DIR", "/nowhere")
	f = open(f.Dir)
	base := f.checkpoint().Tree
	ours, theirs := f.after("echo 2 > a"), f.lane(1, base).after("touch b")
	merged, err := f.repo.Merge(t.Context(), base, ours, theirs)
	require.NoError(t, err)
	require.NoError(t, f.w.Apply(t.Context(), ours, merged.Tree))
	diff, err := f.repo.Diff(t.Context(), base, merged.Tree, 1000)
	require.NoError(t, err)
	require.NoError(t, f.repo.RemoveLanes(t.Context(), nil))

	assert.Contains(t, diff.Patch, "--- a/a\n+++ b/a\n@@ -1 +1 @@\n-1\n+2\n")
	assert.Equal(t, map[string]string{"a": "2\n", "b": ""}, f.Files())
	assert.NoFileExists(t, filepath.Join(f.Path, "../ran"))
}

func TestGlanceNeedsToWriteOnlyObjects(t *testing.T) {
	// A file where the private directory belongs refuses writes even to root, as a sandbox would.
	f := newFixture(t, "echo 1 > a; commit; touch .git/leopold; echo 2 > a")
	const outsideObjects = "find .git -path .git/objects -prune -o -type f -exec cksum {} +"
	before := f.Sh(outsideObjects)
	now, err := f.w.TemporaryCheckpoint(t.Context(), "")
	require.NoError(t, err)
	assert.Equal(t, "a=2", f.list(now.Tree))
	assert.Equal(t, before, f.Sh(outsideObjects))
}

func TestSeveralProcessesMayTakeCheckpointsAtOnce(t *testing.T) {
	f := newFixture(t, "touch a; commit")
	var group errgroup.Group
	for i := range 4 {
		w := open(f.Dir).w
		group.Go(func() error {
			for j := range 3 {
				name := fmt.Sprintf("f%d%d", i, j)
				written := os.WriteFile(w.abs(name), nil, 0o644)
				now, err := w.Checkpoint(t.Context())
				held := f.repo.git.Run(t.Context(), "cat-file", "-e", string(now.Tree)+":"+name)
				if err := errors.Join(written, err, held); err != nil {
					return err
				}
			}
			return nil
		})
	}
	require.NoError(t, group.Wait())
}

func TestAFileThatOutgrowsCheckpointsDoesNotLookDeleted(t *testing.T) {
	f := newFixture(t, "echo 1 > grows")
	start := f.checkpoint()
	f.Sh(makeHuge + "grows")
	for range 2 {
		now, err := f.w.CheckpointSince(t.Context(), start.Tree)
		require.NoError(t, err)
		assert.Equal(t, start.Tree, now.Tree)
		assert.Equal(t, []string{"grows"}, OmittedChanges(start, now))
		assert.Empty(t, f.list(f.checkpoint().Tree))
	}
}

func TestARenameOfLetterCaseAloneShows(t *testing.T) {
	for name, rename := range map[string]string{
		"by git": "git mv name NAME",
		// An ignored hard link stands for a file system that answers to both names but lists only one.
		"where case is ignored": "git mv name NAME; test -e name || { ln NAME name; echo name > .git/info/exclude; }",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f := newFixture(t, "echo 1 > name; commit")
			start := f.checkpoint().Tree
			f.Sh(rename)
			for range 2 {
				now, err := f.w.CheckpointSince(t.Context(), start)
				require.NoError(t, err)
				assert.Equal(t, "NAME=1", f.list(now.Tree))
			}
		})
	}
}

package changes

import (
	"strings"
	"testing"

	"leopold/internal/journal"
	"leopold/internal/workspace"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func (r *run) commit(without ...string) error {
	_, err := Commit(r.T.Context(), r.p, CommitRequest{Dir: r.Path, Without: without})
	return err
}

// log returns the items' commits, oldest first, each with the lines that it adds and removes.
func (r *run) log() string {
	return strings.Join(strings.Fields(r.Sh(
		`git log --reverse --grep ^Leopold- --format='%s:' -p | grep -E '^(Task|Update|[-+][^-+])' || true`)), " ")
}

func TestCommit(t *testing.T) {
	const start = "seq 5 > a; commit"
	for name, c := range map[string]struct {
		story                 []string
		log, staged, unstaged string
	}{
		"with no commit yet": {[]string{"item: echo x > a", "item: true", "item: echo y > a"}, "Task 1: +x Task 3: -x +y", "", ""},
		"on a detached HEAD": {[]string{start, "git checkout -q --detach", "item: seq 6 > a"}, "Task 1: +6", "", ""},
		"beside a tracked brief": {
			[]string{"git add -f .leopold; " + start, "item: seq 6 > a"}, "Task 1: +6", "", "",
		},
		"leaves earlier edits to the same file": {[]string{start, "seq 0 5 > a", "item: echo 6 >> a"}, "Task 1: +6", "", "+0"},
		"leaves staged edits to the same file": {
			[]string{start, "seq 0 5 > a; git add a", "item: echo 6 >> a"}, "Task 1: +6", "+0", "",
		},
		"leaves later edits":   {[]string{start, "item: seq 6 > a", "echo 7 >> a; git add a; echo 8 >> a; git reset -q"}, "Task 1: +6", "", "+7 +8"},
		"after git add -A":     {[]string{start, "item: seq 6 > a", "echo 7 >> a; git add a"}, "Task 1: +6", "+7", ""},
		"after workers staged": {[]string{start, "item: echo 6 >> a; git add a", "item: seq 5 > a; echo x > b; git add -N b"}, "Task 1: +6 Task 2: -6 +x", "", ""},
		"after a worker staged and went on": {
			[]string{start, "item: git mv a b; echo x > b; echo 1 > c; git add c; echo y > c"}, "Task 1: -1 -2 -3 -4 -5 +x +y", "", "",
		},
		"leaves what was staged on top of an item's lines": {
			[]string{start, "item: echo 6 >> a; echo x > b", "echo 7 >> a; echo y >> b; git add a b; echo 8 >> a"}, "Task 1: +6 +x", "+7 +y", "+8",
		},
		"follows a rename of letter case":    {[]string{start, "item: git mv a A; echo 6 >> A"}, "Task 1: +6", "", ""},
		"follows a rename of an edited file": {[]string{start, "seq 0 5 > a", "item: mv a b; echo 6 >> b"}, "Task 1: +6", "", "+0"},
		"keeps a file that came and went": {
			[]string{start, "item: echo t > tmp", "item: rm tmp"}, "Task 1: +t Task 2: -t", "", "",
		},
		"skips what workers committed": {
			[]string{start, "item: echo x > a; commit", "item: echo y > a; commit; echo z > b", "item: echo w > a"}, "Task 2: +z Task 3: -y +w", "", "",
		},
		"skips what the person committed": {
			[]string{start, "item: echo x > a; echo t > tmp", "item: rm tmp", "echo tweaked > a; commit", "item: echo y >> a"}, "Task 3: +y", "", "",
		},
		"skips what the person discarded": {
			[]string{start, "item: echo x > a; echo x > b", "git checkout -q a; rm b", "item: echo y > b"}, "Task 2: +y", "", "",
		},
		"skips what the person discarded beside an edit of their own": {
			[]string{start, "item: echo 6 >> a", "item: echo 7 >> a; echo x > b", "seq 0 5 > a"}, "Task 2: +x", "", "+0",
		},
		"commits what the person rewrote": {[]string{start, "item: echo 6 >> a", "seq 5 > a; echo six >> a"}, "Task 1: +6", "", "-6 +six"},
		"skips output that a later item ignored": {
			[]string{start, "item: echo 6 >> a; echo junk > out", "item: echo out > .gitignore"}, "Task 1: +6 Task 2: +out", "", "",
		},
		"skips items whose checkpoints are pruned": {
			[]string{start, "item: echo x > b", "rm b; git reflog expire --expire=now --all; git gc -q --prune=now", "echo z > z; commit", "item: echo y > c"},
			"Task 2: +y", "", "",
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := newRun(t, "").play(c.story...)
			before := r.Files()
			lines := func(options string) string {
				return strings.Join(strings.Fields(r.Sh("git diff "+options+" -- . ':!.leopold' | grep '^[-+][^-+]' || true")), " ")
			}
			for range 2 {
				require.NoError(t, r.commit())
				assert.Equal(t, c.log, r.log())
				assert.Equal(t, c.staged, lines("--cached"))
				assert.Equal(t, c.unstaged, lines(""))
				assert.Equal(t, before, r.Files())
			}
		})
	}
}

func TestCommitGoesOnAfterMoreItemsAndAfterAStash(t *testing.T) {
	r := newRun(t, "seq 5 > a; commit; seq 0 5 > a").play("item: echo x >> a", "git stash -q")
	require.NoError(t, r.commit())
	assert.Empty(t, r.log())
	require.NoError(t, r.play("git stash pop -q").commit())
	require.NoError(t, r.play("item: echo y >> a").commit())
	assert.Equal(t, "Task 1: +x Task 2: +y", r.log())
}

func TestCommitThatCannotFinishChangesNothing(t *testing.T) {
	const secondFails = `printf '#!/bin/sh\n! git diff --cached --name-only | grep -q b\n' > .git/hooks/pre-commit; chmod +x .git/hooks/*`
	for name, c := range map[string]struct {
		story []string
		says  string
	}{
		"the person's line":    {[]string{"echo 1 > b; commit; echo mine > b", "item: touch a", "item: echo more >> b"}, "own edits to b"},
		"their untracked file": {[]string{"touch z; commit; echo mine > b", "item: touch a", "item: echo more >> b"}, "own edits to b"},
		"their staged line":    {[]string{"echo 1 > b; commit; echo mine > b; git add b; echo 1 > b", "item: echo 2 > b"}, "staged edits to b"},
		"their file, moved":    {[]string{"touch z; commit; echo mine > a", "item: mv a b"}, "own edits to b"},
		"a hook that stages their edit": {
			[]string{"seq 5 > b; commit; seq 0 5 > b; echo 'git add -u' > .git/hooks/pre-commit; chmod +x .git/hooks/*", "item: touch a"},
			"a hook staged your own edits to b",
		},
		"a hook that never stops fixing": {
			[]string{"seq 5 > a; commit; seq 0 5 > a", hook("echo junk >> a; exit 1"), "item: echo 6 >> a", "item: echo 7 >> a; touch b"},
			"nothing was committed",
		},
		"a hook that says no":    {[]string{"touch z; commit", secondFails, "item: touch a", "item: touch b"}, "item 2 (Task 2), which changes b"},
		"the same on a new repo": {[]string{secondFails, "item: touch a", "item: touch b"}, "nothing was committed"},
		"a locked index":         {[]string{"item: touch a .git/index.lock"}, "index.lock exists"},
		"a merge in progress":    {[]string{"touch z; commit", "item: touch a", "git rev-parse HEAD > .git/MERGE_HEAD"}, "a merge is in progress"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := newRun(t, "").play(c.story...)
			before := r.everything()
			require.ErrorContains(t, r.commit(), c.says)
			assert.Equal(t, before, r.everything())
		})
	}
}

func TestCommitAgainAfterAResetButNotAfterASquash(t *testing.T) {
	r := newRun(t, "seq 5 > a; commit").play("item: echo x >> a", "item: true", "item: echo y >> a")
	for _, script := range []string{"true", "git reset -q HEAD~", "git reset -q --soft HEAD~2"} {
		require.NoError(t, r.play(script).commit())
		assert.Equal(t, "Task 1: +x Task 3: +y", r.log(), script)
	}
	require.NoError(t, r.play("git checkout -qb older HEAD~2; git show main:a > a").commit())
	assert.Empty(t, r.log(), "another branch has the commits")
	require.NoError(t, r.play("git checkout -qf main; git reset -q HEAD~2; echo z >> a; commit; echo mine >> a").commit())
	assert.Empty(t, r.log())
}

func TestCommitOpensEachMessageInTheEditor(t *testing.T) {
	r := newRun(t, `touch z; commit; git config core.editor 'f() { { printf "feat: "; cat "$1"; } > ../m; cp ../m "$1"; }; f'`)
	r.play("item: touch a", "item: touch b")
	edit := func() error {
		_, err := Commit(t.Context(), r.p, CommitRequest{Dir: r.Path, Console: workspace.Console{Edit: true}})
		return err
	}
	require.NoError(t, edit())
	assert.Equal(t, "feat: Task 2\nfeat: Task 1", r.Sh("git log -2 --format=%s"))

	before := r.play("item: touch c", "item: touch d", `git config core.editor 'f() { ! grep -q "Task 4" "$1" || : > "$1"; }; f'`).everything()
	require.ErrorContains(t, edit(), "nothing was committed", "an emptied message gives up")
	assert.Equal(t, before, r.everything())
}

func TestCommitNamesOnlyWhatItLeavesOut(t *testing.T) {
	r := newRun(t, "git init -q lib; (cd lib; touch f; commit); commit 2>/dev/null")
	r.play("item: (cd lib; touch g; commit); git add lib; " + makeHuge + "huge")
	commits, err := Commit(t.Context(), r.p, CommitRequest{Dir: r.Path})
	require.NoError(t, err)
	assert.Equal(t, []string{"huge"}, commits.Each[0].Omitted)
	assert.Equal(t, "?? huge", r.Sh("git status --porcelain"))
}

func TestCommitWithoutAFile(t *testing.T) {
	r := newRun(t, "touch z; commit; echo mine > notes").play("item: echo x > a; echo more >> notes")
	require.NoError(t, r.commit("notes"))
	assert.Equal(t, "Task 1: +x", r.log())
	assert.Equal(t, "?? notes", r.Sh("git status --porcelain"))
}

func TestCommitIsThePersonsOwn(t *testing.T) {
	r := newRun(t, `touch z; commit
		printf '#!/bin/sh\necho "Signed-off-by: hook" >> "$1"\n' > .git/hooks/commit-msg
		printf '#!/bin/sh\necho formatted > a; git add a\n' > .git/hooks/pre-commit
		printf '#!/bin/sh\ncat > /dev/null; printf "\\n[GNUPG:] SIG_CREATED \\n" >&2; echo signature\n' > ../sign
		chmod +x .git/hooks/* ../sign; git config commit.gpgSign true; git config gpg.program "$PWD/../sign"`)
	require.NoError(t, r.play("item: echo x > a", "item: echo y > b").commit())
	assert.Equal(t, "Task 1: +formatted Task 2: +y", r.log())
	assert.Regexp(t, `(?s)author Test <.*committer Test <.*gpgsig signature.*Signed-off-by: hook`, r.Sh("git cat-file commit HEAD"))
	assert.Empty(t, r.Sh("git status --porcelain"))
}

func TestTheMessageSaysWhatWasDone(t *testing.T) {
	assert.Equal(t, `Let people export every one of their invoices as a spreadsheet, with to…

Let people export every one of their invoices as a spreadsheet, with
totals

# Adds the command, and tests it. It writes one sheet unless you pass
--split-by-month. Fixes issue #3 in a.

Checks passed:
- make test

Leopold-Item: 3`, message(&journal.Finished{
		Number: 3, Title: "Let people export every one of their invoices as a spreadsheet, with totals.",
		Summary: "# Adds the command, and tests it. It writes one sheet unless you pass --split-by-month. Fixes #3 in a.",
	}, []string{"make test"}, strings.TrimSpace))
}

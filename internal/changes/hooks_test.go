package changes

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"leopold/internal/disk"
)

// hook returns the script that installs a pre-commit hook.
func hook(script string) string {
	return "cat > .git/hooks/pre-commit <<'END'\n#!/bin/sh\n" + script + "\nEND\nchmod +x .git/hooks/pre-commit"
}

// claims says of each commit since the first, oldest first, whether its message claims checks.
func (r *run) claims() string {
	return strings.Join(strings.Fields(r.Sh(`for c in $(git rev-list --reverse --min-parents=1 HEAD); do
		git log -1 --format=%B $c | grep -q '^Checks passed' && echo yes || echo no; done`)), " ")
}

const squeeze = `tr -s ' ' < a > ../squeezed; cmp -s a ../squeezed && exit 0; cp ../squeezed a; `

func TestCommitUnderAFormatter(t *testing.T) {
	for name, script := range map[string]string{
		"that stages its fixes":      squeeze + "git add a",
		"that fixes and fails":       squeeze + "exit 1",
		"that allows nothing hidden": "git diff --quiet -- a || exit 1; " + squeeze + "git add a",
		"of the index alone":         `git update-index --cacheinfo 100644,$(git show :a | tr -s ' ' | git hash-object -w --stdin),a`,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := newRun(t, "seq 5 > a; commit").play(hook(script),
				"item: echo 6 >> a", "item: echo 'x  = 1' >> a", "item: echo 'y  = 2' >> a; touch b",
				"{ echo 'my  line'; cat a; } > notes; cp notes a")

			done, err := Commit(t.Context(), r.p, CommitRequest{Dir: r.Path})
			require.NoError(t, err)
			assert.Empty(t, done.Notes)
			assert.Equal(t, "Task 1: +6 Task 2: +x = 1 Task 3: +y = 2", r.log())
			assert.Equal(t, "x = 1\ny = 2", r.Sh("git show HEAD:a | tail -2"))
			assert.Equal(t, "+my  line", r.Sh("git diff HEAD | grep '^[-+][^-+]'"))
			assert.Empty(t, r.Sh("git diff --cached"))
			assert.Equal(t, "yes no no", r.claims())
		})
	}
}

func TestAHookSeesNoLaterItem(t *testing.T) {
	r := newRun(t, "touch z; commit").play(hook("echo $(ls) >> ../seen"), "item: touch a", "item: touch b; rm z")
	require.NoError(t, r.commit())
	assert.Equal(t, "a z\na b", r.Sh("cat ../seen"))
}

func TestWhatChangesUnderTheHooksCanBeHadBack(t *testing.T) {
	r := newRun(t, "touch z; commit").play(hook("echo typed >> a"), "item: echo 1 > a")

	done, err := Commit(t.Context(), r.p, CommitRequest{Dir: r.Path})
	require.NoError(t, err)
	require.Len(t, done.Notes, 1)
	command := strings.Split(done.Notes[0], "`")[1]
	assert.Equal(t, "1\ntyped", r.Sh(strings.Replace(command, "FILE", "a", 1)))
}

func TestTheNextCommandTakesBackCommitsThatWereKilled(t *testing.T) {
	for name, meanwhile := range map[string]string{
		"in a hook":                 "true",
		"and git went on by itself": "GIT_INDEX_FILE=../index sh -c 'git add -A; git commit -qnm \"Task 2\" -m \"Leopold-Item: 2\"'",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := newRun(t, "seq 5 > a; commit; seq 0 5 > a").play(hook("true"),
				"item: echo 6 >> a", "item: touch b", "item: echo 7 >> a; touch c")
			want := r.Files()
			start := r.Sh("git rev-parse HEAD")

			records := r.records(".")
			prepared, err := records.prepareCommits(t.Context(), CommitRequest{})
			require.NoError(t, err)
			s, err := records.beginSeries(t.Context(), prepared, CommitRequest{}.Console)
			require.NoError(t, err)
			require.NoError(t, s.commitAll(t.Context(), prepared.drafts[:1]))
			require.NoError(t, s.show(t.Context(), prepared.drafts[1].tree))
			r.Sh(meanwhile + "; sed s/3/three/ a > ../a; cp ../a a")

			notes, err := Recover(t.Context(), r.p)
			require.NoError(t, err)
			assert.Len(t, notes, 1)
			want["a"] = strings.Replace(want["a"], "3", "three", 1)
			assert.Equal(t, want, r.Files())
			assert.Equal(t, start, r.Sh("git rev-parse HEAD"))
			assert.False(t, disk.Exists(r.p.Private(intentFile)))
		})
	}
}

func TestAMessageClaimsOnlyTheChecksThatItsTreePassed(t *testing.T) {
	for name, c := range map[string]struct {
		story, without []string
		undo           int
		want           string
	}{
		"as they were checked":   {[]string{"item: touch a", "item: touch b", "touch later"}, nil, 0, "yes yes"},
		"beside a tracked brief": {[]string{"git add -f .leopold; git commit -q --amend -m start", "item: touch a"}, nil, 0, "yes"},
		"without a file":         {[]string{"item: touch a", "item: touch b c", "item: touch d"}, []string{"c"}, 0, "yes no no"},
		"beside the person's":    {[]string{"item: touch a", "echo mine > z", "item: touch b"}, nil, 0, "yes no"},
		"after an undo of one":   {[]string{"item: touch a", "item: touch b", "item: touch c"}, nil, 2, "yes no"},
		"without a huge file":    {[]string{"item: touch a; " + makeHuge + "huge"}, nil, 0, "no"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := newRun(t, "touch z; commit").play(c.story...)
			if c.undo > 0 {
				_, err := UndoOnly(t.Context(), r.p, c.undo)
				require.NoError(t, err)
			}
			require.NoError(t, r.commit(c.without...))
			assert.Equal(t, c.want, r.claims())
			assert.NotContains(t, r.Sh("git log"), "lint")
		})
	}
}

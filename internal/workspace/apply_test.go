package workspace

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// landing returns a checkout, its tree, and the tree of a lane in which script ran.
func landing(t *testing.T, setup, script string) (f fixture, from, to Tree) {
	f = newFixture(t, setup)
	from = f.checkpoint().Tree
	return f, from, f.lane(1, from).after(script)
}

func TestApplyWritesNothingOverOtherWork(t *testing.T) {
	const start = "echo 1 > a; mkdir d; touch d/x; echo '*.env' > .gitignore; commit"
	for name, c := range map[string]struct{ item, person, blocked string }{
		"an edit":                   {"echo 2 > a", "echo 3 > a", "a"},
		"an edit of a deleted file": {"rm a", "echo 3 > a", "a"},
		"a deletion":                {"echo 2 > a", "rm a", "a"},
		"a new mode":                {"echo 2 > a", "chmod +x a", "a"},
		"a new file":                {"echo 2 > b", "echo 3 > b", "b"},
		"an ignored file":           {"rm .gitignore; echo 2 > my.env", "echo 3 > my.env", "my.env"},
		"an ignored file in a dir":  {"rm -r d; touch d", "touch d/my.env", "d/my.env"},
		"a file for a directory":    {"mkdir e; touch e/x", "touch e", "e"},
		"a symlink on the way":      {"mkdir e; touch e/y", "ln -s d e", "e"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f, from, to := landing(t, start, "touch 0 z; "+c.item)
			f.Sh(c.person)
			files := f.Files()
			var changed *ChangedError
			require.ErrorAs(t, f.w.Apply(t.Context(), from, to), &changed)
			assert.Equal(t, []string{c.blocked}, changed.Paths)
			assert.Equal(t, files, f.Files())
		})
	}
}

func TestApplyGivesTheFilesThatGitWould(t *testing.T) {
	type files = map[string]string
	for name, c := range map[string]struct {
		setup, item, meanwhile string
		want                   files
	}{
		"after a crash": {
			"touch a b; mkdir d; touch d/x", "echo 1 > a; rm -r b d; touch c d", "echo 1 > a; rm d/x",
			files{"a": "1\n", "c": "", "d": ""},
		},
		"beside other edits": {"touch a b", "echo 1 > a", "echo 2 > b", files{"a": "1\n", "b": "2\n"}},
		"with autocrlf": {
			`git config core.autocrlf true; printf '1\r\n' > a; commit`, "echo 2 >> a", "", files{"a": "1\r\n2\r\n"},
		},
		"through a filter": {
			"git config filter.up.clean 'tr a-z A-Z'; git config filter.up.smudge 'tr A-Z a-z'; echo 'a filter=up' > .git/info/attributes; echo x > a",
			"echo y >> a", "",
			files{"a": "x\ny\n"},
		},
		"where modes mean nothing": {"echo 1 > a; commit; git config core.fileMode false; chmod +x a", "echo 2 > a", "", files{"a": "2\n"}},
		"outside a sparse checkout": {
			"mkdir d e; touch d/x e/x e/y; commit; git sparse-checkout set d", "echo 1 > e/x", "", files{"d/x": "", "e/x": "1\n"},
		},
		"when a file becomes ignored": {
			"echo s > .env; commit", "git rm -q --cached .env; echo .env > .gitignore", "", files{".env": "s\n", ".gitignore": ".env\n"},
		},
		"when tracked output is deleted and ignored": {"touch out; commit", "rm out; echo out > .gitignore", "", files{".gitignore": "out\n"}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f, from, to := landing(t, c.setup, c.item)
			f.Sh(c.meanwhile)
			untouched := f.Sh(personal)
			require.NoError(t, f.w.Apply(t.Context(), from, to))
			assert.Equal(t, c.want, f.Files())
			assert.Equal(t, untouched, f.Sh(personal))
		})
	}
}

func TestTakingBackAnIgnoreRuleDeletesNothingThatItUncovered(t *testing.T) {
	f := newFixture(t, "mkdir d; echo :env > d/.gitignore; commit; echo s > d/:env")
	before, files := f.checkpoint().Tree, f.Files()
	after := f.after("rm d/.gitignore; touch new")
	require.NoError(t, f.w.Apply(t.Context(), after, before))
	assert.Equal(t, files, f.Files())
}

func TestApplyKeepsAPrivateFilePrivate(t *testing.T) {
	f, from, to := landing(t, "touch a; chmod 600 a", "echo 1 > a; chmod +x a")
	require.NoError(t, f.w.Apply(t.Context(), from, to))
	info, err := os.Stat(filepath.Join(f.Path, "a"))
	require.NoError(t, err)
	assert.Equal(t, os.FileMode(0o700), info.Mode())
}

func TestAFailingFilterWritesNothing(t *testing.T) {
	f, from, to := landing(t, "touch a z", "echo 1 > a; echo 1 > z")
	f.Sh("git config filter.x.smudge false; git config filter.x.clean cat; git config filter.x.required true; echo 'z filter=x' > .git/info/attributes")
	require.ErrorContains(t, f.w.Apply(t.Context(), from, to), "z")
	assert.Equal(t, map[string]string{"a": "", "z": ""}, f.Files())
}

func TestAHugeFileLandsAndReachesLaterLanes(t *testing.T) {
	f, from, to := landing(t, "", makeHuge+"huge")
	require.NoError(t, f.w.Apply(t.Context(), from, to))
	assert.Equal(t, Checkpoint{Tree: to}, open(f.Dir).checkpoint())
	assert.Equal(t, "huge=long", f.list(to))
}

func TestMerge(t *testing.T) {
	const start = "seq 9 > a; printf '\\0' > bin; mkdir d; echo 1 > d/x"
	for name, c := range map[string]struct {
		ours, theirs       string
		conflicts, markers []string
	}{
		"distant lines":           {"(echo 0; seq 9) > a", "seq 10 > a", nil, nil},
		"an edit and a rename":    {"seq 10 > a", "mv a b", nil, nil},
		"a file in a moved dir":   {"mv d e", "touch d/y", nil, nil},
		"the same line":           {"echo x >> a", "echo y >> a", []string{"a"}, []string{"a"}},
		"two new files":           {"echo x > 'n w'", "echo y > 'n w'", []string{"n w"}, []string{"n w"}},
		"an edit and a deletion":  {"echo x >> a", "rm a", []string{"a"}, nil},
		"binary files":            {"echo x >> bin", "echo y >> bin", []string{"bin"}, nil},
		"markers of another size": {"echo x >> a; echo 'a conflict-marker-size=12' > .gitattributes", "echo y >> a", []string{"a"}, []string{"a"}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f, base, theirs := landing(t, start, c.theirs)
			ours := f.after(c.ours)
			merged, err := f.repo.Merge(t.Context(), base, ours, theirs)
			require.NoError(t, err)
			assert.Equal(t, c.conflicts, merged.Conflicts)
			f.Sh("git gc -q --prune=now")
			markers, err := f.repo.Markers(t.Context(), ours, merged.Tree)
			require.NoError(t, err)
			assert.Equal(t, c.markers, markers)
		})
	}
}

func TestMarkersThatWereThereAlreadyAndHeadingsAreFine(t *testing.T) {
	f := newFixture(t, `printf '<<<<<<< a\n=======\n>>>>>>> b\n' | tee moved > edited; seq 20 >> moved`)
	base := f.checkpoint().Tree
	tree := f.after(`mv moved fixture; printf '<<<<<<< c\n>>>>>>> d\n' > edited; printf 'Heading\n=======\n' > doc; echo '>>>>>>> x' > half`)
	markers, err := f.repo.Markers(t.Context(), base, tree)
	require.NoError(t, err)
	assert.Equal(t, []string{"half"}, markers)
}

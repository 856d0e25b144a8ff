package workspace

import (
	"strings"
	"testing"

	"leopold/internal/agent/adapters"
	"leopold/internal/git/gittest"

	"github.com/stretchr/testify/require"
)

func TestMain(m *testing.M) { gittest.Main(m) }

// A fixture is a workspace with a shell in it.
type fixture struct {
	gittest.Dir
	repo *Repo
	w    *Workspace
}

func newFixture(t testing.TB, script string) fixture { return open(gittest.New(t, script)) }

// open stands for a new process: it knows nothing but what is on disk.
func open(d gittest.Dir) fixture {
	repo, err := Open(d.T.Context(), d.Project(), adapters.Profiles()...)
	require.NoError(d.T, err)
	return fixture{d, repo, repo.Checkout()}
}

func (f fixture) checkpoint() Checkpoint {
	f.T.Helper()
	checkpoint, err := f.w.Checkpoint(f.T.Context())
	require.NoError(f.T, err)
	return checkpoint
}

// after runs script and returns the tree that it leaves.
func (f fixture) after(script string) Tree {
	f.T.Helper()
	f.Sh(script)
	return f.checkpoint().Tree
}

func (f fixture) lane(n int, from Tree) fixture {
	f.T.Helper()
	w, _, err := f.repo.Lane(f.T.Context(), n, from)
	require.NoError(f.T, err)
	return fixture{f.In(w.Top()), f.repo, w}
}

// list returns "path=content" for each of a tree's files, in order and on one line.
func (f fixture) list(tree Tree) string {
	f.T.Helper()
	var files []string
	picked, err := f.repo.entriesOf(f.T.Context(), tree, func(string) bool { return true })
	require.NoError(f.T, err)
	for _, d := range picked {
		content := "submodule"
		if d.after.mode != modeGitlink {
			content, err = f.repo.git.Text(f.T.Context(), "cat-file", "blob", d.after.object)
			require.NoError(f.T, err)
		}
		if len(content) > 100 {
			content = "long"
		}
		files = append(files, d.path+"="+content)
	}
	return strings.Join(files, " ")
}

// personal is everything of the person's that Leopold must never write.
const personal = `cksum < "$(git rev-parse --git-path index)" || true; cat "$(git rev-parse --git-path HEAD)"; git for-each-ref`

const (
	makeHuge      = "dd if=/dev/zero bs=1048576 seek=11 count=0 2>/dev/null of="
	withSubmodule = `git init -q ../lib; (cd ../lib; echo 1 > f; commit); git -c protocol.file.allow=always submodule -q add ../lib lib; commit; `
)

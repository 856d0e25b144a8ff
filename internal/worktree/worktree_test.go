package worktree_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"leopold/internal/git/gittest"
	"leopold/internal/project"
	"leopold/internal/workspace"
	"leopold/internal/worktree"
)

func TestMain(m *testing.M) { gittest.Main(m) }

const briefed = `echo .env > .gitignore; echo 1 > a; commit; echo '- [ ] One' > .leopold/PLAN.md; `

// open returns the worktree, and what the person was told.
func open(d gittest.Dir, name string) (p project.Project, told []string) {
	d.T.Helper()
	p, err := worktree.Open(d.T.Context(), d.Project(), worktree.Request{
		Name: name,
		Tell: func(line string) { told = append(told, line) },
	})
	require.NoError(d.T, err)
	return p, told
}

func TestAWorktreeHasTheLastCommitTheIgnoredFilesAndTheBrief(t *testing.T) {
	d := gittest.New(t, briefed+`echo "DB=$PWD/db" > .env; echo mine > a; git add a`)
	before := d.Sh("git status --porcelain --branch")

	p, told := open(d, "csv.v2")
	there := d.In(p.Root)
	assert.Equal(t, p, there.Project())
	assert.Equal(t, "leopold/csv.v2\n1\nDB="+p.Top+"/db\n- [ ] One",
		there.Sh("git branch --show-current; cat a .env .leopold/PLAN.md"))
	assert.Contains(t, told[1], "without your uncommitted changes to a.")
	assert.Equal(t, before, d.Sh("git status --porcelain --branch"))
}

func TestEnteringTakesTheDirectoryAndThePathAlong(t *testing.T) {
	d := gittest.New(t, "mkdir src; touch src/a; "+briefed)
	p, _ := open(d, "x")
	t.Chdir(filepath.Join(d.Path, "src"))
	path := os.Getenv("PATH")
	t.Setenv("PATH", d.Path+"/.venv/bin:"+path)

	require.NoError(t, worktree.Enter(t.Context(), d.Project(), p))
	dir, err := os.Getwd()
	require.NoError(t, err)
	assert.Equal(t, filepath.Join(p.Top, "src"), dir)
	assert.Equal(t, p.Top+"/.venv/bin:"+path, os.Getenv("PATH"))
}

func TestTheCheckoutsBriefIsFollowedOnlyUntilTheWorktreeIsUsed(t *testing.T) {
	d := gittest.New(t, briefed)
	p, _ := open(d, "x")
	there := d.In(p.Root)

	d.Sh("echo '- [ ] Corrected' > .leopold/PLAN.md")
	_, told := open(d, "x")
	assert.Empty(t, told)
	assert.Equal(t, "- [ ] Corrected", there.Sh("cat .leopold/PLAN.md; echo '- [x] Corrected' > .leopold/PLAN.md"))

	d.Sh("echo '- [ ] The next' > .leopold/PLAN.md")
	_, told = open(d, "x")
	assert.Contains(t, told[0], "PLAN.md changed after this worktree was made")
	assert.Equal(t, "- [x] Corrected", there.Sh("cat .leopold/PLAN.md"))
}

func TestABriefThatIsALinkIsCopiedAndLeftAlone(t *testing.T) {
	d := gittest.New(t, `mv .leopold ../brief; ln -s "$PWD/../brief" .leopold; `+briefed)
	p, _ := open(d, "x")

	d.In(p.Root).Sh("echo '- [x] One' > .leopold/PLAN.md")
	assert.Equal(t, "- [ ] One", d.Sh("cat .leopold/PLAN.md"))
}

func TestANameMustSuitABranchAndADirectory(t *testing.T) {
	p := gittest.New(t, briefed).Project()
	for _, name := range []string{"", "a/b", "../a", "a..b", "-a", "a b", "a.", ".a", "a.lock", "a\n", "é"} {
		_, err := worktree.Find(p, name)
		assert.ErrorContains(t, err, "cannot name a worktree", name)
	}
}

func TestWhatCannotStartLeavesNothingBehind(t *testing.T) {
	for script, want := range map[string]string{
		"echo '- [ ] One' > .leopold/PLAN.md": "commit first",
		briefed + "git branch leopold/x":      "exists already",
		briefed + "git branch leopold":        "refs/heads/leopold",
	} {
		d := gittest.New(t, script)
		_, err := worktree.Open(t.Context(), d.Project(), worktree.Request{Name: "x"})
		require.ErrorContains(t, err, want)
		assert.NotContains(t, d.Sh("git worktree list"), "\n")
	}
}

func TestEachRunWatchesOnlyWhatIsNotSomeoneElses(t *testing.T) {
	d := gittest.New(t, briefed)
	watch := func(p project.Project) func() []string {
		repo, err := workspace.Open(t.Context(), p)
		require.NoError(t, err)
		before, err := repo.Refs(t.Context())
		require.NoError(t, err)

		return func() []string {
			now, err := repo.Refs(t.Context())
			require.NoError(t, err)
			return repo.Watched(before).Moves(repo.Watched(now))
		}
	}
	inCheckout := watch(d.Project())

	var making errgroup.Group
	for _, name := range []string{"x", "y"} {
		making.Go(func() error {
			_, err := worktree.Open(t.Context(), d.Project(), worktree.Request{Name: name, Tell: func(string) {}})
			return err
		})
	}
	require.NoError(t, making.Wait())
	x, _ := open(d, "x")
	y, _ := open(d, "y")
	inX := watch(x)

	d.In(y.Root).Sh("touch b; commit")
	assert.Empty(t, inCheckout())
	d.Sh("git switch -qc hotfix; touch c; commit; git tag v1; echo 2 > a; git stash -q")
	assert.Empty(t, inX())
	d.In(x.Root).Sh("touch d; commit")
	assert.Regexp(t, `^\[branch leopold/x moved from \w+ to \w+\]$`, inX())
}

func TestAWorktreesCheckpointsOutliveThePersonsGC(t *testing.T) {
	d := gittest.New(t, briefed)
	p, _ := open(d, "x")
	repo, err := workspace.Open(t.Context(), p)
	require.NoError(t, err)
	d.In(p.Root).Sh("echo work > b")
	checkpoint, err := repo.Checkout().Checkpoint(t.Context())
	require.NoError(t, err)

	assert.Equal(t, "work", d.Sh("git gc -q --prune=now; git show "+string(checkpoint.Tree)+":b"))
}

func TestRemovingLosesNothingUnlessForced(t *testing.T) {
	for script, want := range map[string]string{
		"echo 2 > a":             "uncommitted changes to a",
		"echo A=1 > .env":        "its ignored .env",
		"git switch -q --detach": "on no branch",
	} {
		d := gittest.New(t, briefed)
		p, _ := open(d, "x")
		d.In(p.Root).Sh(script)

		require.ErrorContains(t, worktree.Remove(t.Context(), p, false), want)
		require.NoError(t, worktree.Remove(t.Context(), p, true))
		assert.NoDirExists(t, filepath.Dir(p.Top))
		assert.Equal(t, "leopold/x", d.Sh("git branch --format='%(refname:short)' --list 'leopold/*'"))
	}
}

func TestACheckoutWithNoBriefPointsToItsWorktrees(t *testing.T) {
	d := gittest.New(t, briefed)
	here := d.Project()
	p, _ := open(d, "x")
	assert.Empty(t, worktree.Elsewhere(here), "it has a brief, and no run is live")

	d.Sh("rm -r .leopold")
	assert.Contains(t, worktree.Elsewhere(here), "add --worktree x")
	assert.Empty(t, worktree.Elsewhere(p))
}

func TestTheCommandThatBringsWorkBackReachesTheWorktreeFromTheCheckout(t *testing.T) {
	d := gittest.New(t, briefed)
	p, _ := open(d, "x")
	repo, err := workspace.Open(t.Context(), p)
	require.NoError(t, err)

	there := d.In(p.Root)
	without := workspace.Tree(there.Sh("git write-tree"))
	with := workspace.Tree(there.Sh("echo work > b; git add b; git write-tree; git rm -qf b"))
	d.Sh(repo.Checkout().ApplyCommand(without, with))
	assert.FileExists(t, filepath.Join(p.Top, "b"))
	assert.NoFileExists(t, filepath.Join(d.Path, "b"))
}

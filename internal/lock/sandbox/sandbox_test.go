package sandbox_test

import (
	"path/filepath"
	"runtime"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"leopold/internal/agent"
	"leopold/internal/disk"
	"leopold/internal/git/gittest"
	"leopold/internal/lock/guard"
	"leopold/internal/lock/sandbox"
	"leopold/internal/proc"
)

func TestMain(m *testing.M) { gittest.Main(m) }

func TestAConfinedCommandWritesOnlyWhereItMay(t *testing.T) {
	require.NoError(t, sandbox.Check(t.Context(), agent.SandboxNeeds{}))
	dir := gittest.New(t, "mkdir protected ../cache ../outside")
	path := func(name string) string { return filepath.Join(dir.Path, name) }

	const script = "touch a; touch ../cache/a; touch protected/a; touch ../outside/a"
	command := sandbox.Confine(proc.Command{Name: "sh", Args: []string{"-c", script}, Dir: dir.Path}, agent.Sandbox{
		Writable:  []string{path("../cache"), path("../missing")},
		Protected: []string{path("protected")},
	})
	require.Error(t, proc.Run(t.Context(), command))

	assert.FileExists(t, path("a"))
	assert.FileExists(t, path("../cache/a"))
	assert.NoFileExists(t, path("protected/a"))
	assert.NoFileExists(t, path("../outside/a"))
}

func TestCheckNamesWhatIsMissing(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("Seatbelt comes with macOS")
	}

	err := sandbox.Check(t.Context(), agent.SandboxNeeds{LinuxPrograms: []string{"no-such-relay"}})
	require.ErrorContains(t, err, "no-such-relay is missing; install bubblewrap and no-such-relay")

	t.Setenv("PATH", t.TempDir())
	require.ErrorContains(t, sandbox.Check(t.Context(), agent.SandboxNeeds{}), "bwrap is missing")
}

func TestTheSandboxOfALaneCoversTheCheckoutButNotItsObjects(t *testing.T) {
	dir := gittest.New(t, `touch README.md agent.toml; commit; mkdir .git/notes
		git worktree add -q --detach ../lanes/1; git worktree add -q --detach ../lanes/2`)
	box := filepath.Dir(dir.Path)
	t.Setenv("TMPDIR", box)
	t.Setenv("HOME", t.TempDir())

	lane := box + "/lanes/1"
	site := guard.Site{
		Project: dir.Project(),
		Dir:     lane,
		Top:     lane,
		Lanes:   box + "/lanes",
		Agents:  []agent.Profile{{Settings: agent.Settings{InProject: []string{"agent.toml"}}}},
	}
	notes := dir.In(".git").Path + "/notes"
	writable := func(path string) bool {
		paths := sandbox.Paths(site, notes)
		above := func(dir string) bool { return disk.Within(dir, path) }
		return slices.ContainsFunc(paths.Writable, above) && !slices.ContainsFunc(paths.Protected, above)
	}

	git := site.Project.CommonDir
	for _, path := range []string{lane + "/a", git + "/objects/ab", git + "/worktrees/1/index", notes + "/1"} {
		assert.True(t, writable(path), path)
	}
	for _, path := range []string{
		dir.Path + "/README.md", dir.Path + "/.leopold/ALLOW_GIT", box + "/lanes/2/a", "/opt/a",
		lane + "/.git", lane + "/agent.toml",
		git + "/refs/heads/x", git + "/HEAD", git + "/config", git + "/worktrees/1/HEAD", git + "/worktrees/2/index",
	} {
		assert.False(t, writable(path), path)
	}

	site.Tokens = guard.Tokens{guard.AllowGit}
	assert.True(t, writable(git+"/worktrees/1/HEAD"))
}

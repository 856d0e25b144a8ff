package project_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"leopold/internal/project"
)

func tree(t *testing.T, dirs ...string) string {
	t.Helper()
	root, err := filepath.EvalSymlinks(t.TempDir())
	require.NoError(t, err)
	for _, dir := range dirs {
		require.NoError(t, os.MkdirAll(filepath.Join(root, dir), 0o755))
	}
	return root
}

func TestFindTakesTheNearestBriefInsideTheCheckout(t *testing.T) {
	root := tree(t, ".leopold", "repo/.git", "repo/app/.leopold", "repo/app/src", "repo/docs")
	p, err := project.Find(root + "/repo/app/src")
	require.NoError(t, err)
	assert.Equal(t, []string{root + "/repo/app", root + "/repo", "app"}, []string{p.Root, p.Top, p.Prefix()})

	top, err := project.Find(root + "/repo/docs")
	require.ErrorIs(t, err, project.ErrNoBrief)
	assert.Equal(t, ".", top.Prefix())
	assert.NotEqual(t, p.Private(), top.Private())

	_, err = project.Find(root)
	require.ErrorIs(t, err, project.ErrNoRepository)
}

func TestFindFollowsALinkedWorktree(t *testing.T) {
	root := tree(t, "repo/.git/worktrees/side", "side/.leopold")
	require.NoError(t, os.WriteFile(root+"/side/.git", []byte("gitdir: ../repo/.git/worktrees/side\n"), 0o644))
	require.NoError(t, os.WriteFile(root+"/repo/.git/worktrees/side/commondir", []byte("../..\n"), 0o644))
	p, err := project.Find(root + "/side")
	require.NoError(t, err)
	assert.Equal(t, []string{root + "/repo/.git/worktrees/side", root + "/repo/.git"}, []string{p.GitDir, p.CommonDir})
}

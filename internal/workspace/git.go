package workspace

import (
	"os"
	"slices"
	"strings"

	"leopold/internal/git"
)

// noHooks turns off the hooks directory, and the hooks that newer versions of git take from the configuration.
var noHooks = [...]string{
	"core.hooksPath=" + os.DevNull,
	"hook.post-index-change.enabled=false",
	"hook.reference-transaction.enabled=false",
}

// newGit returns a runner for Leopold's own plumbing in dir. Its settings override the person's
// configuration, and the lock's in a worker's environment.
func newGit(dir string) git.Runner {
	return git.Runner{
		Dir: dir,
		Env: append(personalEnv(),
			"GIT_LITERAL_PATHSPECS=1", "GIT_OPTIONAL_LOCKS=0", "GIT_TERMINAL_PROMPT=0",
			// Objects and reflog entries need a name, and the person may have configured none.
			"GIT_AUTHOR_NAME=Leopold", "GIT_AUTHOR_EMAIL=leopold@localhost",
			"GIT_COMMITTER_NAME=Leopold", "GIT_COMMITTER_EMAIL=leopold@localhost"),
		Settings: append(noHooks[:],
			"core.fsmonitor=false", "core.untrackedCache=false",
			"core.splitIndex=false", "index.sparse=false", "core.sparseCheckout=false", "submodule.recurse=false",
			"core.ignoreStat=false", "core.safecrlf=false", "core.quotePath=false"),
	}
}

// personalEnv returns the environment without what would point git elsewhere or change its formats,
// as happens when Leopold is started from a git hook or alias.
func personalEnv() []string {
	return slices.DeleteFunc(os.Environ(), func(entry string) bool {
		switch name, _, _ := strings.Cut(entry, "="); name {
		case "GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_INDEX_FILE", "GIT_NAMESPACE", "GIT_DIFF_OPTS",
			"GIT_LITERAL_PATHSPECS", "GIT_GLOB_PATHSPECS", "GIT_NOGLOB_PATHSPECS", "GIT_ICASE_PATHSPECS":
			return true
		default:
			return false
		}
	})
}

// inWorkTree ties g to one working tree, so that a deleted .git file cannot send it to a repository further up.
func inWorkTree(g git.Runner, top, gitDir string) git.Runner {
	g.Dir = top
	return g.WithEnv("GIT_DIR="+gitDir, "GIT_WORK_TREE="+top)
}

// seeingSparseFiles makes git drop the skip-worktree mark of any file that is on disk after all.
func seeingSparseFiles(g git.Runner) git.Runner {
	return g.WithSettings("core.sparseCheckout=true", "sparse.expectFilesOutsideOfPatterns=false")
}

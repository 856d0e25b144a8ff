package git

import (
	"os"
	"path/filepath"
	"slices"

	"leopold/internal/proc"
)

// ShimDir is the name of the directory in which the lock keeps its stand-in for git.
const ShimDir = "leopold-git-shim"

// program returns the git to run. It passes over the lock's shim, which is on a worker's PATH
// and would take the plumbing of `leopold restore` for a script that discards work.
func program() string {
	dirs := filepath.SplitList(os.Getenv("PATH"))
	isShim := func(dir string) bool { return filepath.Base(dir) == ShimDir }
	if !slices.ContainsFunc(dirs, isShim) {
		return "git"
	}

	for _, dir := range slices.DeleteFunc(dirs, isShim) {
		if path, err := proc.LookPath(filepath.Join(dir, "git")); err == nil && filepath.IsAbs(dir) {
			return path
		}
	}
	return "git"
}

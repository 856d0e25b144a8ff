// Package workspace is Leopold's use of git: checkpoints, diffs, merges and lanes.
//
// It works through private indexes. Only the methods of History, which serve commands that
// the person types, write their index, HEAD or a branch.
package workspace

import (
	"maps"
	"slices"
	"strings"
)

// A Tree is the id of a git tree for the whole checkout. It never holds the project's .leopold.
type Tree string

// A Checkpoint is a workspace's files at one moment.
type Checkpoint struct {
	Tree Tree `json:"tree"`
	// Omitted maps what Tree leaves out (huge untracked files, submodules and nested
	// repositories) to a fingerprint that changes when it does.
	Omitted map[string]string `json:"omitted,omitempty"`
}

// OmittedChanges returns the paths that changed between two checkpoints in ways their trees cannot show.
func OmittedChanges(before, after Checkpoint) []string {
	changed := map[string]bool{}
	for _, omitted := range []map[string]string{before.Omitted, after.Omitted} {
		for path := range omitted {
			if before.Omitted[path] != after.Omitted[path] {
				changed[path] = true
			}
		}
	}
	return slices.Sorted(maps.Keys(changed))
}

// RepositoryChanges returns those of OmittedChanges that were submodules or nested repositories to begin with.
func RepositoryChanges(before, after Checkpoint) []string {
	return slices.DeleteFunc(OmittedChanges(before, after), func(path string) bool {
		return !strings.HasPrefix(before.Omitted[path], repositoryPrefix)
	})
}

// A Status says what happened to a file.
type Status string

// What can happen to a file.
const (
	Added    Status = "added"
	Modified Status = "modified"
	Deleted  Status = "deleted"
	Renamed  Status = "renamed"
)

// A Mode says what kind of file something has become.
type Mode string

// The modes.
const (
	Plain      Mode = "plain"
	Executable Mode = "executable"
	Symlink    Mode = "symlink"
	Submodule  Mode = "submodule"
)

// A Change is one file's part in a Diff. Its paths start at the top level of the checkout.
type Change struct {
	Path string `json:"path"`
	// From is the earlier path of a renamed file.
	From   string `json:"from,omitempty"`
	Status Status `json:"status"`
	// Mode is empty if that is as it was, and for a new file that is plain.
	Mode Mode `json:"mode,omitempty"`
	// Added and Removed count lines.
	Added   int  `json:"added"`
	Removed int  `json:"removed"`
	Binary  bool `json:"binary,omitempty"`
}

// A Diff is the difference between two trees.
type Diff struct {
	Files []Change
	Patch string
	// Cut says that Patch is not whole, because it was over the limit.
	Cut bool
}

package worktree

import (
	"fmt"
	"slices"

	"leopold/internal/disk"
	"leopold/internal/journal"
	"leopold/internal/project"
	"leopold/internal/text"
	"leopold/internal/workspace"
)

// Elsewhere returns advice for a person who, in the checkout p, has probably left out --worktree: it has no brief
// and a worktree has, or no run is live in it and one is in a worktree. Otherwise it returns "".
func Elsewhere(p project.Project) string {
	all, _ := workspace.Worktrees(p) // Whatever goes wrong, there is nothing to point to.
	if len(all) == 0 || p.Worktree.Name != "" || isLive(p) {
		return ""
	}

	what := "a brief"
	if disk.Exists(p.Dir()) {
		what = "a live run"
		all = slices.DeleteFunc(all, func(there project.Project) bool { return !isLive(there) })
	}
	var names []string
	for _, there := range all {
		names = append(names, there.Worktree.Name)
	}

	switch len(names) {
	case 0:
		return ""
	case 1:
		return fmt.Sprintf("The worktree %s has %s. For that, add --worktree %[1]s.", names[0], what)
	default:
		return fmt.Sprintf("The worktrees %s each have %s. For one, add --worktree NAME.", text.Names(names), what)
	}
}

func isLive(p project.Project) bool {
	state, _ := journal.ReadState(p) // One that does not read is no run to point to.
	return state.Live()
}

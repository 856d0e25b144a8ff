package workspace

import (
	"fmt"

	"leopold/internal/text"
)

// ApplyCommand returns the command with which a person turns the files of one tree into those of another.
func (w *Workspace) ApplyCommand(from, to Tree) string {
	top := `"$(git rev-parse --show-toplevel)"`
	// A run's own worktree is commanded from the person's checkout, which the patch must not reach.
	if w.repo.project.Worktree.Name != "" {
		top = text.ShellWord(w.top)
	}
	return fmt.Sprintf("git diff-tree --binary %s %s | git -C %s apply --whitespace=nowarn", Short(from), Short(to), top)
}

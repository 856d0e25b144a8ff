package workspace

import "fmt"

// ApplyCommand returns the command with which a person turns the files of one tree into those of another.
func ApplyCommand(from, to Tree) string {
	const apply = `git -C "$(git rev-parse --show-toplevel)" apply --whitespace=nowarn`
	return fmt.Sprintf("git diff-tree --binary %s %s | %s", Short(from), Short(to), apply)
}

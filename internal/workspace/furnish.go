package workspace

import (
	"context"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"

	"leopold/internal/disk"
)

const (
	includeFile      = ".worktreeinclude"
	instructionsFile = "CLAUDE.md"
)

// furnish gives a new lane what no tree brings: the ignored files that .worktreeinclude names,
// and the person's own instructions and permission rules for Claude Code.
func (w *Workspace) furnish(ctx context.Context) error {
	checkout := w.repo.checkout
	var wanted []string
	named := false
	for _, dir := range slices.Compact([]string{".", w.repo.project.Prefix()}) {
		named = named || disk.Exists(checkout.abs(path.Join(dir, includeFile)))
		wanted = append(wanted, path.Join(dir, "CLAUDE.local.md"), path.Join(dir, ".claude/settings.local.json"))
	}
	if named {
		included, err := checkout.git.Records(ctx, "ls-files", "-z", "--others", "--ignored", "--exclude-per-directory="+includeFile)
		if err != nil {
			return err
		}
		wanted = append(wanted, included...)
	}
	wanted = slices.DeleteFunc(wanted, func(file string) bool { return w.repo.inBrief(file) || !storable(checkout.lstat(file)) })
	ignored, err := ignoredAmong(ctx, checkout.git, wanted)
	if err != nil {
		return err
	}
	for _, file := range ignored {
		if err := clone(checkout.abs(file), w.abs(file)); err != nil {
			return fmt.Errorf("copy %s: %w", file, err)
		}
	}
	return w.repo.inheritInstructions()
}

// inheritInstructions gathers above the lanes what Claude Code would read from the directories above the checkout.
func (r *Repo) inheritInstructions() error {
	var gathered []byte
	for dir := filepath.Dir(r.project.Top); !disk.Within(dir, r.lanesDir); dir = filepath.Dir(dir) {
		for _, name := range []string{"CLAUDE.local.md", ".claude/" + instructionsFile, instructionsFile} {
			if instructions, err := os.ReadFile(filepath.Join(dir, name)); err == nil {
				gathered = slices.Concat(instructions, []byte("\n"), gathered)
			}
		}
	}
	target := filepath.Join(r.lanesDir, instructionsFile)
	if gathered == nil {
		return disk.Remove(target)
	}
	return disk.Replace(target, gathered, 0o600)
}

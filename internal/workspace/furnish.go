package workspace

import (
	"context"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"

	"leopold/internal/agent"
	"leopold/internal/disk"
)

const includeFile = ".worktreeinclude"

// furnish gives a new lane what no tree brings: the ignored files that .worktreeinclude names,
// and the person's own instructions and permission rules for the agents.
func (w *Workspace) furnish(ctx context.Context) error {
	checkout := w.repo.checkout
	var wanted []string
	named := false
	for _, dir := range slices.Compact([]string{".", w.repo.project.Prefix()}) {
		named = named || disk.Exists(checkout.abs(path.Join(dir, includeFile)))
		for _, profile := range w.repo.agents {
			for _, name := range profile.LaneFiles.Personal {
				wanted = append(wanted, path.Join(dir, name))
			}
		}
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
	for _, profile := range w.repo.agents {
		if err := w.repo.inheritInstructions(profile.LaneFiles); err != nil {
			return fmt.Errorf("gather the instructions for %s: %w", profile.Title, err)
		}
	}
	return nil
}

// inheritInstructions gathers above the lanes what an agent would read from the directories above the checkout.
func (r *Repo) inheritInstructions(files agent.LaneFiles) error {
	if files.GatherIn == "" {
		return nil
	}

	var gathered []byte
	for dir := filepath.Dir(r.project.Top); !disk.Within(dir, r.lanesDir); dir = filepath.Dir(dir) {
		for _, name := range slices.Backward(files.Inherited) {
			if instructions, err := os.ReadFile(filepath.Join(dir, name)); err == nil {
				gathered = slices.Concat(instructions, []byte("\n"), gathered)
			}
		}
	}
	target := filepath.Join(r.lanesDir, files.GatherIn)
	if gathered == nil {
		return disk.Remove(target)
	}
	return disk.Replace(target, gathered, 0o600)
}

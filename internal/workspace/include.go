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

// copyIncludedFiles gives a new lane what no tree brings: the ignored files that .worktreeinclude names,
// and the person's own instructions and permission rules for the agents.
func (w *Workspace) copyIncludedFiles(ctx context.Context) error {
	files, err := w.repo.includedFiles(ctx)
	if err != nil {
		return fmt.Errorf("list the ignored files to copy: %w", err)
	}
	for _, file := range files {
		if err := copyFile(w.repo.checkout.abs(file), w.abs(file)); err != nil {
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

// includedFiles returns the ignored files of the checkout that each lane gets a copy of.
func (r *Repo) includedFiles(ctx context.Context) ([]string, error) {
	var wanted []string
	hasIncludeFile := false
	for _, dir := range slices.Compact([]string{".", r.project.Prefix()}) {
		hasIncludeFile = hasIncludeFile || disk.Exists(r.checkout.abs(path.Join(dir, includeFile)))
		for _, profile := range r.agents {
			for _, name := range profile.LaneFiles.Personal {
				wanted = append(wanted, path.Join(dir, name))
			}
		}
	}

	if hasIncludeFile {
		// Git reads the file as ignore rules, so what it calls ignored here is what the file names.
		named, err := r.git.Records(ctx,
			"ls-files", "-z", "--others", "--ignored", "--exclude-per-directory="+includeFile)
		if err != nil {
			return nil, err
		}
		wanted = append(wanted, named...)
	}

	wanted = slices.DeleteFunc(wanted, func(file string) bool {
		return r.inBrief(file) || !storable(r.checkout.lstat(file))
	})
	return ignoredAmong(ctx, r.git, wanted)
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

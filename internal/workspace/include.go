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

// includedFiles returns the ignored files that a lane gets whatever their size: those that .worktreeinclude names,
// and the person's own instructions and permission rules for the agents.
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

// inheritInstructions gathers in home, which holds lanes or worktrees,
// what the agents would read from the directories above the checkout.
func (r *Repo) inheritInstructions(home string) error {
	for _, profile := range r.agents {
		if err := r.gatherInstructions(profile.LaneFiles, home); err != nil {
			return fmt.Errorf("gather the instructions for %s: %w", profile.Title, err)
		}
	}
	return nil
}

func (r *Repo) gatherInstructions(files agent.LaneFiles, home string) error {
	if files.GatherIn == "" {
		return nil
	}

	var gathered []byte
	for dir := filepath.Dir(r.project.Top); !disk.Within(dir, home); dir = filepath.Dir(dir) {
		for _, name := range slices.Backward(files.Inherited) {
			if instructions, err := os.ReadFile(filepath.Join(dir, name)); err == nil {
				gathered = slices.Concat(instructions, []byte("\n"), gathered)
			}
		}
	}

	target := filepath.Join(home, files.GatherIn)
	if gathered == nil {
		return disk.Remove(target)
	}
	return disk.Replace(target, gathered, 0o600)
}

// Package worktree gives a run a checkout and a branch of its own, so that the person can go on working in theirs.
//
// A worktree is a project like any other, with its own brief, state and lanes. A command acts on it by entering it.
package worktree

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"leopold/internal/agent/adapters"
	"leopold/internal/backup"
	"leopold/internal/disk"
	"leopold/internal/git"
	"leopold/internal/journal"
	"leopold/internal/lazy"
	"leopold/internal/project"
	"leopold/internal/text"
	"leopold/internal/workspace"
)

// ErrNotFound reports that the repository has no worktree of that name.
var ErrNotFound = errors.New("there is no worktree")

var plainName = lazy.Regexp(`^[A-Za-z0-9]([A-Za-z0-9_-]|\.[A-Za-z0-9_-])*$`)

// longestName keeps the paths in a worktree within what a script's first line can hold.
const longestName = 64

// Find returns the project in the worktree of that name, which may have been made from any checkout of p's repository.
func Find(p project.Project, name string) (project.Project, error) {
	if !plainName().MatchString(name) || len(name) > longestName || strings.HasSuffix(name, ".lock") {
		return project.Project{}, fmt.Errorf("%q cannot name a worktree and its branch; use up to %d letters, digits, "+
			"dashes, underscores and single dots, as in csv-export", name, longestName)
	}

	all, err := workspace.Worktrees(p)
	if err != nil {
		return project.Project{}, err
	}
	var names []string
	for _, found := range all {
		if found.Worktree.Name == name {
			return found, nil
		}
		names = append(names, found.Worktree.Name)
	}

	if len(names) == 0 {
		return project.Project{}, fmt.Errorf("%w %s; `leopold run --worktree %[2]s` makes it", ErrNotFound, name)
	}
	return project.Project{}, fmt.Errorf("%w %s; this repository has %s", ErrNotFound, name, text.Names(names))
}

// Enter moves this process from the checkout into a worktree: its working directory, and the variables that lead
// into the checkout. What it then starts, or finds around ".", is the worktree's.
func Enter(ctx context.Context, from, to project.Project) error {
	repo, err := workspace.Open(ctx, to, adapters.Profiles()...)
	if err != nil {
		return err
	}
	env, err := repo.WorktreeEnv(os.Environ())
	if err != nil {
		return err
	}

	dir := counterpart(from, to)
	for _, entry := range append(env, "PWD="+dir) {
		name, value, _ := strings.Cut(entry, "=")
		if err := os.Setenv(name, value); err != nil {
			return fmt.Errorf("set %s: %w", name, err)
		}
	}
	if err := os.Chdir(dir); err != nil {
		return fmt.Errorf("enter the worktree %s: %w", to.Worktree.Name, err)
	}
	return nil
}

// counterpart returns the worktree's directory for the working directory, so that relative paths keep their meaning.
func counterpart(from, to project.Project) string {
	here, _ := os.Getwd() // Without one, the root will do.
	dir := filepath.Join(to.Top, strings.TrimPrefix(disk.Resolve(filepath.Join("/", here)), from.Top))
	if found, _ := project.Find(dir); found.Root == to.Root {
		return dir
	}
	return to.Root
}

// Remove deletes a worktree and keeps its branch. Unless forced, it refuses if work would be lost.
func Remove(ctx context.Context, p project.Project, force bool) error {
	// A worktree whose brief is gone has no run, and no lock to take.
	if disk.Exists(p.Dir()) {
		lock, err := journal.Open(p)
		if err != nil {
			return errors.New(p.Worktree.Advise(err.Error()))
		}
		defer lock.Close()
	}
	if state, _ := journal.ReadState(p); state.Live() {
		return errors.New(p.Worktree.Advise(journal.ErrLive.Error()))
	}

	repo, err := workspace.Open(ctx, p, adapters.Profiles()...)
	if err != nil {
		return err
	}
	if !force {
		if err := checkNothingIsLost(ctx, repo, p); err != nil {
			return fmt.Errorf("the worktree at %s stays: %w, or add --force to delete that too", p.Top, err)
		}
	}
	return errors.Join(backup.Forget(p), repo.RemoveWorktree())
}

// Discard takes back Open and MoveTokens, for a worktree that was made from the checkout and never got its plan.
func Discard(ctx context.Context, from, made project.Project) error {
	if err := MoveTokens(made, from); err != nil {
		return err
	}
	if err := Remove(ctx, made, false); err != nil {
		return err
	}

	branch := made.Worktree.Branch()
	if err := (git.Runner{Dir: from.Top}).Run(ctx, "branch", "--quiet", "--delete", branch); err != nil {
		return fmt.Errorf("delete the unused branch %s: %w", branch, err)
	}
	return nil
}

func checkNothingIsLost(ctx context.Context, repo *workspace.Repo, p project.Project) error {
	uncommitted, err := repo.Uncommitted(ctx)
	if err != nil {
		return err
	}
	ignored, err := repo.OnlyInWorktree(ctx)
	if err != nil {
		return err
	}
	refs, err := repo.Refs(ctx)
	if err != nil {
		return err
	}
	unlanded, _ := os.ReadDir(p.Path(project.Unlanded)) // No directory, no such work.

	switch name := p.Worktree.Name; {
	case len(uncommitted) > 0:
		return fmt.Errorf("it has uncommitted changes to %s\nKeep them with `leopold commit --worktree %s`",
			text.Names(uncommitted), name)
	case len(repo.Lanes()) > 0:
		return fmt.Errorf("its run has unfinished work in lanes\nFinish it with `leopold run --worktree %s`", name)
	case len(ignored) > 0:
		return fmt.Errorf("no branch can hold its ignored %s\nCopy what you need", text.Names(ignored))
	case len(unlanded) > 0:
		return fmt.Errorf("it has work that did not land, in %s\nMove what you need", project.Unlanded.Name())
	case refs.Branch == "":
		return errors.New("its HEAD is on no branch\nPut it on one")
	default:
		return nil
	}
}

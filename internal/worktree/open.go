package worktree

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/gofrs/flock"

	"leopold/internal/agent/adapters"
	"leopold/internal/journal"
	"leopold/internal/lock/guard"
	"leopold/internal/project"
	"leopold/internal/text"
	"leopold/internal/workspace"
)

// A Request asks for a worktree to run in.
type Request struct {
	Name string
	// OwnMission says that the worktree will be given its mission and plan, and takes neither from the checkout.
	OwnMission bool
	// Tell is given what the person should know.
	Tell func(string)
}

// Open returns the worktree for a run, and makes it from the checkout p if there is none yet.
func Open(ctx context.Context, p project.Project, request Request) (project.Project, error) {
	// Two `git worktree add` trip over each other's half-made entries.
	making := flock.New(filepath.Join(p.CommonDir, "leopold", "worktrees.lock"))
	if err := os.MkdirAll(filepath.Dir(making.Path()), 0o755); err != nil {
		return project.Project{}, fmt.Errorf("make the worktree %s: %w", request.Name, err)
	}
	if _, err := making.TryLockContext(ctx, 50*time.Millisecond); err != nil {
		return project.Project{}, fmt.Errorf("wait for another worktree to be made: %w", err)
	}
	defer making.Close()

	found, err := Find(p, request.Name)
	if errors.Is(err, ErrNotFound) {
		return create(ctx, p, request)
	}
	if err != nil || request.OwnMission || p.Top != found.Worktree.Home || p.Prefix() != found.Prefix() {
		return found, err
	}
	return found, followBrief(p, found, request.Tell)
}

func create(ctx context.Context, p project.Project, request Request) (project.Project, error) {
	repo, err := workspace.Open(ctx, p, adapters.Profiles()...)
	if err != nil {
		return project.Project{}, err
	}
	uncommitted, err := repo.Uncommitted(ctx)
	if err != nil {
		return project.Project{}, err
	}

	files := standingFiles()
	if !request.OwnMission {
		files = briefFiles()
		if err := checkFinishedItemsAreCommitted(p, uncommitted); err != nil {
			return project.Project{}, err
		}
	}
	made, err := repo.AddWorktree(ctx, request.Name, func(made project.Project) error {
		return copyBrief(p, made, files)
	})
	if err != nil {
		return project.Project{}, err
	}

	request.Tell(fmt.Sprintf("Made the worktree %s, on the new branch %s.", made.Root, made.Worktree.Branch()))
	if len(uncommitted) > 0 {
		request.Tell("It starts from your last commit, without your uncommitted changes to " +
			text.Names(uncommitted) + ".")
	}
	return made, nil
}

// checkFinishedItemsAreCommitted refuses a plan that would arrive with ticks for work that stays behind.
func checkFinishedItemsAreCommitted(p project.Project, uncommitted []string) error {
	finished, err := journal.ReadLedger(p)
	if err != nil {
		return fmt.Errorf("read the finished items: %w", err)
	}
	current, err := journal.ReadPlan(p, nil)
	if err != nil {
		return err
	}

	isUncommitted := func(file string) bool { return slices.Contains(uncommitted, file) }
	for _, f := range finished {
		item := current.Item(f.ID)
		if item != nil && item.Done && f.Commit == "" && slices.ContainsFunc(f.Files, isUncommitted) {
			return fmt.Errorf("item %d is ticked but not committed, so a worktree would lack its work; "+
				"run `leopold commit` first", item.Number)
		}
	}
	return nil
}

// MoveTokens gives a worktree's next run the tokens that the person has put in the checkout.
// Those of a run that is active in the checkout, or that died there, stay.
func MoveTokens(from, to project.Project) error {
	here, _ := journal.ReadState(from)
	there, _ := journal.ReadState(to)
	if here != nil && here.Active || there.Live() {
		return nil
	}

	for _, token := range guard.ReadTokens(from) {
		file := project.File(token)
		if err := errors.Join(os.WriteFile(to.Path(file), nil, 0o644), os.RemoveAll(from.Path(file))); err != nil {
			return fmt.Errorf("move the permission file %s to the worktree: %w", token, err)
		}
	}
	return nil
}

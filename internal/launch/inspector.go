package launch

import (
	"context"
	"slices"

	"leopold/internal/evidence"
	"leopold/internal/journal"
	"leopold/internal/project"
	"leopold/internal/workspace"
)

// inspector is a conduct.Inspector on real git.
type inspector struct {
	*evidence.Secrets
	project project.Project
	repo    *workspace.Repo
	checks  []string
}

func (i inspector) Head(ctx context.Context) (workspace.Tree, error) {
	head, err := i.repo.History().Head(ctx)
	return head.Tree, err
}

func (i inspector) Doubts(ctx context.Context, head, from, to workspace.Tree) ([]evidence.Doubt, error) {
	change := evidence.Change{From: from, To: to, Head: head, Checks: i.checks, Secrets: i.Secrets}
	change.Earlier = i.earlier
	return evidence.Doubts(ctx, i.repo, change)
}

// earlier returns the changes of the items in flight, which a lane may build on, and of the uncommitted finished ones.
func (i inspector) earlier() (changes []evidence.Earlier, err error) {
	// The state is read first, since an item enters the ledger before it leaves the state.
	state, err := journal.ReadState(i.project)
	if err != nil {
		return nil, err
	}
	if state != nil {
		for _, item := range state.Items {
			if item.Start.Tree != "" && item.Latest != "" {
				changes = append(changes, evidence.Earlier{From: item.Start.Tree, To: item.Latest})
			}
		}
	}

	ledger, err := journal.ReadLedger(i.project)
	for _, f := range ledger {
		change := evidence.Earlier{From: f.Before, To: f.After}
		if f.FileCount == len(f.Files) {
			change.Files = f.Files
		}
		if f.Commit == "" && f.Before != f.After {
			changes = append(changes, change)
		}
	}
	return changes, err
}

func (i inspector) IgnoredSource(ctx context.Context, top string, made []string) ([]evidence.Doubt, error) {
	if len(made) == 0 {
		return nil, nil
	}
	ignored, err := i.repo.At(top).IgnoredAmong(ctx, slices.Compact(slices.Sorted(slices.Values(made))))
	return evidence.IgnoredSourceIn(top, ignored), err
}

func (i inspector) IgnoredDigest(ctx context.Context, top string) (string, error) {
	return evidence.IgnoredDigest(ctx, i.repo.At(top))
}

func (i inspector) Leaks(ctx context.Context, top string, from, to workspace.Tree) ([]string, error) {
	for _, w := range slices.Compact([]*workspace.Workspace{i.repo.Checkout(), i.repo.At(top)}) {
		if err := i.NoticeKeys(ctx, w); err != nil {
			return nil, err
		}
	}
	leaks, err := i.Secrets.Leaks(ctx, i.repo, from, to)

	var places []string
	for _, leak := range leaks {
		places = append(places, leak.String())
	}
	return places, err
}

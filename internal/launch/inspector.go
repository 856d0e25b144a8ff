package launch

import (
	"context"
	"slices"

	"leopold/internal/evidence"
	"leopold/internal/workspace"
)

// inspector is a conduct.Inspector on real git.
type inspector struct {
	*evidence.Secrets
	repo   *workspace.Repo
	checks []string
}

func (i inspector) Head(ctx context.Context) (workspace.Tree, error) {
	head, err := i.repo.History().Head(ctx)
	return head.Tree, err
}

func (i inspector) Doubts(ctx context.Context, head, from, to workspace.Tree) ([]evidence.Doubt, error) {
	change := evidence.Change{From: from, To: to, Head: head, Checks: i.checks, Secrets: i.Secrets}
	return evidence.Doubts(ctx, i.repo, change)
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

func (i inspector) Leaks(ctx context.Context, from, to workspace.Tree) ([]string, error) {
	leaks, err := i.Secrets.Leaks(ctx, i.repo, from, to)

	var places []string
	for _, leak := range leaks {
		places = append(places, leak.String())
	}
	return places, err
}

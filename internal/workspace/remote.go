package workspace

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// Branch returns the name of the branch that HEAD is on, or "" if it is detached.
func (h History) Branch(ctx context.Context) (string, error) {
	branch, err := h.repo.git.Text(ctx, "branch", "--show-current")
	if err != nil {
		return "", fmt.Errorf("read the current branch: %w", err)
	}
	return branch, nil
}

// CanNameBranch reports whether git accepts a name for a branch.
func (h History) CanNameBranch(ctx context.Context, name string) bool {
	spelled, err := h.repo.git.Text(ctx, "check-ref-format", "--branch", name)
	return err == nil && spelled == name // Git expands @{-1} to an earlier branch.
}

// HasBranch reports whether there is a branch of that name here, or with a remote, is known to be one there.
func (h History) HasBranch(ctx context.Context, remote, name string) bool {
	ref := branchPrefix + name
	if remote != "" {
		ref = remoteRef(remote, name)
	}
	return h.repo.git.Run(ctx, "show-ref", "--verify", "--quiet", ref) == nil
}

func remoteRef(remote, branch string) string { return "refs/remotes/" + remote + "/" + branch }

// StartBranch moves HEAD to a new branch at the same commit, and returns how to take that back.
// The index and the files stay.
func (h History) StartBranch(ctx context.Context, name string) (takeBack func(context.Context) error, err error) {
	was, err := h.Branch(ctx)
	if err != nil {
		return nil, err
	}
	g := h.repo.git
	if err := g.Run(ctx, "switch", "--quiet", "--no-track", "--create", name); err != nil {
		return nil, fmt.Errorf("make the branch %s: %w", name, err)
	}

	return func(ctx context.Context) error {
		moveHead := []string{"symbolic-ref", "HEAD", branchPrefix + was}
		if was == "" {
			moveHead = []string{"update-ref", "--no-deref", "HEAD", "HEAD"}
		}

		err := g.Run(ctx, moveHead...)
		if err == nil {
			err = g.Run(ctx, "branch", "--quiet", "--delete", name)
		}
		if err != nil {
			return fmt.Errorf("leave the new branch %s: %w", name, err)
		}
		return nil
	}, nil
}

// PushRemote returns the remote that a branch, which may be "", is to be pushed to.
// Unlike git it prefers origin to the remote that the branch merely began from, which in a fork is not the person's.
func (h History) PushRemote(ctx context.Context, branch string) (string, error) {
	listed, err := h.repo.git.Text(ctx, "remote")
	if err != nil {
		return "", fmt.Errorf("list the remotes: %w", err)
	}
	remotes := strings.Fields(listed)
	setting := func(key string) string {
		value, _ := h.repo.git.Text(ctx, "config", "--get", key) // It fails for a key that is not set.
		return value
	}

	candidates := []string{setting("branch." + branch + ".pushRemote"), setting("remote.pushDefault")}
	if setting("branch."+branch+".merge") == branchPrefix+branch {
		candidates = append(candidates, setting("branch."+branch+".remote"))
	}
	for _, remote := range append(candidates, "origin") {
		if slices.Contains(remotes, remote) {
			return remote, nil
		}
	}

	switch len(remotes) {
	case 0:
		return "", errors.New("this repository has no remote; add one with `git remote add origin URL`")
	case 1:
		return remotes[0], nil
	default:
		return "", errors.New("it is not clear which remote to push to; " +
			"name it with `git config remote.pushDefault NAME`")
	}
}

// DefaultBranch returns a remote's default branch, or "" if neither the clone nor the remote says.
func (h History) DefaultBranch(ctx context.Context, remote string) string {
	if ref, err := h.repo.git.Text(ctx, "symbolic-ref", "--quiet", remoteRef(remote, "HEAD")); err == nil {
		return strings.TrimPrefix(ref, remoteRef(remote, ""))
	}

	// A remote that cannot be reached is reported by the push.
	listed, _ := h.asThePerson(Console{}).Text(ctx, "ls-remote", "--symref", "--", remote, "HEAD")
	target, isSymbolic := strings.CutPrefix(listed, "ref: "+branchPrefix)
	if !isSymbolic {
		return ""
	}
	branch, _, _ := strings.Cut(target, "\t")
	return branch
}

// Unmerged returns the commits up to tips that no remote is known to have on a branch, the latest first.
func (h History) Unmerged(ctx context.Context, branch string, tips ...string) ([]string, error) {
	commits, err := h.repo.git.WithInput(strings.Join(tips, "\n")+"\n").
		Text(ctx, "rev-list", "--ignore-missing", "--stdin", "--not", "--remotes=*/"+branch, "--")
	if err != nil {
		return nil, fmt.Errorf("list the commits that %s lacks: %w", branch, err)
	}
	return strings.Fields(commits), nil
}

// Push sends one branch to its namesake on a remote, as the person and never by force, and has it track that.
func (h History) Push(ctx context.Context, console Console, remote, branch string) error {
	refspec := branchPrefix + branch + ":" + branchPrefix + branch
	return h.asThePerson(console).Stream(ctx, console.Out, "push", "--quiet", "--set-upstream", "--", remote, refspec)
}

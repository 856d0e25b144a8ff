package workspace

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"leopold/internal/git"
)

const (
	branchPrefix = "refs/heads/"
	tagPrefix    = "refs/tags/"
	stashRef     = "refs/stash"
)

// Refs is what the lock guards, at one moment.
type Refs struct {
	// Branch is the checkout's branch, or "" if HEAD is detached.
	Branch string `json:"branch,omitempty"`
	// Head is the checkout's commit, or "" if there is none yet.
	Head string `json:"head,omitempty"`
	// Targets maps the full names of branches, tags and the stash to their objects.
	Targets map[string]string `json:"targets,omitempty"`
}

// Refs reads the checkout's HEAD and the repository's branches, tags and stash.
func (r *Repo) Refs(ctx context.Context) (Refs, error) {
	const format = "--format=%(HEAD)%(objectname) %(refname)"
	listed, err := r.git.Text(ctx, "for-each-ref", format, branchPrefix, tagPrefix, stashRef)
	if err != nil {
		return Refs{}, fmt.Errorf("list the branches and tags: %w", err)
	}

	refs := Refs{Targets: map[string]string{}}
	for line := range strings.Lines(listed) {
		object, name, _ := strings.Cut(strings.TrimSuffix(line[1:], "\n"), " ")
		refs.Targets[name] = object
		if line[0] == '*' {
			refs.Branch = strings.TrimPrefix(name, branchPrefix)
			refs.Head = object
		}
	}
	if refs.Head != "" {
		return refs, nil
	}

	// HEAD is detached, or is on a branch that has no commit yet.
	if refs.Head, err = headCommit(ctx, r.git); err != nil || refs.Head != "" {
		return refs, err
	}
	branch, err := r.git.Text(ctx, "symbolic-ref", "HEAD")
	if err != nil {
		return Refs{}, fmt.Errorf("read the branch: %w", err)
	}
	refs.Branch = strings.TrimPrefix(branch, branchPrefix)
	return refs, nil
}

// headCommit returns "" when there is no commit yet.
func headCommit(ctx context.Context, g git.Runner) (string, error) {
	commit, err := g.Text(ctx, "rev-parse", "--quiet", "--verify", "HEAD")
	if git.SaidNo(err) {
		return "", nil
	}
	if err != nil {
		return "", fmt.Errorf("read HEAD: %w", err)
	}
	return commit, nil
}

// Moves says what changed between two readings, a phrase for each ref.
func (before Refs) Moves(after Refs) []string {
	var moves []string
	if before.Branch != after.Branch || before.Branch == "" && before.Head != after.Head {
		moves = append(moves, fmt.Sprintf("HEAD moved from %s to %s", before.headLabel(), after.headLabel()))
	}

	names := slices.AppendSeq(slices.Collect(maps.Keys(before.Targets)), maps.Keys(after.Targets))
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		was := before.Targets[name]
		is := after.Targets[name]
		switch {
		case was == is:
		case was == "":
			moves = append(moves, fmt.Sprintf("%s was created at %s", refLabel(name), Short(is)))
		case is == "":
			moves = append(moves, fmt.Sprintf("%s was deleted from %s", refLabel(name), Short(was)))
		default:
			moves = append(moves, fmt.Sprintf("%s moved from %s to %s", refLabel(name), Short(was), Short(is)))
		}
	}
	return moves
}

func (before Refs) headLabel() string {
	if before.Branch == "" {
		return "commit " + Short(before.Head)
	}
	return "branch " + before.Branch
}

func refLabel(name string) string {
	if branch, ok := strings.CutPrefix(name, branchPrefix); ok {
		return "branch " + branch
	}
	if tag, ok := strings.CutPrefix(name, tagPrefix); ok {
		return "tag " + tag
	}
	return "the stash"
}

// Short abbreviates an object id for people.
func Short[ID ~string](id ID) string { return string(id[:min(len(id), 12)]) }

// Log returns the last n commits of the checkout with their messages, newest first.
func (r *Repo) Log(ctx context.Context, n int) (string, error) {
	head, err := headCommit(ctx, r.git)
	if err != nil || head == "" {
		return "", err
	}
	return r.git.Text(ctx, "log", "--no-show-signature", "--no-color", "--encoding=UTF-8", "--date=short",
		"--format=%h %ad %s%n%w(0,4,4)%b", "--max-count="+strconv.Itoa(n), head, "--")
}

// Package pullrequest commits a mission's items on a branch, pushes it, and opens a pull request with GitHub's gh.
//
// Prepare finds all that is wrong while nothing has changed. Every later step can be taken twice,
// so after a failure the same command goes on where it stopped.
package pullrequest

import (
	"context"
	"errors"
	"fmt"

	"leopold/internal/changes"
	"leopold/internal/project"
	"leopold/internal/text"
	"leopold/internal/workspace"
)

// A Request says what the person wants.
type Request struct {
	// Branch is empty if Leopold is to choose.
	Branch string
	Commit changes.CommitRequest
}

// A Plan is a pull request that is yet to be made.
type Plan struct {
	changes.Preview
	Target
	// Earlier counts the commits that are there already, and that the default branch lacks.
	Earlier int
	Title   string
	// TextFile has the text. It is written anew after the commits, since hooks may change what is true of them.
	TextFile string

	project project.Project
	repo    *workspace.Repo
	request Request
	// section is what TextFile holds.
	section string
}

// Prepare works out the commits, the branch and the text. It changes nothing of the person's.
func Prepare(ctx context.Context, p project.Project, request Request) (_ *Plan, err error) {
	plan := &Plan{project: p, request: request, TextFile: p.Private("pull-request.md")}
	if plan.repo, err = workspace.Open(ctx, p); err != nil {
		return nil, err
	}
	if plan.Preview, err = changes.PreviewCommits(ctx, p, request.Commit); err != nil {
		return nil, err
	}
	if err := plan.findRemote(ctx); err != nil {
		return nil, err
	}

	earlier, err := plan.repo.History().Unmerged(ctx, plan.Default, "HEAD")
	if err != nil {
		return nil, err
	}
	if plan.Earlier = len(earlier); plan.Earlier+len(plan.Commits) == 0 {
		return nil, changes.Refuse(fmt.Errorf("there is nothing to propose: no finished item has a change that %s lacks",
			plan.Default))
	}

	if err := plan.writeText(ctx, plan.Tree, plan.Commits); err != nil {
		return nil, err
	}
	return plan, plan.chooseBranch(ctx)
}

// Commit makes the commits, on the new branch if there is to be one. If it fails, there is neither.
func (plan *Plan) Commit(ctx context.Context) (changes.Commits, error) {
	leaveBranch := func(context.Context) error { return nil }
	if plan.IsNew {
		var err error
		if leaveBranch, err = plan.repo.History().StartBranch(ctx, plan.Branch); err != nil {
			return changes.Commits{}, err
		}
	}

	done, err := changes.Commit(ctx, plan.project, plan.request.Commit)
	if err != nil && len(done.Each) == 0 {
		err = errors.Join(err, leaveBranch(context.WithoutCancel(ctx)))
	}
	return done, err
}

// Push sends the branch to the remote.
func (plan *Plan) Push(ctx context.Context) error {
	if err := plan.repo.History().Push(ctx, plan.request.Commit.Console, plan.Remote, plan.Branch); err != nil {
		return fmt.Errorf("%w\nThe commits stay on the branch %s. Make `git push -u %s %s` work, "+
			"in a fork if you may not write there, and type `leopold pr` again",
			err, plan.Branch, text.ShellWord(plan.Remote), text.ShellWord(plan.Branch))
	}
	return nil
}

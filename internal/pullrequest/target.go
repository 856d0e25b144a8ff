package pullrequest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"leopold/internal/changes"
)

// A Target is where the commits go.
type Target struct {
	// Remote is pushed to, and Default is its default branch.
	Remote, Default string
	// Branch gets the commits. If IsNew, it starts where HEAD is now, on From, which is "" for a detached HEAD.
	Branch string
	IsNew  bool
	From   string
}

// usualDefaults are never pushed to, whatever a remote says, since a fork's default may not be its parent's.
func usualDefaults() []string { return []string{"main", "master", "trunk"} }

func (t Target) isDefault(branch string) bool {
	return branch == t.Default || slices.Contains(usualDefaults(), branch)
}

func (plan *Plan) findRemote(ctx context.Context) (err error) {
	history := plan.repo.History()
	head, err := history.Head(ctx)
	if err != nil {
		return err
	}
	if head.Commit == "" {
		return changes.Refuse(errors.New("this repository has no commit that a pull request could be based on; " +
			"make the first ones with `leopold commit`"))
	}

	if plan.From, err = history.Branch(ctx); err != nil {
		return err
	}
	// A new branch has no settings of its own.
	staysOn := plan.From
	if plan.isDefault(plan.From) {
		staysOn = ""
	}
	if plan.Remote, err = history.PushRemote(ctx, staysOn); err != nil {
		return changes.Refuse(fmt.Errorf("%w, or make only the commits with `leopold commit`", err))
	}

	plan.Default = history.DefaultBranch(ctx, plan.Remote)
	for _, usual := range usualDefaults() {
		if plan.Default == "" && history.HasBranch(ctx, plan.Remote, usual) {
			plan.Default = usual
		}
	}
	// With nothing to go by, the branch that the person is on might be it.
	plan.Default = cmp.Or(plan.Default, plan.From, usualDefaults()[0])
	return nil
}

func (plan *Plan) chooseBranch(ctx context.Context) error {
	history := plan.repo.History()
	name := plan.request.Branch
	mayStay := plan.From != "" && !plan.isDefault(plan.From)

	var problem string
	switch {
	case mayStay && (name == "" || name == plan.From):
		plan.Branch = plan.From
		return nil
	case name == "":
		name = plan.unusedName(ctx)
	case plan.isDefault(name):
		problem = "a pull request needs a branch other than the default one"
	case !history.CanNameBranch(ctx, name):
		problem = "git does not take that as the name of a branch"
	case history.HasBranch(ctx, "", name):
		problem = "that branch exists, and you are not on it; switch to it first, or choose another name"
	case mayStay && plan.project.Worktree.Name != "":
		problem = "a worktree's runs keep to its own branch, " + plan.From
	}
	if problem != "" {
		return changes.Refuse(fmt.Errorf("--branch %s: %s", name, problem))
	}

	plan.Branch = name
	plan.IsNew = true
	return nil
}

// unusedName makes a branch's name from the title.
func (plan *Plan) unusedName(ctx context.Context) string {
	history := plan.repo.History()
	stem := slug(plan.Title)
	isTaken := func(name string) bool {
		return plan.isDefault(name) || history.HasBranch(ctx, "", name) || history.HasBranch(ctx, plan.Remote, name)
	}

	name := stem
	for n := 2; isTaken(name); n++ {
		name = fmt.Sprintf("%s-%d", stem, n)
	}
	return name
}

// slug joins the first words of a title.
func slug(title string) string {
	const longest = 40
	isBreak := func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }

	name := ""
	for word := range strings.FieldsFuncSeq(strings.ToLower(title), isBreak) {
		if len(name)+len(word) > longest {
			break
		}
		name += word + "-"
	}
	return cmp.Or(strings.TrimSuffix(name, "-"), "changes")
}

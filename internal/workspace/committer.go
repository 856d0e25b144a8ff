package workspace

import (
	"context"
	"fmt"
	"io"

	"golang.org/x/sys/unix"

	"leopold/internal/git"
)

// A Console is where the person's hooks, editor and signing program talk to them.
type Console struct {
	In       io.Reader
	Out, Err io.Writer
	// Edit opens each message in their editor.
	Edit bool
}

// asThePerson returns a runner with the person's own identity and configuration, and their terminal.
func (h History) asThePerson(console Console) git.Runner {
	return git.Runner{
		Dir:        h.repo.project.Top,
		Env:        personalEnv(),
		Foreground: true,
		Stdin:      console.In,
		Stderr:     console.Err,
	}
}

// HasPreCommitHook reports whether git commit would run one, from the hooks directory or the configuration.
func (h History) HasPreCommitHook(ctx context.Context) (bool, error) {
	g := h.asThePerson(Console{})
	path, err := g.Text(ctx, "rev-parse", "--path-format=absolute", "--git-path", "hooks/pre-commit")
	if err != nil {
		return false, fmt.Errorf("look for a pre-commit hook: %w", err)
	}
	if unix.Access(path, unix.X_OK) == nil {
		return true, nil
	}
	return g.Run(ctx, "config", "--get-regexp", `^hook\..*\.event$`, "^pre-commit$") == nil, nil
}

// A Committer makes commits one after another, and leaves the person's index alone.
// They share one copy of it, so that git need not read the files of all earlier commits again for each.
type Committer struct {
	history History
	index   *index
	console Console
}

// Committer returns one that the caller must close.
func (h History) Committer(console Console) (*Committer, error) {
	ix, err := h.copyIndex()
	if err != nil {
		return nil, err
	}
	return &Committer{history: h, index: ix, console: console}, nil
}

// Close discards the copy of the index.
func (c *Committer) Close() { c.index.discard() }

func (c *Committer) git() git.Runner {
	return c.history.asThePerson(c.console).WithEnv("GIT_INDEX_FILE=" + c.index.path())
}

// Commit commits tree as git commit does, with the person's identity, hooks and signing.
// A hook may have changed the tree that it returns.
func (c *Committer) Commit(ctx context.Context, tree Tree, message string) (Head, error) {
	if err := c.index.git.Run(ctx, "read-tree", "--reset", string(tree)); err != nil {
		return Head{}, fmt.Errorf("stage the commit's files: %w", err)
	}

	// A line of the message may begin with #, which git's usual clean-up would drop.
	args := []string{"commit", "--quiet", "--cleanup=scissors", "--message", message}
	if c.console.Edit {
		args = append(args, "--edit")
	}
	if err := c.git().Stream(ctx, c.console.Out, args...); err != nil {
		return Head{}, err
	}
	return c.history.Head(ctx)
}

// Reword gives the commit that was just made another message. It is signed anew, and no hook runs again.
func (c *Committer) Reword(ctx context.Context, message string) (Head, error) {
	args := []string{"commit", "--quiet", "--amend", "--only", "--allow-empty", "--cleanup=whitespace", "-m", message}
	if err := c.git().WithSettings(noHooks[:]...).Stream(ctx, c.console.Out, args...); err != nil {
		return Head{}, fmt.Errorf("correct the message: %w", err)
	}
	return c.history.Head(ctx)
}

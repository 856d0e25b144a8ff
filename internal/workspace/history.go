package workspace

import (
	"context"
	"fmt"
	"io"
	"path/filepath"
	"strings"
	"time"

	"leopold/internal/disk"
	"leopold/internal/git"
)

// History is the checkout's HEAD and index. No run writes them: it is for commands that the person types.
type History struct{ repo *Repo }

// History returns the checkout's HEAD and index.
func (r *Repo) History() History { return History{r} }

// A Head is the commit that HEAD is at. With no commit yet, Commit is "" and Tree is empty of files.
type Head struct {
	Commit string
	// Tree, unlike a checkpoint's, holds .leopold if that is tracked.
	Tree Tree
}

// Head reads HEAD.
func (h History) Head(ctx context.Context) (Head, error) {
	commit, err := headCommit(ctx, h.repo.git)
	if err != nil {
		return Head{}, err
	}
	if commit == "" {
		empty, err := h.repo.emptyTree(ctx)
		return Head{Tree: empty}, err
	}
	tree, err := h.repo.git.Text(ctx, "rev-parse", commit+"^{tree}")
	return Head{commit, Tree(tree)}, err
}

// Dropped returns the commits that git reset has taken off HEAD, on the way back from last, and that no branch has.
func (h History) Dropped(ctx context.Context, head Head, last string) ([]string, error) {
	// A commit that only HEAD has is the sign of a rebase or a squash, which has kept the work.
	newer, err := h.repo.git.Text(ctx, "rev-list", "--ignore-missing", "--max-count=1", head.Commit, "^"+last, "--")
	if err != nil || newer != "" {
		return nil, err
	}
	dropped, err := h.repo.git.Text(ctx, "rev-list", last, "--not", head.Commit, "--branches", "--")
	return strings.Fields(dropped), err
}

// Busy says what git is in the middle of in the checkout, if anything.
func (h History) Busy() error {
	for _, sign := range [][2]string{
		{"MERGE_HEAD", "a merge"},
		{"CHERRY_PICK_HEAD", "a cherry-pick"},
		{"REVERT_HEAD", "a revert"},
		{"rebase-merge", "a rebase"},
		{"rebase-apply", "a rebase or git am"},
	} {
		if disk.Exists(filepath.Join(h.repo.project.GitDir, sign[0])) {
			return fmt.Errorf("%s is in progress; finish or abort it first", sign[1])
		}
	}
	if lock := h.indexPath() + ".lock"; disk.Exists(lock) {
		return fmt.Errorf("%s exists; wait for git to finish, or delete that file if no git is running", lock)
	}
	return nil
}

func (h History) indexPath() string { return filepath.Join(h.repo.project.GitDir, "index") }

func (h History) copyIndex() (*index, error) {
	ix, err := h.repo.checkout.newIndex()
	if err != nil {
		return nil, err
	}
	if _, err := ix.load(h.indexPath()); err != nil {
		ix.discard()
		return nil, err
	}
	return ix, nil
}

// Staged returns the tree that git commit would record now.
func (h History) Staged(ctx context.Context) (Tree, error) {
	ix, err := h.copyIndex()
	if err != nil {
		return "", err
	}
	defer ix.discard()
	return ix.writeTree(ctx)
}

// WrittenAt returns when the staged version of each of files was written to the disk, as far as the index knows.
func (h History) WrittenAt(ctx context.Context, files []string) (map[string]time.Time, error) {
	times, wanted, last := map[string]time.Time{}, setOf(files), ""
	// Each name is followed by lines about it, and they by the next name.
	visit := func(record string) {
		if last != "" {
			var seconds, nanoseconds int64
			if wanted[last] {
				if _, err := fmt.Sscanf(record, "  ctime: %d:%d", &seconds, &nanoseconds); err == nil {
					times[last] = time.Unix(seconds, nanoseconds)
				}
			}
			_, record, _ = strings.Cut(record, "\tflags: ")
			_, record, _ = strings.Cut(record, "\n")
		}
		last = record
	}
	err := h.repo.git.EachRecord(ctx, visit, "ls-files", "-z", "--debug")
	return times, err
}

// Stage writes the difference between two trees to the index. All other entries keep their marks.
func (h History) Stage(ctx context.Context, from, to Tree) error {
	edits, err := h.repo.edits(ctx, from, to, func(string) bool { return true })
	if err != nil || len(edits) == 0 {
		return err
	}
	// The index keeps the form that the person has configured.
	g := h.repo.git
	g.Settings = noHooks[:]
	if err := h.repo.putEntries(ctx, g, edits); err != nil {
		return err
	}
	// Until a refresh, plumbing takes the new entries for modified. The next git status also does one.
	_ = g.Run(ctx, "update-index", "-q", "--refresh")
	return nil
}

// A Console is where the person's hooks, editor and signing program talk to them.
type Console struct {
	In       io.Reader
	Out, Err io.Writer
	// Edit opens each message in their editor.
	Edit bool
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
	return &Committer{h, ix, console}, nil
}

// Close discards the copy of the index.
func (c *Committer) Close() { c.index.discard() }

// Commit commits tree as git commit does, with the person's identity, hooks and signing.
// A hook may have changed the tree that it returns.
func (c *Committer) Commit(ctx context.Context, tree Tree, message string) (Head, error) {
	if err := c.index.git.Run(ctx, "read-tree", "--reset", string(tree)); err != nil {
		return Head{}, err
	}
	// A line of the message may begin with #, which git's usual clean-up would drop.
	args := []string{"commit", "--quiet", "--cleanup=scissors", "--message", message}
	if c.console.Edit {
		args = append(args, "--edit")
	}
	asThePerson := git.Runner{
		Dir:        c.history.repo.project.Top,
		Env:        append(personalEnv(), "GIT_INDEX_FILE="+c.index.path()),
		Foreground: true,
		Stdin:      c.console.In,
		Stderr:     c.console.Err,
	}
	if err := asThePerson.Stream(ctx, c.console.Out, args...); err != nil {
		return Head{}, err
	}
	return c.history.Head(ctx)
}

// Rewind moves HEAD, and its branch, back to where it was. The index and the files stay.
func (h History) Rewind(ctx context.Context, to Head) error {
	now, err := headCommit(ctx, h.repo.git)
	if err != nil || now == to.Commit {
		return err
	}
	args := []string{"update-ref", "-m", "leopold commit: taken back"}
	if to.Commit == "" {
		return h.repo.git.Run(ctx, append(args, "-d", "HEAD", now)...)
	}
	return h.repo.git.Run(ctx, append(args, "HEAD", to.Commit, now)...)
}

package workspace

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"leopold/internal/disk"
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
	if err != nil {
		return Head{}, fmt.Errorf("read the tree of HEAD: %w", err)
	}
	return Head{Commit: commit, Tree: Tree(tree)}, nil
}

// Dropped returns the commits up to last that git reset has taken off HEAD, and that no branch has.
func (h History) Dropped(ctx context.Context, head Head, last string) ([]string, error) {
	// A commit that only HEAD has is the sign of a rebase or a squash, which has kept the work.
	newer, err := h.repo.git.Text(ctx, "rev-list", "--ignore-missing", "--max-count=1", head.Commit, "^"+last, "--")
	if err != nil {
		return nil, fmt.Errorf("list the commits after %s: %w", Short(last), err)
	}
	if newer != "" {
		return nil, nil
	}

	dropped, err := h.repo.git.Text(ctx, "rev-list", last, "--not", head.Commit, "--branches", "--")
	if err != nil {
		return nil, fmt.Errorf("list the commits up to %s: %w", Short(last), err)
	}
	return strings.Fields(dropped), nil
}

// CheckIdle returns an error if git is in the middle of something in the checkout.
func (h History) CheckIdle() error {
	for _, sign := range []struct{ file, operation string }{
		{"MERGE_HEAD", "a merge"},
		{"CHERRY_PICK_HEAD", "a cherry-pick"},
		{"REVERT_HEAD", "a revert"},
		{"rebase-merge", "a rebase"},
		{"rebase-apply", "a rebase or git am"},
	} {
		if disk.Exists(filepath.Join(h.repo.project.GitDir, sign.file)) {
			return fmt.Errorf("%s is in progress; finish or abort it first", sign.operation)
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

	tree, err := ix.writeTree(ctx)
	if err != nil {
		return "", fmt.Errorf("read what is staged: %w", err)
	}
	return tree, nil
}

// WrittenAt returns when the staged version of each of files was written to the disk, as far as the index knows.
func (h History) WrittenAt(ctx context.Context, files []string) (map[string]time.Time, error) {
	wanted := setOf(files)
	times := map[string]time.Time{}

	// A NUL follows each name. So each record but the first has lines about the file before it, and then the next name.
	file := ""
	err := h.repo.git.EachRecord(ctx, func(record string) {
		if file == "" {
			file = record
			return
		}
		if wanted[file] {
			var seconds, nanoseconds int64
			if _, err := fmt.Sscanf(record, "  ctime: %d:%d", &seconds, &nanoseconds); err == nil {
				times[file] = time.Unix(seconds, nanoseconds)
			}
		}
		_, lastLine, _ := strings.Cut(record, "\tflags: ")
		_, file, _ = strings.Cut(lastLine, "\n")
	}, "ls-files", "-z", "--debug")
	if err != nil {
		return nil, fmt.Errorf("read the times in the index: %w", err)
	}
	return times, nil
}

// Stage writes the difference between two trees to the index. All other entries keep their marks.
func (h History) Stage(ctx context.Context, from, to Tree) error {
	edits, err := h.repo.edits(ctx, from, to, everyFile)
	if err != nil || len(edits) == 0 {
		return err
	}

	// The index keeps the form that the person has configured.
	g := h.repo.git
	g.Settings = noHooks[:]
	if err := h.repo.putEntries(ctx, g, edits); err != nil {
		return fmt.Errorf("update the index: %w", err)
	}

	// Until a refresh, plumbing takes the new entries for modified. The next git status also does one.
	_ = g.Run(ctx, "update-index", "-q", "--refresh")
	return nil
}

// Rewind moves HEAD, and its branch, back to where it was. The index and the files stay.
func (h History) Rewind(ctx context.Context, to Head) error {
	now, err := headCommit(ctx, h.repo.git)
	if err != nil || now == to.Commit {
		return err
	}

	args := []string{"update-ref", "-m", "leopold commit: taken back"}
	if to.Commit == "" {
		args = append(args, "-d", "HEAD", now)
	} else {
		args = append(args, "HEAD", to.Commit, now)
	}
	if err := h.repo.git.Run(ctx, args...); err != nil {
		return fmt.Errorf("take back the commits up to %s: %w", Short(now), err)
	}
	return nil
}

// Describe returns a commit's first parent, which may be "", and its message.
func (h History) Describe(ctx context.Context, commit string) (parent, message string, err error) {
	shown, err := h.repo.git.Text(ctx, "log", "-1", "--no-show-signature", "--format=%P%n%B", commit, "--")
	if err != nil {
		return "", "", fmt.Errorf("read the commit %s: %w", Short(commit), err)
	}

	parents, message, _ := strings.Cut(shown, "\n")
	parent, _, _ = strings.Cut(parents, " ")
	return parent, message, nil
}

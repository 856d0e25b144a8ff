package changes

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"leopold/internal/project"
	"leopold/internal/text"
	"leopold/internal/workspace"
)

// A CommitRequest says how to commit.
type CommitRequest struct {
	// Dir is the caller's working directory, and Without has paths from there to leave uncommitted.
	Dir     string
	Without []string
	Console workspace.Console
}

// A Committed is one item's commit.
type Committed struct {
	Item Item
	// Commit is "" if the item needed none: it changed no file, or its change is already committed or gone.
	Commit string
	// Omitted names what the item changed that no checkpoint, and so no commit, holds.
	Omitted []string
}

// Commit makes one commit for each finished item that has none: all of them, or none at all.
// The person's own edits, staged and unstaged, stay so.
func Commit(ctx context.Context, p project.Project, request CommitRequest) (commits []Committed, err error) {
	err = withRunLock(ctx, p, request.Dir, func(r *Records) (err error) {
		commits, err = r.commit(ctx, request)
		return err
	})
	return commits, err
}

func (r *Records) commit(ctx context.Context, request CommitRequest) ([]Committed, error) {
	history := r.repo.History()
	if err := history.CheckIdle(); err != nil {
		return nil, Refusal{err}
	}
	without, err := r.fromTop(request.Without)
	if err != nil {
		return nil, err
	}

	head, err := history.Head(ctx)
	if err != nil {
		return nil, err
	}
	if err := r.forgetResetCommits(ctx, head); err != nil {
		return nil, err
	}
	now, err := r.here.Checkpoint(ctx)
	if err != nil {
		return nil, err
	}

	drafts, err := r.draftCommits(ctx, head.Tree, now.Tree, without)
	if err != nil || len(drafts) == 0 {
		return nil, err
	}
	index, err := r.planIndex(ctx, head.Tree, now.Tree, drafts)
	if err != nil {
		return nil, err
	}

	last, err := r.makeCommits(ctx, head, drafts, request.Console)
	// Once the commits exist, or some of them, a Ctrl-C must not leave the job half done.
	ctx = context.WithoutCancel(ctx)
	if err == nil {
		err = r.requireOwnEditsLeftOut(ctx, drafts[len(drafts)-1].tree, last.Tree, now.Tree)
	}
	if err == nil {
		err = index.moveTo(ctx, r.repo, last.Tree)
	}
	if err != nil {
		if back := history.Rewind(ctx, head); back != nil {
			return nil, errors.Join(err, back)
		}
		return nil, fmt.Errorf("%w; nothing was committed", err)
	}
	return r.recordCommits(drafts)
}

// makeCommits commits each draft that changes something, and returns the new HEAD.
func (r *Records) makeCommits(
	ctx context.Context, head workspace.Head, drafts []draft, console workspace.Console,
) (workspace.Head, error) {
	committer, err := r.repo.History().Committer(console)
	if err != nil {
		return head, err
	}
	defer committer.Close()

	planned := head.Tree
	for i := range drafts {
		d := &drafts[i]
		// HEAD is not as planned if a hook has rewritten an earlier commit, as formatters do.
		merged, err := r.repo.Merge(ctx, planned, head.Tree, d.tree)
		if err != nil {
			return head, fmt.Errorf("prepare the commit of %s: %w", d.Item, err)
		}
		if len(merged.Conflicts) > 0 {
			files := text.Names(merged.Conflicts)
			return head, fmt.Errorf("a hook rewrote lines of %s that %s also changes", files, d.Item)
		}
		planned = d.tree
		if merged.Tree == head.Tree {
			continue
		}

		if head, err = committer.Commit(ctx, merged.Tree, message(d.Item.finished)); err != nil {
			return head, fmt.Errorf("commit %s, which changes %s: %w", d.Item, text.Names(d.files), err)
		}
		d.Commit = head.Commit
	}
	return head, nil
}

// requireOwnEditsLeftOut fails if a hook has staged a whole file in which the person had edits, as formatters do.
// The trees are the last commit as it was planned and as it was made, and the checkout before any commit.
func (r *Records) requireOwnEditsLeftOut(ctx context.Context, planned, committed, before workspace.Tree) error {
	if committed == planned {
		return nil
	}

	after, err := r.here.Checkpoint(ctx)
	if err != nil {
		return err
	}
	rewritten, err := r.repo.Changed(ctx, planned, committed)
	if err != nil {
		return err
	}
	hadNoEdits, err := r.sameIn(ctx, planned, before)
	if err != nil {
		return err
	}
	hasNoEdits, err := r.sameIn(ctx, committed, after.Tree)
	if err != nil {
		return err
	}

	taken := slices.DeleteFunc(rewritten, func(file string) bool { return hadNoEdits(file) || !hasNoEdits(file) })
	if len(taken) > 0 {
		return fmt.Errorf("a hook staged your own edits to %s, so stash or commit those first", text.Names(taken))
	}
	return nil
}

// recordCommits notes in the ledger that the items up to the last commit are dealt with. Those after it stay
// undecided, since their work may only seem gone: stashed, or on another branch.
func (r *Records) recordCommits(drafts []draft) ([]Committed, error) {
	// An item that needed no commit is recorded under the next one that was made.
	commits := make([]Committed, len(drafts))
	next := ""
	for i, d := range slices.Backward(drafts) {
		commits[i] = d.Committed
		next = cmp.Or(d.Commit, next)
		d.Item.finished.Commit = next
	}

	for _, d := range drafts {
		if d.Item.finished.Commit == "" {
			continue
		}
		if err := r.journal.AddToLedger(*d.Item.finished); err != nil {
			return commits, fmt.Errorf("record the commit of %s: %w", d.Item, err)
		}
	}
	return commits, nil
}

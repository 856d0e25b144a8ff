package changes

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"leopold/internal/journal"
	"leopold/internal/project"
	"leopold/internal/text"
	"leopold/internal/workspace"
)

// A CommitRequest says how to commit.
type CommitRequest struct {
	// Dir is the caller's working directory, and Without has paths from there to leave uncommitted.
	Dir     string
	Without []string
	// WithMine first commits the person's earlier edits of the files that items changed.
	WithMine bool
	Console  workspace.Console
}

// A Committed is one item's commit, or that of the person's edits before it.
type Committed struct {
	Item Item
	// Mine is empty for the item's own commit, and otherwise has the files that the person had edited.
	Mine []string
	// Commit is "" if the item needed none: it changed no file, or its change is already committed or gone.
	Commit string
	// Omitted names what the item changed that no checkpoint, and so no commit, holds.
	Omitted []string
	// Unchecked names the files in which the commit differs from what passed the checks. Its message then claims none.
	Unchecked []string
}

func (c Committed) String() string {
	if c.isMine() {
		return "your edits to " + text.Names(c.Mine)
	}
	return c.Item.String()
}

func (c Committed) isMine() bool { return len(c.Mine) > 0 }

// Commits are what Commit did.
type Commits struct {
	// Each is in the order of the history.
	Each []Committed
	// Notes tell of files that changed under the hooks' hands. There may be some even if nothing was committed.
	Notes []string
}

// Commit makes one commit for each finished item that has none: all of them, or none at all.
// The person's own edits, staged and unstaged, stay so.
func Commit(ctx context.Context, p project.Project, request CommitRequest) (done Commits, err error) {
	err = withRunLock(ctx, p, request.Dir, func(r *Records) error {
		prepared, err := r.prepareCommits(ctx, request)
		if err == nil {
			done.Each, err = r.commit(ctx, prepared, request.Console)
		}
		done.Notes = r.notes
		return err
	})
	return done, err
}

// A preparation is all that can be worked out of the commits without changing anything.
type preparation struct {
	head workspace.Head
	// now is the checkout.
	now    workspace.Tree
	drafts []draft
	index  indexPlan
}

// lastTree returns the tree that the commits will end on, unless a hook has its say.
func (p preparation) lastTree() workspace.Tree {
	if len(p.drafts) == 0 {
		return p.head.Tree
	}
	return p.drafts[len(p.drafts)-1].tree
}

func (r *Records) prepareCommits(ctx context.Context, request CommitRequest) (p preparation, err error) {
	history := r.repo.History()
	if err := history.CheckIdle(); err != nil {
		return p, Refusal{err}
	}
	without, err := r.fromTop(request.Without)
	if err != nil {
		return p, err
	}

	if r.ledger, err = journal.ReadChanges(r.project); err != nil {
		return p, fmt.Errorf("read what is to be committed: %w", err)
	}
	if p.head, err = history.Head(ctx); err != nil {
		return p, err
	}
	if err := r.forgetResetCommits(ctx, p.head); err != nil {
		return p, err
	}
	now, err := r.here.Checkpoint(ctx)
	if err != nil {
		return p, err
	}
	p.now = now.Tree

	p.drafts, err = r.draftCommits(ctx, p.head.Tree, p.now, without, request.WithMine)
	if err != nil || len(p.drafts) == 0 {
		return p, err
	}
	p.index, err = r.planIndex(ctx, p.head.Tree, p.now, p.drafts)
	return p, err
}

// commit makes the prepared commits, or leaves the branch, the index and the files as they were.
func (r *Records) commit(ctx context.Context, p preparation, console workspace.Console) ([]Committed, error) {
	if len(p.drafts) == 0 {
		return nil, nil
	}
	s, err := r.beginSeries(ctx, p, console)
	if err != nil {
		return nil, err
	}
	defer s.committer.Close()

	err = s.commitAll(ctx, p.drafts)
	// Once the commits exist, or some of them, a Ctrl-C must not leave the job half done.
	ctx = context.WithoutCancel(ctx)
	if err == nil {
		err = s.requireOwnEditsLeftOut(ctx, p.lastTree())
	}
	if err == nil {
		err = s.returnFiles(ctx, p.lastTree())
	}
	if err == nil {
		err = p.index.moveTo(ctx, r.repo, s.Head.Tree)
	}

	if err != nil {
		if back := s.takeBack(ctx); back != nil {
			return nil, errors.Join(err, back)
		}
		return nil, fmt.Errorf("%w; nothing was committed", err)
	}
	commits, err := r.recordCommits(p.drafts)
	return commits, errors.Join(s.end(), err)
}

// requireOwnEditsLeftOut fails if a hook has staged a file that no item changed, and in which the person had edits.
// planned is the last commit's tree as it was drafted.
func (s *series) requireOwnEditsLeftOut(ctx context.Context, planned workspace.Tree) error {
	if s.Head.Tree == planned {
		return nil
	}

	rewritten, err := s.repo.Changed(ctx, planned, s.Head.Tree)
	if err != nil {
		return err
	}
	hadNoEdits, err := s.sameIn(ctx, planned, s.Original)
	if err != nil {
		return err
	}

	wereSetAside := workspace.OneOf(s.Files)
	taken := slices.DeleteFunc(rewritten, func(file string) bool { return hadNoEdits(file) || wereSetAside(file) })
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
		if !d.isMine() {
			next = cmp.Or(d.Commit, next)
			d.Item.finished.Commit = next
		}
	}

	for _, d := range drafts {
		if d.isMine() || d.Item.finished.Commit == "" {
			continue
		}
		if err := r.journal.AddToLedger(*d.Item.finished); err != nil {
			return commits, fmt.Errorf("record the commit of %s: %w", d.Item, err)
		}
	}
	return commits, nil
}

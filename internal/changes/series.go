package changes

import (
	"context"
	"fmt"
	"path"
	"slices"

	"leopold/internal/journal"
	"leopold/internal/text"
	"leopold/internal/workspace"
)

// fixRounds is how often a commit is tried again with what its hooks have fixed.
const fixRounds = 2

// A series makes the commits of one command.
//
// A pre-commit hook works on the checkout, and takes what is there beyond the commit for unstaged edits, which it
// hides and often cannot put back beside its own. So under such a hook, the files that the commits change are in the
// checkout as each commit has them, and are returned afterwards.
type series struct {
	*Records
	intent
	committer *workspace.Committer
	scrub     func(string) string
}

func (r *Records) beginSeries(ctx context.Context, p preparation, console workspace.Console) (*series, error) {
	s := &series{Records: r, intent: intent{Start: p.head, Head: p.head, Original: p.now, Shown: p.now}}

	hooked, err := r.repo.History().HasPreCommitHook(ctx)
	if err == nil && hooked {
		s.Files, err = r.filesToShow(ctx, p)
	}
	if err != nil {
		return nil, err
	}

	if len(s.Files) > 0 && console.Err != nil {
		fmt.Fprintln(console.Err, "For your hooks, the items' files will be as each commit has them, "+
			"so edit none meanwhile. If this is killed, `leopold commit` puts them back.")
	}

	if s.scrub, err = Scrubber(ctx, r.repo); err != nil {
		return nil, err
	}
	s.committer, err = r.repo.History().Committer(console)
	return s, err
}

// filesToShow returns those that the commits change. What git ignores stays ignored meanwhile.
func (r *Records) filesToShow(ctx context.Context, p preparation) ([]string, error) {
	var files []string
	last := p.head.Tree
	for _, d := range p.drafts {
		changed, err := r.repo.Changed(ctx, last, d.tree)
		if err != nil {
			return nil, fmt.Errorf("list the files of %s: %w", d, err)
		}
		files = append(files, changed...)
		last = d.tree
	}

	slices.Sort(files)
	isIgnoreFile := func(file string) bool { return path.Base(file) == ".gitignore" }
	return slices.DeleteFunc(slices.Compact(files), isIgnoreFile), nil
}

// commitAll commits each draft that changes something.
func (s *series) commitAll(ctx context.Context, drafts []draft) error {
	planned := s.Head.Tree
	for i := range drafts {
		d := &drafts[i]
		// HEAD is not as planned if a hook has rewritten an earlier commit, as formatters do.
		// Where the draft changes those lines again, the hook gets the file anew.
		tree, err := s.mergeFavouring(ctx, planned, s.Head.Tree, d.tree)
		if err != nil {
			return fmt.Errorf("prepare the commit of %s: %w", d, err)
		}
		planned = d.tree
		if tree == s.Head.Tree {
			continue
		}

		if err := s.commitWithFixes(ctx, d, tree); err != nil {
			return fmt.Errorf("commit %s, which changes %s: %w", d, text.Names(d.files), err)
		}
		d.Commit = s.Head.Commit
	}
	return nil
}

// commitWithFixes does as a person does when a hook fixes files and fails the commit: it adds those, and retries.
func (s *series) commitWithFixes(ctx context.Context, d *draft, tree workspace.Tree) error {
	for round := 0; ; round++ {
		if err := s.show(ctx, tree); err != nil {
			return err
		}
		before := s.Head
		failure := s.commitOnce(ctx, d, tree)
		if failure == nil || s.Head != before || len(s.Files) == 0 || round == fixRounds || ctx.Err() != nil {
			return failure
		}

		fixed, err := s.takeFixes(ctx, tree)
		if err != nil {
			return err
		}
		if fixed == tree {
			return failure
		}
		tree = fixed
	}
}

// takeFixes returns tree with what the hooks have done on the disk to the files of its commit.
func (s *series) takeFixes(ctx context.Context, tree workspace.Tree) (workspace.Tree, error) {
	files, err := s.repo.Changed(ctx, s.Head.Tree, tree)
	if err != nil {
		return "", err
	}
	onDisk, err := s.here.CheckpointSince(ctx, tree)
	if err != nil {
		return "", err
	}

	inCommit := workspace.OneOf(files)
	isShown := workspace.OneOf(s.Files)
	mayBeFixed := func(file string) bool { return inCommit(file) && isShown(file) }
	s.Shown, err = s.repo.Graft(ctx, tree, onDisk.Tree, mayBeFixed)
	return s.Shown, err
}

// commitOnce commits tree, with a message that claims only the checks that the commit's own tree has passed.
func (s *series) commitOnce(ctx context.Context, d *draft, tree workspace.Tree) error {
	passed, err := s.checksOf(ctx, d, tree)
	if err != nil {
		return err
	}
	words := message(d.Item.finished, passed, s.scrub)
	if d.isMine() {
		words = mineMessage(d.Mine, d.Item)
	}

	head, err := s.committer.Commit(ctx, tree, words)
	if err != nil {
		return err
	}
	s.Head = head
	if head.Tree == tree || len(passed) == 0 {
		return nil
	}

	// A hook has rewritten files after the message was written.
	if passed, err = s.checksOf(ctx, d, head.Tree); err != nil || len(passed) > 0 {
		return err
	}
	if _, words, err = s.repo.History().Describe(ctx, head.Commit); err != nil {
		return err
	}
	if head, err = s.committer.Reword(ctx, withoutChecks(words)); err == nil {
		s.Head = head
	}
	return err
}

// checksOf returns the checks that a draft's commit may claim if it has this tree, and sets d.Unchecked.
func (s *series) checksOf(ctx context.Context, d *draft, tree workspace.Tree) ([]string, error) {
	f := d.Item.finished
	passed := f.Checks.Having(journal.Green, journal.Flaky).Commands()
	if d.isMine() || len(passed) == 0 {
		return nil, nil
	}

	differing, known, err := s.Unchecked(ctx, f, tree)
	d.Unchecked = slices.Concat(differing, d.Omitted)
	if err != nil || !known || len(d.Unchecked) > 0 {
		return nil, err
	}
	return passed, nil
}

// mergeFavouring merges two trees, and takes whole from the favoured one each file in which they collide.
func (r *Records) mergeFavouring(ctx context.Context, base, other, favoured workspace.Tree) (workspace.Tree, error) {
	merged, err := r.repo.Merge(ctx, base, other, favoured)
	if err != nil || len(merged.Conflicts) == 0 {
		return merged.Tree, err
	}
	return r.repo.Graft(ctx, merged.Tree, favoured, workspace.OneOf(merged.Conflicts))
}

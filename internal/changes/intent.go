package changes

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"leopold/internal/disk"
	"leopold/internal/project"
	"leopold/internal/text"
	"leopold/internal/workspace"
)

// intentFile is private, and is there only while a series of commits is being made.
const intentFile = "commit.json"

// An intent is what it takes to take back a series of commits. It is saved before each step,
// so that the next command can do that for a process that was killed.
type intent struct {
	// Start is HEAD before the series, and Head its latest commit.
	Start workspace.Head `json:"start"`
	Head  workspace.Head `json:"head"`
	// Files are those that the series writes in the checkout, and Original is the checkout before it did.
	Files    []string       `json:"files,omitempty"`
	Original workspace.Tree `json:"original"`
	// Shown has those files as they were last written, over the ones in Earlier.
	Shown   workspace.Tree `json:"shown"`
	Earlier workspace.Tree `json:"earlier,omitempty"`
}

func (s *series) save() error {
	data, err := json.Marshal(s.intent)
	if err == nil {
		err = disk.Replace(s.project.Private(intentFile), data, 0o600)
	}
	if err != nil {
		return fmt.Errorf("note how to take the commits back: %w", err)
	}
	return nil
}

func (s *series) end() error { return disk.Remove(s.project.Private(intentFile)) }

// show makes the series' files in the checkout as they are in tree.
func (s *series) show(ctx context.Context, tree workspace.Tree) error {
	err := s.write(ctx, s.Shown, tree)
	if _, inTheWay := errors.AsType[*workspace.ChangedError](err); inTheWay {
		return s.overwrite(ctx, tree)
	}
	return err
}

// overwrite is show for files that a hook, or the person, may have changed on the disk.
// It says where to find such a change, unless it is in the latest commit or in tree.
func (s *series) overwrite(ctx context.Context, tree workspace.Tree) error {
	if len(s.Files) == 0 {
		return nil
	}
	onDisk, err := s.here.CheckpointSince(ctx, s.Shown)
	if err != nil {
		return err
	}

	displaced := slices.Clone(s.Files)
	for _, known := range []workspace.Tree{s.Shown, s.Head.Tree, tree} {
		isKnown, err := s.sameIn(ctx, known, onDisk.Tree)
		if err != nil {
			return err
		}
		displaced = slices.DeleteFunc(displaced, isKnown)
	}
	if len(displaced) > 0 {
		s.notes = append(s.notes, fmt.Sprintf(
			"What changed in %s while the hooks ran was not kept. If you want it, `git show %s:FILE` has it.",
			text.Names(displaced), workspace.Short(onDisk.Tree)))
	}
	return s.write(ctx, onDisk.Tree, tree)
}

func (s *series) write(ctx context.Context, from, to workspace.Tree) error {
	// Files that are written halfway would be as no tree has them.
	ctx = context.WithoutCancel(ctx)

	was := s.intent
	s.Earlier = from
	s.Shown = to
	if err := s.save(); err != nil || len(s.Files) == 0 {
		return err
	}

	if _, err := s.here.ApplyTo(ctx, from, to, workspace.OneOf(s.Files)); err != nil {
		s.intent = was
		return fmt.Errorf("set the checkout's files for the hooks: %w", err)
	}
	return nil
}

// returnFiles gives the person's own edits back, on top of whatever the hooks have made of the planned tree.
func (s *series) returnFiles(ctx context.Context, planned workspace.Tree) error {
	if len(s.Files) == 0 {
		return nil
	}
	tree, err := s.mergeFavouring(ctx, planned, s.Head.Tree, s.Original)
	if err != nil {
		return fmt.Errorf("put your edits on top of what the hooks changed: %w", err)
	}
	return s.overwrite(ctx, tree)
}

// takeBack leaves the branch and the files as the series found them.
func (s *series) takeBack(ctx context.Context) error {
	if err := s.overwrite(ctx, s.Original); err != nil {
		return fmt.Errorf("put the files back, which `leopold commit` will try again: %w", err)
	}
	if err := s.repo.History().Rewind(ctx, s.Start); err != nil {
		return err
	}
	return s.end()
}

// Recover takes back the commits of a command that was killed, if there was one, and says what it did.
// The caller holds the run lock.
func Recover(ctx context.Context, p project.Project) (notes []string, err error) {
	if !disk.Exists(p.Private(intentFile)) {
		return nil, nil
	}
	r, err := Open(ctx, p, p.Root)
	if err != nil {
		return nil, err
	}

	s := &series{Records: r}
	if err := disk.ReadJSON(p.Private(intentFile), &s.intent); err != nil {
		return nil, fmt.Errorf("read what an interrupted `leopold commit` had done: %w", err)
	}
	if err := s.recover(ctx); err != nil {
		return nil, fmt.Errorf("take back an interrupted `leopold commit`: %w", err)
	}
	return r.notes, nil
}

func (s *series) recover(ctx context.Context) error {
	const killed = "`leopold commit` was killed before it had finished"
	kept, err := s.repo.Has(ctx, s.Original, s.Shown)
	if err != nil {
		return err
	}
	if !kept {
		s.notes = append(s.notes, killed+", and git has since pruned the checkpoints that would put the files back.")
		return s.end()
	}

	ours, err := s.holdsHead(ctx)
	if err != nil {
		return err
	}
	if !ours {
		s.notes = append(s.notes, fmt.Sprintf("%s, and git has moved since. If work is missing from a file, "+
			"`git show %s:FILE` has it as it was before.", killed, workspace.Short(s.Original)))
		return s.end()
	}

	// This completes a write that was cut short. If it was not, later changes may be in its way.
	_, _ = s.here.ApplyTo(ctx, s.Earlier, s.Shown, workspace.OneOf(s.Files))

	// What the person has changed since stays, as far as it can.
	onDisk, err := s.here.CheckpointSince(ctx, s.Shown)
	if err != nil {
		return err
	}
	merged, err := s.repo.Merge(ctx, s.Shown, onDisk.Tree, s.Original)
	if err != nil {
		return err
	}
	collides := workspace.OneOf(merged.Conflicts)
	if s.Original, err = s.repo.Graft(ctx, merged.Tree, s.Original, collides); err != nil {
		return err
	}
	if s.Shown, err = s.repo.Graft(ctx, onDisk.Tree, s.Shown, collides); err != nil {
		return err
	}

	s.notes = append(s.notes, killed+". Its commits have been taken back, and the files put back.")
	return s.takeBack(ctx)
}

// holdsHead reports whether HEAD is still where the series left it. Git may have made one more commit on its own.
func (s *series) holdsHead(ctx context.Context) (bool, error) {
	history := s.repo.History()
	head, err := history.Head(ctx)
	if err != nil || head.Commit == "" || head == s.Head {
		return head == s.Head, err
	}

	parent, message, err := history.Describe(ctx, head.Commit)
	return parent == s.Head.Commit && isOurs(message), err
}

package workspace

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"leopold/internal/disk"
	"leopold/internal/furnish"
)

// CopyLimit is how many bytes of ignored files a lane is given where the file system cannot clone them.
const CopyLimit = 2 << 30

// A LeftOut is an ignored path of the checkout that a lane or a worktree was not given.
type LeftOut struct {
	Path string     `json:"path"`
	Why  WhyLeftOut `json:"why"`
}

// A WhyLeftOut is the reason for a LeftOut.
type WhyLeftOut string

// The reasons.
const (
	OverTheLimit WhyLeftOut = "too large"
	Unreadable   WhyLeftOut = "unreadable"
	GitWorktree  WhyLeftOut = "a git worktree"
)

func (l LeftOut) String() string { return l.Path + " (" + string(l.Why) + ")" }

// A stocking brings what no tree holds from the checkout into a lane or a new worktree.
type stocking struct {
	view
	record furnishings
	// files are those of the tree that the workspace holds, and dirs the directories above them.
	files map[string]version
	dirs  map[string]bool
	// source is the checkout's survey, and own the workspace's from before anything was copied.
	source, own Survey
	// typed are the checkout's files that count although they lie in build output. See addTyped.
	typed []string
	// newest is the latest time among the build output that has been copied.
	newest time.Time
	// lockFiles are those of the tree, and the ignored ones that have been seen so far.
	lockFiles map[string]bool
}

func (w *Workspace) newStocking(ctx context.Context, tree Tree) (*stocking, error) {
	record, err := w.furnishings()
	if err != nil {
		return nil, err
	}
	entries, err := w.repo.entriesOf(ctx, tree, everyFile)
	if err != nil {
		return nil, err
	}

	s := &stocking{view: w.view(), record: record, files: map[string]version{}, dirs: map[string]bool{}}
	for _, d := range entries {
		s.files[d.path] = d.after
		for dir := range parents(d.path) {
			s.dirs[dir] = true
		}
	}
	s.lockFiles = map[string]bool{}
	s.noteLockFiles(maps.Keys(s.files))
	return s, nil
}

// copyFromCheckout gives the workspace the checkout's ignored files. Unless anew, build output stays as it is.
// Both are taken to have the ignored paths that their latest checkpoints saw.
func (s *stocking) copyFromCheckout(ctx context.Context, anew bool) (err error) {
	if anew {
		// An install in the checkout would leave the copy with half of each version.
		s.repo.installing.RLock()
		defer s.repo.installing.RUnlock()
		s.record.Generated = nil
		s.record.LeftOut = nil
		s.record.PutBack = nil
	}

	checkout := s.repo.checkout
	if s.source, err = checkout.LatestSurvey(ctx); err != nil {
		return err
	}
	if s.own, err = s.LatestSurvey(ctx); err != nil {
		return err
	}
	landed, err := checkout.furnishings()
	if err != nil {
		return err
	}
	s.typed = landed.Typed
	checkout.addTyped(s.source, s.typed)
	s.addTyped(s.own, s.record.Typed)
	s.noteLockFiles(maps.Keys(s.source.Files))

	if err := s.copyIgnored(ctx, anew); err != nil || !anew {
		return err
	}
	if err := errors.Join(s.noteInstalled(), s.noteTools()); err != nil {
		return err
	}
	return s.saveFurnishings(s.record)
}

// copyIgnored mirrors the ignored files of the checkout, and those of the setup.
func (s *stocking) copyIgnored(ctx context.Context, anew bool) (err error) {
	paths := slices.Concat(slices.Collect(maps.Keys(s.source.Files)), slices.Collect(maps.Keys(s.own.Files)))
	if anew {
		paths = slices.Concat(paths, s.source.BuildOutput, s.source.Unlisted, s.own.BuildOutput, s.own.Unlisted)
	}
	paths = outermost(slices.DeleteFunc(paths, s.keeper()))

	fromCheckout := furnish.Mirror{From: s.repo.checkout.top, To: s.top, Redirect: s.inward}
	if paths, err = s.withinLimit(ctx, fromCheckout, paths); err != nil {
		return err
	}
	done, err := fromCheckout.Update(ctx, paths)
	if err != nil {
		return err
	}
	if anew {
		s.newest = done.Newest
	}
	s.leaveOut(done.Unreadable, Unreadable)
	s.leaveOut(done.Worktrees, GitWorktree)

	var ofSetup []string
	for name, isOutput := range s.record.Setup {
		if (anew || !isOutput) && !s.inTree(name) && !s.isCache(name) {
			ofSetup = append(ofSetup, name)
		}
	}
	_, err = furnish.Mirror{From: s.setupDir(), To: s.top}.Update(ctx, outermost(ofSetup))
	return err
}

// keeper returns a test for the ignored paths that do not come from the checkout.
func (s *stocking) keeper() func(string) bool {
	kept := setOf(slices.Concat(slices.Collect(maps.Keys(s.record.Setup)), s.record.Generated))
	for _, left := range s.record.LeftOut {
		kept[left.Path] = true
	}
	return func(name string) bool { return kept[name] || liesIn(name, kept) || s.inTree(name) || s.isCache(name) }
}

func (s *stocking) inTree(name string) bool { return s.files[name].exists() || s.dirs[name] }

// isCache reports whether the workspace has a directory there that says it is a cache, as Cargo's target does.
// Its tool tells what is stale in it, and building it again for each item would take minutes.
func (s *stocking) isCache(name string) bool {
	return s.record.Furnished && disk.Exists(s.abs(name+"/CACHEDIR.TAG")) && !disk.Exists(s.abs(name+"/pyvenv.cfg"))
}

// liesIn reports whether one of dirs is above name.
func liesIn(name string, dirs map[string]bool) bool {
	for dir := range parents(name) {
		if dirs[dir] {
			return true
		}
	}
	return false
}

// outermost returns, in order, the paths that lie in no other.
func outermost(paths []string) []string {
	all := setOf(paths)
	return slices.DeleteFunc(slices.Sorted(maps.Keys(all)), func(name string) bool { return liesIn(name, all) })
}

// withinLimit returns the paths to copy, and leaves the others out. What the person has asked for always comes.
func (s *stocking) withinLimit(ctx context.Context, mirror furnish.Mirror, paths []string) ([]string, error) {
	excess := mirror.Excess(paths, s.repo.copyLimit)
	if len(excess) == 0 {
		return paths, nil
	}
	included, err := s.repo.includedFiles(ctx)
	if err != nil {
		return nil, err
	}

	isExcess := setOf(excess)
	paths = slices.DeleteFunc(paths, func(name string) bool { return isExcess[name] })
	for _, name := range excess {
		// The last item may have made something by that name.
		if err := furnish.RemoveAll(s.abs(name)); err != nil {
			return nil, err
		}
	}

	isIncluded := setOf(included)
	s.leaveOut(slices.DeleteFunc(excess, func(name string) bool { return isIncluded[name] }), OverTheLimit)
	for _, name := range included {
		if isExcess[name] || liesIn(name, isExcess) {
			paths = append(paths, name)
		}
	}
	return outermost(paths), nil
}

func (s *stocking) leaveOut(paths []string, why WhyLeftOut) {
	for _, name := range paths {
		s.record.LeftOut = append(s.record.LeftOut, LeftOut{Path: name, Why: why})
	}
}

// removeStrays removes the copies that the workspace's own rules do not ignore, which would pass for an item's work.
func (s *stocking) removeStrays(ctx context.Context) error {
	private, err := s.repo.readPrivate()
	if err != nil {
		return err
	}

	wasIgnored := setOf(s.own.everything())
	suspects := slices.DeleteFunc(s.source.everything(), func(name string) bool {
		_, isPrivate := s.privateMatch(private, name)
		return wasIgnored[name] || isPrivate || private.kinds[name] != "" || s.inTree(name) || s.lstat(name) == nil
	})
	ignored, err := ignoredAmong(ctx, s.git, suspects)
	if err != nil {
		return err
	}

	for _, stray := range slices.DeleteFunc(suspects, OneOf(ignored)) {
		if err := furnish.RemoveAll(s.abs(stray)); err != nil {
			return err
		}
	}
	return nil
}

func (s *stocking) fingerprintsOf(paths []string) map[string]string {
	prints := map[string]string{}
	for _, name := range paths {
		prints[name] = furnish.Fingerprint(s.abs(name))
	}
	return prints
}

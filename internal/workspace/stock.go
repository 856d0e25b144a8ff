package workspace

import (
	"context"
	"errors"
	"maps"
	"os"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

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
	// source is the checkout's survey.
	source Survey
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

// copyFromCheckout makes the workspace like the checkout in all but its tree. Unless anew, build output stays as it is.
func (s *stocking) copyFromCheckout(ctx context.Context, anew bool) error {
	if anew {
		// An install in the checkout would leave the copy with half of each version.
		s.repo.installing.RLock()
		defer s.repo.installing.RUnlock()
		s.record.Generated = nil
		s.record.LeftOut = nil
	}

	var own Survey
	var surveys errgroup.Group
	surveys.Go(func() (err error) {
		s.source, err = s.repo.checkout.SurveyIgnored(ctx)
		return err
	})
	surveys.Go(func() (err error) {
		own, err = s.SurveyIgnored(ctx)
		return err
	})
	if err := surveys.Wait(); err != nil {
		return err
	}

	s.noteLockFiles(maps.Keys(s.source.Files))
	newest, err := s.copyIgnored(ctx, own, anew)
	if err != nil {
		return err
	}
	if err := s.matchCheckout(ctx, s.inventory(own), newest); err != nil || !anew {
		return err
	}

	if err := errors.Join(s.noteInstalled(), s.noteTools()); err != nil {
		return err
	}
	return s.saveFurnishings(s.record)
}

// copyIgnored mirrors the ignored files of the checkout, and those of the setup.
// If it copied build output, it returns the latest time among what it wrote.
func (s *stocking) copyIgnored(ctx context.Context, own Survey, anew bool) (newest time.Time, err error) {
	paths := slices.Concat(slices.Collect(maps.Keys(s.source.Files)), slices.Collect(maps.Keys(own.Files)))
	if anew {
		paths = slices.Concat(paths, s.source.BuildOutput, s.source.Unlisted, own.BuildOutput, own.Unlisted)
	}
	paths = outermost(slices.DeleteFunc(paths, s.keeper()))

	fromCheckout := furnish.Mirror{From: s.repo.checkout.top, To: s.top, Redirect: s.inward}
	if paths, err = s.withinLimit(ctx, fromCheckout, paths); err != nil {
		return newest, err
	}
	done, err := fromCheckout.Update(ctx, paths)
	if err != nil {
		return newest, err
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
	if anew {
		newest = done.Newest
	}
	return newest, err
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

// matchCheckout gives the workspace the checkout's empty directories, modes and exact bytes.
// It also dates its sources after newest, or a build tool would take output from other sources for up to date.
func (s *stocking) matchCheckout(ctx context.Context, own inventory, newest time.Time) error {
	source := s.repo.checkout.inventory(s.source)
	if err := s.matchDirectories(own, source); err != nil {
		return err
	}

	now := time.Now()
	otherSize := map[string]version{}
	for file, v := range s.files {
		ours, found := own[file]
		if !found || !ours.Mode.IsRegular() {
			continue
		}
		if time.Unix(0, ours.Time).Before(newest) {
			if err := os.Chtimes(s.abs(file), now, now); err != nil {
				return err
			}
		}

		theirs, found := source[file]
		if !found || !theirs.Mode.IsRegular() {
			continue
		}
		if mode := withExecutableBit(theirs.Mode, ours.Mode) | 0o400; mode != ours.Mode {
			if err := os.Chmod(s.abs(file), mode); err != nil {
				return err
			}
		}
		if theirs.Size != ours.Size && theirs.Mode&0o400 != 0 {
			otherSize[file] = v
		}
	}
	return s.matchBytes(ctx, otherSize)
}

// matchBytes copies the files that git takes for the same version although their bytes differ, as line ends may.
func (s *stocking) matchBytes(ctx context.Context, candidates map[string]version) error {
	files, err := s.repo.checkout.stillAt(ctx, candidates)
	if err != nil {
		return err
	}
	for _, file := range files {
		if err := copyFile(s.repo.checkout.abs(file), s.abs(file)); err != nil {
			return err
		}
	}
	return s.rereadInIndex(ctx, files)
}

func (s *stocking) matchDirectories(own, source inventory) error {
	for _, dir := range s.record.SetupDirs {
		if _, found := source[dir]; !found {
			source[dir] = fileState{Mode: os.ModeDir | 0o755, Empty: true}
		}
	}

	for _, dir := range slices.Backward(slices.Sorted(maps.Keys(own))) {
		if own[dir].Mode.IsDir() && !source[dir].Mode.IsDir() && !s.inTree(dir) && s.abs(dir) != s.Dir() {
			_ = os.Remove(s.abs(dir)) // One that is not empty stays.
		}
	}

	for dir, theirs := range source {
		ours, found := own[dir]
		mode := theirs.Mode | 0o700
		switch {
		case !theirs.Mode.IsDir() || found && (!ours.Mode.IsDir() || ours.Mode == mode):
		case found || theirs.Empty && s.lstat(dir) == nil && len(s.obstacles(dir, nil)) == 0:
			if err := errors.Join(os.MkdirAll(s.abs(dir), 0o777), os.Chmod(s.abs(dir), mode.Perm())); err != nil {
				return err
			}
		}
	}
	return nil
}

// removeStrays removes the copies that the workspace's own rules do not ignore, which would pass for an item's work.
// It returns what is there afterwards.
func (s *stocking) removeStrays(ctx context.Context) (Survey, inventory, error) {
	survey, err := s.SurveyIgnored(ctx)
	if err != nil {
		return Survey{}, nil, err
	}

	files := s.inventory(survey)
	copied := setOf(s.source.everything())
	for name, state := range files {
		_, ignored := survey.Files[name]
		if ignored || state.Mode.IsDir() || s.files[name].exists() || !copied[name] && !liesIn(name, copied) {
			continue
		}
		if err := disk.Remove(s.abs(name)); err != nil {
			return Survey{}, nil, err
		}
		delete(files, name)
	}
	return survey, files, nil
}

func (s *stocking) fingerprintsOf(paths []string) map[string]string {
	prints := map[string]string{}
	for _, name := range paths {
		prints[name] = furnish.Fingerprint(s.abs(name))
	}
	return prints
}

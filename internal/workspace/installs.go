package workspace

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"maps"
	"slices"

	"leopold/internal/installer"
)

// lockSums returns the sums that the lock files have in a workspace. One that cannot be read has none.
func (s *stocking) lockSums(v view) map[string]string {
	sums := map[string]string{}
	for file := range s.lockFiles {
		if now, err := v.describe(file); err == nil && now.Sum != "" {
			sums[file] = now.Sum
		}
	}
	return sums
}

// noteLockFiles notes those among some files. Libraries often have git ignore theirs.
func (s *stocking) noteLockFiles(files iter.Seq[string]) {
	for file := range files {
		if installer.IsLockFile(file) {
			s.lockFiles[file] = true
		}
	}
}

// noteInstalled notes which lock files the dependencies match that have just been copied.
func (s *stocking) noteInstalled() error {
	s.record.Installed = s.lockSums(s.repo.checkout.view())

	// This is read second, since a landing writes it first.
	source, err := s.repo.checkout.furnishings()
	maps.DeleteFunc(s.record.Installed, func(file, sum string) bool {
		setupIsStale := s.record.AtSetup != nil && s.record.AtSetup[file] != sum
		return setupIsStale || slices.Contains(source.Owed, file) ||
			installer.IsTiedToItsPlace(s.repo.checkout.abs(file))
	})
	return err
}

// installsDue returns the lock files that the workspace's dependencies do not match.
func (s *stocking) installsDue() []string {
	now := s.lockSums(s.view)
	either := maps.Clone(now)
	maps.Copy(either, s.record.Installed)

	files := slices.Sorted(maps.Keys(either))
	return slices.DeleteFunc(files, func(file string) bool { return now[file] == s.record.Installed[file] })
}

func (s *stocking) runInstall(ctx context.Context, due []string, install func([]installer.Command) error) error {
	// An install that is cut short leaves dependencies that match no lock file, not even the last one.
	wanted := s.lockSums(s.view)
	for _, file := range due {
		delete(s.record.Installed, file)
	}
	if err := s.saveFurnishings(s.record); err != nil {
		return s.furnishError(err)
	}
	before, err := s.SurveyIgnored(ctx)
	if err != nil {
		return s.furnishError(err)
	}

	if err := install(installer.Commands(s.top, s.repo.checkout.top, due)); err != nil {
		return err
	}

	after, err := s.SurveyIgnored(ctx)
	if err != nil {
		return s.furnishError(err)
	}
	for file, state := range after.Files {
		if before.Files[file] != state && !slices.Contains(s.record.Generated, file) {
			s.record.Generated = append(s.record.Generated, file)
		}
	}
	s.record.Installed = wanted
	return s.furnishError(s.saveFurnishings(s.record))
}

// OweInstalls notes that the checkout's dependencies no longer match the lock files among changed.
func (w *Workspace) OweInstalls(changed []string) error {
	lockFiles := slices.DeleteFunc(slices.Clone(changed), func(file string) bool { return !installer.IsLockFile(file) })
	if len(lockFiles) == 0 {
		return nil
	}

	record, err := w.furnishings()
	if err == nil {
		record.Owed = slices.Sorted(maps.Keys(setOf(append(record.Owed, lockFiles...))))
		err = w.saveFurnishings(record)
	}
	if err != nil {
		return fmt.Errorf("note that dependencies must be installed: %w", err)
	}
	return nil
}

// CatchUp runs in the checkout what is owed there: the setup of a new worktree, and the install for lock files
// that have landed. What fails or is cut short stays owed. An error of the commands is returned as it is.
func (w *Workspace) CatchUp(commands Commands) error {
	record, err := w.furnishings()
	if err != nil || !record.NeedsSetup && len(record.Owed) == 0 {
		return err
	}
	w.repo.installing.Lock()
	defer w.repo.installing.Unlock()
	defer w.outdateSurvey()

	if record.NeedsSetup && commands.Setup != nil {
		if err := commands.Setup(); err != nil {
			return err
		}
	}
	record.NeedsSetup = false
	if err := w.saveFurnishings(record); err != nil || len(record.Owed) == 0 {
		return err
	}

	home := cmp.Or(w.repo.project.Worktree.Home, w.top)
	if err := commands.Install(installer.Commands(w.top, home, record.Owed)); err != nil {
		return err
	}
	record.Owed = nil
	return w.saveFurnishings(record)
}

package workspace

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"

	"leopold/internal/furnish"
)

// setupDir holds a copy of what the setup made in a lane, from which each new item gets it back unspoiled.
func (w *Workspace) setupDir() string { return w.top + ".setup" }

// runSetup runs the setup, and makes what it changes the lane's own.
func (s *stocking) runSetup(ctx context.Context, setup func() error) error {
	before, err := s.SurveyIgnored(ctx)
	if err != nil {
		return s.furnishError(err)
	}
	prints := s.fingerprintsOf(before.everything())
	dirs := s.inventory(before)

	if err := setup(); err != nil {
		return err
	}
	if err := s.keepSetup(ctx, prints, dirs); err != nil {
		return fmt.Errorf("keep what the setup made in lane %d: %w", s.lane, err)
	}
	return nil
}

func (s *stocking) keepSetup(ctx context.Context, prints map[string]string, dirs inventory) error {
	after, err := s.SurveyIgnored(ctx)
	if err != nil {
		return err
	}

	s.record.Setup = map[string]bool{}
	paths := outermost(slices.AppendSeq(after.everything(), maps.Keys(prints)))
	for name, now := range s.fingerprintsOf(paths) {
		_, isFile := after.Files[name]
		_, wasFile := s.source.Files[name]
		if now == prints[name] || isFile && s.equalsCheckout(name) {
			continue
		}
		s.record.Setup[name] = !isFile && !wasFile
	}

	for dir, state := range s.inventory(after) {
		if _, existed := dirs[dir]; state.Empty && !existed {
			s.record.SetupDirs = append(s.record.SetupDirs, dir)
		}
	}
	if slices.Contains(slices.Collect(maps.Values(s.record.Setup)), true) {
		s.record.AtSetup = s.lockSums(s.view)
	}

	if err := errors.Join(furnish.RemoveAll(s.setupDir()), os.MkdirAll(s.setupDir(), 0o700)); err != nil {
		return err
	}
	s.record.Furnished = true
	kept := slices.DeleteFunc(slices.Sorted(maps.Keys(s.record.Setup)), s.isCache)
	_, err = furnish.Mirror{From: s.top, To: s.setupDir()}.Update(ctx, kept)
	return err
}

// equalsCheckout is true for a file that the setup has only copied from there.
func (s *stocking) equalsCheckout(file string) bool {
	ours, ourErr := s.describe(file)
	theirs, theirErr := s.repo.checkout.view().describe(file)
	return ourErr == nil && theirErr == nil && ours.Sum == theirs.Sum
}

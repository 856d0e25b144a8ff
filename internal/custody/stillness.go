package custody

import (
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"leopold/internal/disk"
	"leopold/internal/project"
	"leopold/internal/workspace"
)

const (
	// walkLimit is the number of files and directories above which git, with its threads, is the quicker way to look.
	walkLimit = 5000
	// mostUnwatched bounds state.Unwatched. What is not listed there is only walked needlessly.
	mostUnwatched = 500
)

// isStill reports whether nothing in the checkout has changed since the last look. It starts no process.
// That spares a glance before nearly every call, and after those that only read.
func (u *update) isStill() bool {
	if u.Vast {
		return false
	}
	hasChanged := func(path string) bool { return !disk.ChangeTime(path).Before(u.Record.SeenAt) }

	// These decide which files a checkpoint holds.
	rules := []string{
		filepath.Join(u.project.GitDir, "index"),
		filepath.Join(u.project.CommonDir, "config"),
		filepath.Join(u.project.CommonDir, "info", "exclude"),
	}
	if slices.ContainsFunc(rules, hasChanged) {
		return false
	}

	isUnwatched := workspace.OneOf(u.Unwatched)
	walked := 0
	still := true
	_ = filepath.WalkDir(u.project.Top, func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return nil //nolint:nilerr // Git cannot read it either.
		}
		name := entry.Name()
		isOwn := path != u.project.Top && (name == ".git" || name == project.DirName)
		if isOwn || isUnwatched(strings.TrimPrefix(path, u.project.Top+"/")) {
			return skip(entry)
		}

		walked++
		u.Vast = walked > walkLimit
		// A file that is made, moved or deleted changes its directory.
		if u.Vast || hasChanged(path) {
			still = false
			return fs.SkipAll
		}
		return nil
	})
	return still
}

func skip(entry fs.DirEntry) error {
	if entry.IsDir() {
		return fs.SkipDir
	}
	return nil
}

// noteUnwatched notes what a look has passed over.
func (s *state) noteUnwatched(survey workspace.Survey) {
	unwatched := slices.Concat(survey.Unlisted, survey.BuildOutput)
	slices.SortStableFunc(unwatched, func(a, b string) int { return strings.Count(a, "/") - strings.Count(b, "/") })
	s.Unwatched = unwatched[:min(len(unwatched), mostUnwatched)]
}

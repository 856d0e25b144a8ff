package guard

import (
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"leopold/internal/disk"
	"leopold/internal/project"
)

// This file tells what was there before from what a worker has made.

// predates reports whether a file exists, and was made before a time. Every file predates the zero time.
func predates(path string, since time.Time) bool {
	at, err := birthTime(path)
	if err != nil {
		return disk.Exists(path)
	}
	return since.IsZero() || at.Before(since)
}

// predatesRun reports whether a file was there before the run. A lane's copy is as old as the checkout's file,
// which it may replace when it lands. An ignored file stays old when an edit has made it a new one to the system.
func (j *judgement) predatesRun(path string) bool {
	if old := predates(path, j.site.Since); old || j.zone(path) != ownZone {
		return old
	}

	file := strings.TrimPrefix(path[len(j.Top):], "/")
	return j.isPrivate(file) || j.inLane && predates(filepath.Join(j.site.Project.Top, file), j.site.Since)
}

// isItemsOwn reports whether a directory, which need not exist, holds nothing from before the item.
func (j *judgement) isItemsOwn(dir string) bool {
	// The path may stand for others: one in each package, or those of a pattern that the program itself expands.
	if j.roams || strings.ContainsAny(dir, "{(") && !disk.Exists(dir) {
		return false
	}

	var since time.Time
	if j.site.ItemSince != nil {
		since = j.site.ItemSince()
	}

	// A file that has been edited is often a new one to the system, so in an old directory every file counts as old.
	var hasOld, hasFile bool
	_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error { // It returns no error of its own.
		hasOld = hasOld || predates(path, since)
		// An install is large, and may link to a store whose files are old. So it counts as one file.
		isInstall := err == nil && entry.IsDir() && path != dir && project.IsBuildOutput(entry.Name())
		hasFile = hasFile || err != nil || !entry.IsDir() || isInstall

		switch {
		case hasOld && hasFile:
			return fs.SkipAll
		case isInstall:
			return fs.SkipDir
		}
		return nil
	})
	return !hasOld || !hasFile
}

// A move is a file or a directory that an earlier part of the command would have moved.
type move struct{ from, to string }

func (j *judgement) planMove(source, target string) {
	origin := source
	for i, m := range j.moves {
		switch {
		case j.within(source, m.to):
			j.moves[i].to = target + m.to[len(source):]
			if len(m.to) == len(source) {
				return
			}
		case j.within(m.to, source):
			origin = m.from + source[len(m.to):]
		}
	}
	j.moves = append(j.moves, move{origin, target})
}

// origins returns where the files are now that would be at or under a path when its part of the command runs.
func (j *judgement) origins(path string) []string {
	var origins []string
	if !slices.ContainsFunc(j.moves, func(m move) bool { return j.within(m.from, path) }) {
		origins = append(origins, path)
	}

	for _, m := range j.moves {
		switch {
		case j.within(path, m.to):
			origins = append(origins, m.from)
		case j.within(m.to, path):
			origins = append(origins, m.from+path[len(m.to):])
		}
	}
	return origins
}

package workspace

import (
	"context"
	"io"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"time"

	"leopold/internal/project"
)

// This file lists what neither a checkpoint nor a survey's Files hold.

// Unsaved returns the files at some paths that no git could bring back. A path is one that checkpoints omit, or
// an unlisted directory. For a repository they are the files that differ from its index, and those that it ignores.
// What cannot be listed is returned apart. It costs one git status for each repository.
func (w *Workspace) Unsaved(ctx context.Context, paths []string) (files, unlisted []string) {
	for _, name := range paths {
		found := &listing{workspace: w}
		switch {
		case storable(w.lstat(name)):
			found.files = []string{name}
		case !w.isRepository(name) || !found.addRepository(ctx, name):
			found = &listing{unlisted: []string{name}}
		}
		files = append(files, found.files...)

		repositories := slices.DeleteFunc(slices.Clone(found.unlisted), func(dir string) bool {
			return dir == name || !w.isRepository(dir)
		})
		innerFiles, innerUnlisted := w.Unsaved(ctx, repositories)
		files = append(files, innerFiles...)
		unlisted = slices.Concat(unlisted, slices.DeleteFunc(found.unlisted, OneOf(repositories)), innerUnlisted)
	}
	return files, unlisted
}

// addRepository is add for what a nested repository has not committed.
func (l *listing) addRepository(ctx context.Context, dir string) bool {
	fits := true
	err := nestedGit(l.workspace.abs(dir)).EachRecord(ctx, func(record string) {
		file := strings.TrimSuffix(record[3:], "/")
		info := l.workspace.lstat(dir + "/" + file)
		isTracked := record[0] != '?' && record[0] != '!'
		if fits && info != nil && !isInAnyBrief(file) && (isTracked || !project.IsSurelyBuildOutput(file)) {
			fits = l.add(dir+"/"+file, info.IsDir())
		}
	}, "status", "--porcelain", "-z", "--untracked-files=all", "--ignored=matching", "--no-renames")
	return fits && err == nil
}

const (
	// mostKeepsakes bounds the files that Keepsakes returns, and mostExamined the entries that it looks at.
	mostKeepsakes = 500
	mostExamined  = 5000
)

// Keepsakes returns the files in some build output that may be someone's work after all: they are older than a time,
// lie under a name that people use too, and do not look built. Those nearest to the top come first, and are all
// that it returns of a large directory.
func (w *Workspace) Keepsakes(output []string, before time.Time) (files []string) {
	queue := slices.Clone(output)
	for i := 0; i < min(len(queue), mostExamined) && len(files) < mostKeepsakes; i++ {
		name := queue[i]
		if project.IsSurelyBuildOutput(name) || !project.IsBuildOutput(name) {
			continue
		}

		switch info, err := os.Lstat(w.abs(name)); {
		case err != nil:
		case info.IsDir() && len(queue) < mostExamined:
			queue = append(queue, w.entriesOfOutput(name)...)
		case info.Mode().IsRegular() && info.Size() > 0 && info.ModTime().Before(before) && !w.looksBuilt(name, info):
			files = append(files, name)
		}
	}
	return files
}

// entriesOfOutput returns the first few paths in a directory, and none of one that says what has made it.
func (w *Workspace) entriesOfOutput(dir string) (paths []string) {
	for _, sign := range []string{".git", "CACHEDIR.TAG", "pyvenv.cfg", "CMakeCache.txt"} {
		if stampAt(w.abs(dir+"/"+sign)) != "" {
			return nil
		}
	}
	opened, err := os.Open(w.abs(dir))
	if err != nil {
		return nil
	}
	defer opened.Close()

	names, _ := opened.Readdirnames(mostKeepsakes) // What cannot be read cannot be copied either.
	slices.Sort(names)
	for _, name := range names {
		paths = append(paths, dir+"/"+name)
	}
	return paths
}

// builtSuffixes are the endings of what compilers, bundlers and servers write.
const builtSuffixes = ".js .mjs .cjs .map .css .ts .mts .cts .wasm .jar .war .dll .exe .pdb .d .beam .pid .log"

// looksBuilt knows those endings, and a program that is not a script.
func (w *Workspace) looksBuilt(file string, info fs.FileInfo) bool {
	if ending := path.Ext(file); ending != "" || info.Mode()&0o100 == 0 {
		return slices.Contains(strings.Fields(builtSuffixes), ending)
	}

	opened, err := os.Open(w.abs(file))
	if err != nil {
		return false
	}
	defer opened.Close()
	start, _ := io.ReadAll(io.LimitReader(opened, 16))
	return slices.Contains(start, 0)
}

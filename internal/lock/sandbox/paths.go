package sandbox

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"leopold/internal/agent"
	"leopold/internal/disk"
	"leopold/internal/lock/guard"
	"leopold/internal/project"
)

// Paths returns what a command at a site may write, with alsoWritable, and what inside that it may not.
// A sandbox can only mount what exists, so nothing else is listed.
func Paths(site guard.Site, alsoWritable ...string) agent.Sandbox {
	places := guard.PlacesOf(site)
	common := site.Project.CommonDir
	own, _ := project.Find(places.Top) // A lane has a git directory of its own, and may have no brief.

	writable := slices.Concat(
		writableTemps(places.Temps),
		caches(),
		[]string{places.Top, own.GitDir, filepath.Join(common, "objects")},
		alsoWritable,
	)
	protected := slices.Concat(
		places.Briefs,
		places.Settings,
		[]string{filepath.Dir(site.Project.Private())},
		entries(common, "config hooks info"),
		entries(own.GitDir, "config.worktree commondir gitdir"),
		allBut(filepath.Join(common, "worktrees"), own.GitDir),
	)
	if gitFile := filepath.Join(places.Top, ".git"); gitFile != own.GitDir {
		protected = append(protected, gitFile)
	}

	if site.Tokens.Has(guard.AllowGit) {
		writable = append(writable, common)
	} else {
		protected = append(protected, refFiles(common, own.GitDir)...)
	}

	// Another checkout needs protecting only where it lies in something writable, such as /tmp.
	for _, dir := range places.Foreign {
		if slices.ContainsFunc(writable, func(open string) bool { return disk.Within(open, dir) }) {
			protected = append(protected, allBut(dir, places.Top, common)...)
		}
	}
	return agent.Sandbox{Writable: existing(writable), Protected: existing(protected)}
}

// refFiles returns where git keeps refs. Git replaces its index by renaming,
// so the git directory must stay writable, and the refs in it are protected one by one.
func refFiles(commonDir, gitDir string) []string {
	// To git an empty packed-refs is the same as none, and only one that exists can be protected.
	if file, err := os.OpenFile(filepath.Join(commonDir, "packed-refs"), os.O_CREATE, 0o644); err == nil {
		file.Close()
	}
	return append(entries(commonDir, "HEAD refs packed-refs reftable logs"), entries(gitDir, "HEAD reftable")...)
}

// writableTemps leaves out a /tmp that holds the person's home, if $TMPDIR is elsewhere.
func writableTemps(temps []string) []string {
	temps = slices.Compact(slices.Clone(temps))
	if len(temps) > 1 && disk.Within(temps[0], disk.Resolve(os.Getenv("HOME"))) {
		return temps[1:]
	}
	return temps
}

func caches() []string {
	if dir, err := os.UserCacheDir(); err == nil {
		_ = os.MkdirAll(dir, 0o700) // Only a directory that exists can be made writable.
	}
	return guard.Caches()
}

// entries returns the paths in dir of the names, which are separated by spaces.
func entries(dir, names string) []string {
	var paths []string
	for name := range strings.FieldsSeq(names) {
		paths = append(paths, filepath.Join(dir, name))
	}
	return paths
}

// allBut returns paths that together cover what is in dir, but for the exceptions.
func allBut(dir string, exceptions ...string) []string {
	if slices.Contains(exceptions, dir) {
		return nil
	}
	if !slices.ContainsFunc(exceptions, func(path string) bool { return disk.Within(dir, path) }) {
		return []string{dir}
	}

	children, _ := os.ReadDir(dir) // What cannot be listed cannot be mounted either.
	var paths []string
	for _, child := range children {
		if child.Type()&os.ModeSymlink == 0 {
			paths = append(paths, allBut(filepath.Join(dir, child.Name()), exceptions...)...)
		}
	}
	return paths
}

// existing returns the absolute paths that exist, resolved, each once, and every directory before what is in it.
func existing(paths []string) []string {
	var found []string
	for _, path := range paths {
		if resolved, err := filepath.EvalSymlinks(path); err == nil && filepath.IsAbs(path) {
			found = append(found, resolved)
		}
	}
	slices.Sort(found)
	return slices.Compact(found)
}

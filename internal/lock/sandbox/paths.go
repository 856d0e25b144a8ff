package sandbox

import (
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"leopold/internal/disk"
	"leopold/internal/lock/guard"
	"leopold/internal/project"
)

// rulesAt returns what a command at a site may write, besides the paths that are open to every site.
func rulesAt(site guard.Site, shared []string) rules {
	places := guard.PlacesOf(site)

	// Most of these are read-only anyway, but any of them may lie in something writable, such as /tmp.
	protected := slices.Concat(places.Foreign, places.Briefs, places.Settings, leopoldsDirs())
	protected = append(protected, os.Getenv("HOME"))
	for _, profile := range site.Agents {
		for _, path := range profile.Settings.Paths {
			protected = append(protected, filepath.Dir(path)) // A file that is missing can be protected only so.
		}
	}
	// The hooks run Leopold outside the sandbox. In a project that builds it, it is the project's.
	if self, err := os.Executable(); err == nil && !disk.Within(places.Top, self) {
		protected = append(protected, self)
	}

	r := rules{}
	r.set(writable, shared...)
	r.set(readOnly, resolved(protected)...)
	r.set(writable, append(resolved(temps(places)), places.Top)...) // Either may be the home itself.
	r.addGit(site, places.Top)
	for _, dir := range settingsDirs(site) {
		r.addSettingsDir(dir)
	}
	return r
}

func temps(places *guard.Places) []string {
	dirs := append([]string{"/var/tmp", "/dev/shm"}, places.Temps...)
	if temp := filepath.Clean(os.TempDir()); runtime.GOOS == "darwin" && filepath.Base(temp) == "T" {
		dirs = append(dirs, filepath.Join(temp, "../C")) // Apple's compilers keep their caches there.
	}
	return dirs
}

func leopoldsDirs() []string {
	return []string{project.ConfigDir(os.Getenv), project.StateDir(os.Getenv)}
}

// addGit opens what staging needs. Git replaces its index by renaming,
// so the directory that holds the index is writable, and what is beside it is protected one by one.
func (r rules) addGit(site guard.Site, top string) {
	common := site.Project.CommonDir
	own, _ := project.Find(top) // A lane has a git directory of its own, and may have no brief.
	mayCommit := site.Tokens.Has(guard.AllowGit)

	r.set(readOnly, common)
	r.set(readOnly, entries(top, ".git")...)
	r.set(writable, resolved([]string{own.GitDir, filepath.Join(common, "objects")})...)
	if large := filepath.Join(common, "lfs"); !isSymlink(large) {
		r.set(writable, large)
	}

	// To git an empty one of these is the same as none, and only one that exists can be protected.
	_ = os.MkdirAll(filepath.Join(common, "hooks"), 0o755)
	if file, err := os.OpenFile(filepath.Join(common, "packed-refs"), os.O_CREATE, 0o644); err == nil {
		file.Close()
	}

	r.set(readOnly, entries(common, "config hooks info worktrees leopold")...)
	r.set(readOnly, entries(own.GitDir, "config.worktree commondir gitdir")...)
	r.set(readOnly, filepath.Dir(site.Project.Private()))
	if mayCommit {
		r.set(writable, common)
	} else {
		r.set(readOnly, entries(common, "HEAD refs packed-refs reftable logs")...)
		r.set(readOnly, entries(own.GitDir, "HEAD reftable")...)
	}
}

// settingsDirs returns the directories at a site, such as .claude, from which agents read settings.
func settingsDirs(site guard.Site) []string {
	places := guard.PlacesOf(site)

	var dirs []string
	for _, profile := range site.Agents {
		for _, name := range profile.Settings.ProjectDirs() {
			dirs = append(dirs, filepath.Join(places.Root, name), filepath.Join(places.Top, name))
		}
	}
	slices.Sort(dirs)
	return slices.Compact(dirs)
}

// addSettingsDir lets commands make no new entry in a directory of settings, since an agent would take it up at once.
// What is there already and is no setting, such as skills, stays the project's.
func (r rules) addSettingsDir(dir string) {
	if info, err := os.Lstat(dir); err == nil && !info.IsDir() {
		r.set(readOnly, resolved([]string{dir})...)
		return
	}
	r.set(reserved, dir)

	children, _ := os.ReadDir(dir) // One that is missing has none.
	for _, child := range children {
		path := filepath.Join(dir, child.Name())
		if _, isSetting := r[path]; !isSetting && !isSymlink(path) {
			r.set(writable, path)
		}
	}
}

// entries returns the paths in dir of the names, which are separated by spaces.
func entries(dir, names string) []string {
	var paths []string
	for name := range strings.FieldsSeq(names) {
		paths = append(paths, filepath.Join(dir, name))
	}
	return resolved(paths)
}

package guard

import (
	"cmp"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"

	"leopold/internal/disk"
	"leopold/internal/lock/caches"
	"leopold/internal/lock/shell"
	"leopold/internal/project"
	"leopold/internal/workspace"
)

// A zone is the kind of place that a path is in.
type zone int

const (
	outsideZone zone = iota
	ownZone          // the worker's checkout or lane
	tempZone
	cacheZone
	foreignZone // the person's checkout, seen from a lane, or another lane
	briefZone
	gitZone
	settingsZone
)

// Places are the paths that the zones are drawn from, free of symlinks. The sandbox is drawn from them too.
type Places struct {
	// Root is the project's root in the worker's checkout or lane, and Top its top level.
	Root, Top string
	// Briefs are the .leopold directories, and Settings the agents' settings.
	Briefs, Settings []string
	// Foreign are the checkouts that are not this worker's.
	Foreign []string
	// Temps are /tmp and then $TMPDIR.
	Temps []string

	// otherTemps are the rarer temporary directories. The home is not temporary, even if it lies in one.
	otherTemps, home []string
	// caches are found only when a path leads outside.
	caches func() []string
	// isPrivate knows the ignored files that the run found, by their paths from the top level.
	isPrivate func(file string) bool
	// foldsCase says that .GIT is .git.
	foldsCase bool

	inLane  bool
	gitDirs []string
	// projectSettings are the names of the files that configure an agent, in whatever directory they lie.
	projectSettings []string
}

// PlacesOf returns the places of a site.
func PlacesOf(site Site) *Places {
	checkout := site.Project
	p := &Places{
		Root: resolve(cmp.Or(site.Dir, checkout.Root), nil),
		Top:  resolve(cmp.Or(site.Top, checkout.Top), nil),
	}
	p.Briefs = append(resolveAll(checkout.Dir()), checkout.Dir(), filepath.Join(p.Root, project.DirName))
	p.gitDirs = []string{checkout.CommonDir, filepath.Join(checkout.Top, ".git"), filepath.Join(p.Top, ".git")}

	p.isPrivate = workspace.PrivateTest(checkout)
	p.foldsCase = runtime.GOOS == "darwin" || disk.Exists(filepath.Join(checkout.Top, ".GIT"))

	p.inLane = p.Top != checkout.Top
	p.Foreign = resolveAll(site.Lanes)
	if p.inLane {
		p.Foreign = append(p.Foreign, checkout.Top)
	}
	if home := checkout.Worktree.Home; home != "" {
		p.Foreign = append(p.Foreign, home, filepath.Dir(checkout.Top)) // The other worktrees lie beside this one.
	}

	for _, profile := range site.Agents {
		p.Settings = append(p.Settings, resolveAll(profile.Settings.Paths...)...)
		for _, name := range profile.Settings.InProject {
			p.Settings = append(p.Settings, resolveAll(filepath.Join(p.Root, name), filepath.Join(p.Top, name))...)
			p.projectSettings = append(p.projectSettings, name)
		}
	}

	// A TMPDIR that holds the person's home would make all of it disposable.
	p.home = resolveAll(home())
	holdsHome := func(dir string) bool { return len(p.home) > 0 && p.within(dir, p.home[0]) }
	p.Temps = append(resolveAll("/tmp"), slices.DeleteFunc(resolveAll(os.TempDir()), holdsHome)...)
	p.otherTemps = resolveAll("/var/tmp", "/dev/shm")

	p.caches = sync.OnceValue(func() []string {
		return slices.DeleteFunc(resolveAll(append(caches.All(), "/var/lib/apt/lists")...), holdsHome)
	})
	return p
}

// resolveAll resolves those of the paths that are absolute, and drops the others.
func resolveAll(paths ...string) []string {
	var all []string
	for _, path := range paths {
		if filepath.IsAbs(path) {
			all = append(all, resolve(path, nil))
		}
	}
	return all
}

func home() string { return os.Getenv("HOME") }

// zone places a resolved path. The nearest landmark above it decides, since a project may lie
// in a temporary directory and lanes may lie in the git directory.
func (p *Places) zone(path string) zone {
	nearest := outsideZone
	depth := 0
	consider := func(z zone, dirs ...string) {
		for _, dir := range dirs {
			// What is in a temporary directory is temporary, but the directory itself is not.
			if len(dir) >= depth && p.within(dir, path) && (z != tempZone || len(path) > len(dir)) {
				nearest = z
				depth = len(dir)
			}
		}
	}

	consider(outsideZone, p.home...)
	consider(tempZone, p.Temps...)
	consider(tempZone, p.otherTemps...)
	consider(ownZone, p.Top)
	consider(foreignZone, p.Foreign...)
	consider(gitZone, p.gitDirs...)
	consider(briefZone, p.Briefs...)
	consider(settingsZone, p.Settings...)
	if nearest != ownZone && nearest != outsideZone {
		return nearest
	}

	// Two kinds of path are known by name, wherever else they lie.
	if strings.Contains(path, shell.Fresh) {
		return tempZone
	}
	if p.isProjectSettings(path) {
		return settingsZone
	}
	if nearest == outsideZone && slices.ContainsFunc(p.caches(), func(dir string) bool { return p.within(dir, path) }) {
		return cacheZone
	}
	return nearest
}

func (p *Places) isProjectSettings(path string) bool {
	path = p.fold(path)
	return slices.ContainsFunc(p.projectSettings, func(name string) bool { return strings.HasSuffix(path, "/"+name) })
}

// guessZone places a path that is only partly known, by the names in it.
func (p *Places) guessZone(path string) zone {
	path = p.fold(path)
	switch {
	case strings.Contains(path+"/", "/"+project.DirName+"/"):
		return briefZone
	case strings.Contains(path+"/", "/.git/"):
		return gitZone
	case p.isProjectSettings(path):
		return settingsZone
	}
	return outsideZone
}

// protection returns the rule against any change in a zone, or nil.
func (z zone) protection() *Rule {
	switch z {
	case briefZone:
		return brief
	case gitZone:
		return gitInternals
	case settingsZone:
		return settings
	case foreignZone:
		return otherCheckout
	default:
		return nil
	}
}

// contentsRule returns the rule against deleting or moving a directory because of what is under it, or nil.
func (p *Places) contentsRule(dir string) *Rule {
	under := func(path string) bool { return p.within(dir, path) }
	switch {
	case under(p.Root) || slices.ContainsFunc(p.gitDirs, under) || slices.ContainsFunc(p.Foreign, under):
		return deleteProject
	case slices.ContainsFunc(p.Briefs, under):
		return brief
	case slices.ContainsFunc(p.Settings, func(path string) bool { return under(path) && disk.Exists(path) }):
		return settings
	}
	return nil
}

// within is disk.Within without its allocations, and ignores letter case where the file system does.
func (p *Places) within(dir, path string) bool {
	if len(path) < len(dir) || len(path) > len(dir) && path[len(dir)] != '/' && dir != "/" {
		return false
	}
	return path[:len(dir)] == dir || p.foldsCase && strings.EqualFold(path[:len(dir)], dir)
}

// fold returns a path in lower case, where the file system ignores letter case.
func (p *Places) fold(path string) string {
	if p.foldsCase {
		return strings.ToLower(path)
	}
	return path
}

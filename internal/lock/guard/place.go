package guard

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"leopold/internal/disk"
	"leopold/internal/lock/shell"
	"leopold/internal/project"
)

// A zone is the kind of place that a path is in.
type zone int

const (
	outsideZone zone = iota
	ownZone          // the worker's checkout or lane
	tempZone
	foreignZone // the person's checkout, seen from a lane, or another lane
	briefZone
	gitZone
	settingsZone
)

// places are the paths that the zones are drawn from, free of symlinks.
type places struct {
	root, top string
	inLane    bool

	briefs, gitDirs, foreign, settings, temps []string
}

func newPlaces(site Site) *places {
	physical := func(paths ...string) []string {
		var all []string
		for _, path := range paths {
			if filepath.IsAbs(path) {
				all = append(all, resolve(path, nil))
			}
		}
		return all
	}
	checkout := site.Project
	p := &places{root: resolve(cmp.Or(site.Dir, checkout.Root), nil), top: resolve(cmp.Or(site.Top, checkout.Top), nil)}
	p.inLane = p.top != checkout.Top
	p.briefs = append(physical(checkout.Dir()), checkout.Dir(), filepath.Join(p.root, project.DirName))
	p.gitDirs = []string{checkout.CommonDir, filepath.Join(checkout.Top, ".git"), filepath.Join(p.top, ".git")}
	p.foreign = physical(site.Lanes)
	if p.inLane {
		p.foreign = append(p.foreign, checkout.Top)
	}
	config := cmp.Or(os.Getenv("CLAUDE_CONFIG_DIR"), home()+"/.claude")
	p.settings = physical(home()+"/.claude.json", config+"/.claude.json", "/etc/claude-code", "/Library/Application Support/ClaudeCode")
	for _, dir := range []string{config, p.root + "/.claude", p.top + "/.claude"} {
		p.settings = append(p.settings, physical(dir+"/settings.json", dir+"/settings.local.json")...)
	}
	// A TMPDIR that holds the person's home would make all of it disposable.
	p.temps = append(physical("/tmp"), slices.DeleteFunc(physical(os.TempDir()), func(dir string) bool { return within(dir, home()) })...)
	return p
}

func home() string { return os.Getenv("HOME") }

// zone places a resolved path. The nearest landmark above it decides, since a project may lie
// in a temporary directory and lanes may lie in the git directory.
func (p *places) zone(path string) zone {
	nearest, depth := outsideZone, 0
	consider := func(z zone, dirs ...string) {
		for _, dir := range dirs {
			if len(dir) >= depth && within(dir, path) && (z != tempZone || len(path) > len(dir)) {
				nearest, depth = z, len(dir)
			}
		}
	}
	consider(tempZone, p.temps...)
	consider(ownZone, p.top)
	consider(foreignZone, p.foreign...)
	consider(gitZone, p.gitDirs...)
	consider(briefZone, p.briefs...)
	consider(settingsZone, p.settings...)
	if nearest != ownZone && nearest != outsideZone {
		return nearest
	}
	if strings.Contains(path, shell.Fresh) {
		return tempZone
	}
	if isSettings(path) {
		return settingsZone
	}
	return nearest
}

func isSettings(path string) bool {
	return strings.HasSuffix(path, "/.claude/settings.json") || strings.HasSuffix(path, "/.claude/settings.local.json")
}

// guessZone places a path that is only partly known, by the names in it.
func guessZone(path string) zone {
	switch {
	case strings.Contains(path+"/", "/"+project.DirName+"/"):
		return briefZone
	case strings.Contains(path+"/", "/.git/"):
		return gitZone
	case isSettings(path):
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

// holds returns the rule against deleting or moving a directory because of what is under it, or nil.
func (p *places) holds(dir string) *Rule {
	under := func(path string) bool { return within(dir, path) }
	switch {
	case under(p.root) || slices.ContainsFunc(p.gitDirs, under) || slices.ContainsFunc(p.foreign, under):
		return deleteProject
	case slices.ContainsFunc(p.briefs, under):
		return brief
	case slices.ContainsFunc(p.settings, func(path string) bool { return under(path) && disk.Exists(path) }):
		return settings
	}
	return nil
}

// within is disk.Within without its allocations, and blind to letter case where file names are.
func within(dir, path string) bool {
	if len(path) < len(dir) || len(path) > len(dir) && path[len(dir)] != '/' && dir != "/" {
		return false
	}
	return path[:len(dir)] == dir || foldsCase && strings.EqualFold(path[:len(dir)], dir)
}

package guard

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"leopold/internal/agent"
	"leopold/internal/disk"
	"leopold/internal/project"
)

// The usual caches: under the home directory, and wherever these variables put them.
const (
	homeCaches = ".npm .cargo/registry .cargo/git go/pkg .m2/repository .gradle/caches .nuget/packages " +
		".bun/install/cache .yarn/berry/cache .local/share/pnpm/store Library/pnpm/store"
	cacheVariables = "GOCACHE GOMODCACHE CARGO_TARGET_DIR npm_config_cache PIP_CACHE_DIR UV_CACHE_DIR CCACHE_DIR"
)

// DenialsDir returns where the second layer notes what it refuses.
// It is beside the project's private directory, which a sandboxed command cannot write.
func DenialsDir(p project.Project) string {
	private, name := filepath.Split(p.Private())
	return filepath.Join(filepath.Clean(private)+"-denials", name)
}

// Sandbox returns the paths for `sandbox: on`. A sandbox can only mount what exists, so it lists nothing else.
func (g *Guard) Sandbox() *agent.Sandbox {
	p, checkout := g.places(), g.site.Project
	own, _ := project.Find(p.top) // A lane has a git directory of its own, and may have no brief.
	writable := slices.Concat(p.openTemps(), caches(), []string{p.top, own.GitDir, filepath.Join(checkout.CommonDir, "objects"), DenialsDir(checkout)})
	protected := slices.Concat(p.briefs, p.settings, []string{filepath.Dir(checkout.Private())},
		entries(checkout.CommonDir, "config hooks info"), entries(own.GitDir, "config.worktree commondir gitdir"))
	if own.GitDir != filepath.Join(p.top, ".git") {
		protected = append(protected, filepath.Join(p.top, ".git"))
	}
	// The index is replaced by renaming, so the git directory stays writable and the refs in it are protected one by one.
	if g.site.Tokens.Has(AllowGit) {
		writable = append(writable, checkout.CommonDir)
	} else {
		// An empty one means to git what none does, and can be protected.
		if file, err := os.OpenFile(filepath.Join(checkout.CommonDir, "packed-refs"), os.O_CREATE, 0o644); err == nil {
			file.Close()
		}
		protected = slices.Concat(protected, entries(checkout.CommonDir, "HEAD refs packed-refs reftable logs"), entries(own.GitDir, "HEAD reftable"))
	}
	protected = append(protected, around(filepath.Join(checkout.CommonDir, "worktrees"), own.GitDir)...)
	for _, dir := range p.foreign {
		if slices.ContainsFunc(writable, func(open string) bool { return within(open, dir) }) {
			protected = append(protected, around(dir, p.top, checkout.CommonDir)...)
		}
	}
	return &agent.Sandbox{Writable: existing(writable), Protected: existing(protected)}
}

// openTemps leaves out a /tmp that holds the person's home, if $TMPDIR is elsewhere.
func (p *places) openTemps() []string {
	if temps := slices.Compact(slices.Clone(p.temps)); len(temps) > 1 && within(temps[0], resolve(home(), nil)) {
		return temps[1:]
	}
	return p.temps
}

func caches() []string {
	dirs := entries(home(), homeCaches)
	if dir, err := os.UserCacheDir(); err == nil && os.MkdirAll(dir, 0o700) == nil {
		dirs = append(dirs, dir)
	}
	for name := range strings.FieldsSeq(cacheVariables) {
		dirs = append(dirs, os.Getenv(name))
	}
	return dirs
}

func entries(dir, names string) []string {
	var paths []string
	for name := range strings.FieldsSeq(names) {
		paths = append(paths, filepath.Join(dir, name))
	}
	return paths
}

// around returns paths that cover what is in dir, except for the open ones.
func around(dir string, open ...string) []string {
	if slices.Contains(open, dir) {
		return nil
	}
	if !slices.ContainsFunc(open, func(path string) bool { return within(dir, path) }) {
		return []string{dir}
	}
	children, _ := os.ReadDir(dir) // What cannot be listed cannot be mounted either.
	var paths []string
	for _, child := range children {
		if child.Type()&os.ModeSymlink == 0 {
			paths = append(paths, around(filepath.Join(dir, child.Name()), open...)...)
		}
	}
	return paths
}

// existing returns the paths that exist, resolved, each once, and every directory before what is in it.
func existing(paths []string) []string {
	var found []string
	for _, path := range paths {
		if path = resolve(path, nil); filepath.IsAbs(path) && disk.Exists(path) {
			found = append(found, path)
		}
	}
	slices.Sort(found)
	return slices.Compact(found)
}

// Package caches knows where tools keep what they can fetch or make again.
// The guard lets a worker clear those places, and the sandbox lets commands write there.
package caches

import (
	"cmp"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"leopold/internal/disk"
	"leopold/internal/proc"
)

// variables are those with which a person moves one whole cache.
const variables = "GOCACHE GOMODCACHE CARGO_TARGET_DIR npm_config_cache NPM_CONFIG_CACHE COREPACK_HOME " +
	"YARN_CACHE_FOLDER TURBO_CACHE_DIR PLAYWRIGHT_BROWSERS_PATH PIP_CACHE_DIR UV_CACHE_DIR UV_PYTHON_INSTALL_DIR " +
	"POETRY_CACHE_DIR CCACHE_DIR SCCACHE_DIR"

// Signs that a tool is in use.
const (
	always      = "sh"
	uvSigns     = "uv uv.lock"
	gradleSigns = "gradle gradlew"
)

// A tool keeps its caches in a home, beside settings and programs that are no cache.
type tool struct {
	// signs are the programs on PATH, and the files of a project, that show the tool to be in use.
	signs string
	home  string
	// dirs and locks are in the home. A lock is a file by which two runs of the tool take turns at the cache.
	dirs, locks string
	// hidden says that the tool keeps its home out of git, and fails if it can neither find that done nor do it.
	hidden bool
}

func tools() []tool {
	goPath, _, _ := strings.Cut(os.Getenv("GOPATH"), ":")
	userCache, _ := os.UserCacheDir() // Without a home it is "", which is no directory.
	uvTools := filepath.Join(dataHome(), "uv", "tools")

	return []tool{
		{signs: always, home: userCache, dirs: "."},
		// Corepack and uv use this one on macOS too.
		{signs: always, home: fromEnv("XDG_CACHE_HOME", ".cache"), dirs: "."},

		{signs: "npm package.json", home: inHome(".npm"), dirs: "."},
		{signs: pnpmSigns, home: pnpmHome(), dirs: "store .tools"},
		{signs: "yarn yarn.lock", home: inHome(".yarn/berry"), dirs: "cache index metadata"},
		{signs: "bun bun.lock", home: fromEnv("BUN_INSTALL", ".bun"), dirs: "install/cache"},
		{signs: uvSigns, home: filepath.Join(dataHome(), "uv"), dirs: "python"},
		// uvx looks among the installed tools first, under their lock.
		{signs: uvSigns, home: cmp.Or(os.Getenv("UV_TOOL_DIR"), uvTools), locks: ".lock", hidden: true},
		{signs: "pipenv Pipfile", home: dataHome(), dirs: "virtualenvs"},
		{signs: "hatch hatch.toml", home: cmp.Or(os.Getenv("HATCH_DATA_DIR"), appData("hatch")), dirs: "env"},
		{signs: "pdm pdm.lock", home: cmp.Or(os.Getenv("PDM_LOG_DIR"), appLogs("pdm")), dirs: "."},
		{signs: "pipx", home: appLogs("pipx"), dirs: "."},
		{signs: "go go.mod", home: cmp.Or(goPath, inHome("go")), dirs: "pkg"},
		{
			signs: "cargo Cargo.toml", home: fromEnv("CARGO_HOME", ".cargo"),
			dirs: "registry git", locks: ".package-cache .package-cache-mutate",
		},
		{signs: "pom.xml", home: inHome(".m2"), dirs: "repository wrapper"},
		{
			signs: gradleSigns, home: fromEnv("GRADLE_USER_HOME", ".gradle"),
			dirs: "caches wrapper daemon native workers jdks notifications kotlin-profile .tmp",
		},
		{signs: "dotnet", home: inHome(".nuget"), dirs: "packages"},
		{signs: "mix.lock", home: inHome(".hex"), dirs: "packages"},
		{signs: "pubspec.lock", home: inHome(".pub-cache"), dirs: "."},

		// These are never made.
		{home: inHome("."), dirs: ".pnpm-store .yarn/cache .node-gyp .bundle/cache .composer/cache .ivy2/cache"},
		{home: inHome("Library/Developer/Xcode"), dirs: "DerivedData"},
	}
}

// All returns the absolute paths of the caches. Not all of them exist.
func All() []string {
	var paths []string
	for _, t := range tools() {
		paths = slices.Concat(paths, t.paths(t.dirs), t.paths(t.locks))
	}
	return append(paths, moved()...)
}

// Make makes those of the caches that are missing, for the tools that this machine has or the project at root uses.
// A sandbox cannot open what does not exist, and a tool in it could not make its own.
// What cannot be made here could not have been made by the tool either.
func Make(root string) {
	dirs := moved()
	var locks, ignores []string
	for _, t := range tools() {
		if !inUse(t.signs, root) {
			continue
		}
		dirs = append(dirs, t.paths(t.dirs)...)
		locks = append(locks, t.paths(t.locks)...)
		if t.hidden {
			ignores = append(ignores, t.paths(".gitignore")...)
		}
	}

	for _, dir := range dirs {
		_ = os.MkdirAll(dir, 0o755)
	}
	for _, lock := range locks {
		_ = disk.WriteIfMissing(lock, nil)
	}
	for _, ignore := range ignores {
		_ = disk.WriteIfMissing(ignore, []byte("*"))
	}
}

func (t tool) paths(names string) []string {
	if !filepath.IsAbs(t.home) {
		return nil
	}

	var paths []string
	for name := range strings.FieldsSeq(names) {
		paths = append(paths, filepath.Join(t.home, name))
	}
	return paths
}

func inUse(signs, root string) bool {
	return slices.ContainsFunc(strings.Fields(signs), func(sign string) bool {
		_, err := proc.LookPath(sign)
		return err == nil || holds(root, sign)
	})
}

// holds also looks one level down, where a project of several languages has its parts.
func holds(root, file string) bool {
	below, _ := fs.Glob(os.DirFS(root), "*/"+file) // The pattern is sound.
	return len(below) > 0 || disk.Exists(filepath.Join(root, file))
}

func mentions(file, word string) bool {
	content, _ := os.ReadFile(file) // One that is missing mentions nothing.
	return strings.Contains(string(content), word)
}

func moved() []string {
	var dirs []string
	for name := range strings.FieldsSeq(variables) {
		if dir := os.Getenv(name); filepath.IsAbs(dir) {
			dirs = append(dirs, dir)
		}
	}
	return dirs
}

func inHome(name string) string { return filepath.Join(os.Getenv("HOME"), name) }

func fromEnv(variable, otherwise string) string {
	return cmp.Or(os.Getenv(variable), inHome(otherwise))
}

func dataHome() string { return fromEnv("XDG_DATA_HOME", ".local/share") }

// appData and appLogs follow platformdirs, by which Python's tools place their files.
func appData(app string) string {
	if runtime.GOOS == "darwin" {
		return inHome("Library/Application Support/" + app)
	}
	return filepath.Join(dataHome(), app)
}

func appLogs(app string) string {
	if runtime.GOOS == "darwin" {
		return inHome("Library/Logs/" + app)
	}
	return filepath.Join(fromEnv("XDG_STATE_HOME", ".local/state"), app, "log")
}

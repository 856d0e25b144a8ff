// Package installer knows the package managers: which files pin a project's dependencies,
// and the command that installs exactly what such a file says.
package installer

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"leopold/internal/disk"
)

// A Command installs dependencies.
type Command struct {
	// Dir is where it runs, and LockFile what it installs. Both start at the top level.
	Dir, LockFile string
	// Line is the shell command, and Program the first word of it.
	Line, Program string
}

// implied returns the command for a lock file with this name in dir, and whether it is a lock file at all.
// No command rewrites its file. Some tools need none, as they fetch what is missing when they build.
func implied(name, dir string) (line string, isLockFile bool) {
	switch name {
	case "package-lock.json", "npm-shrinkwrap.json":
		return "npm ci --no-audit --no-fund", true
	case "pnpm-lock.yaml":
		// With no terminal to ask on, pnpm gives up where it must make node_modules anew.
		return "pnpm install --frozen-lockfile --config.confirmModulesPurge=false", true
	case "yarn.lock":
		if disk.Exists(filepath.Join(dir, ".yarnrc.yml")) {
			return "yarn install --immutable", true
		}
		return "yarn install --frozen-lockfile --non-interactive", true
	case "bun.lock", "bun.lockb":
		return "bun install --frozen-lockfile", true
	case "uv.lock":
		// An exact sync would remove the extras and tools that the person has installed.
		return "uv sync --frozen --inexact", true
	case "poetry.lock":
		// The environment may be shared, and installing the project itself would point it at one lane.
		return "poetry install --no-root --no-interaction", true
	case "Pipfile.lock":
		return "pipenv sync --dev", true
	case "Gemfile.lock":
		return "BUNDLE_FROZEN=true bundle install", true
	case "composer.lock":
		return "composer install --no-interaction", true
	case "go.sum", "Cargo.lock", "mix.lock", "pdm.lock", "deno.lock", "pubspec.lock", "Podfile.lock",
		"Package.resolved", "packages.lock.json", "gradle.lockfile":
		return "", true
	}

	if isRequirements(name) {
		return pipInstall(name, dir), true
	}
	return "", false
}

// isRequirements takes only plain names, which need no quoting in a command.
func isRequirements(name string) bool {
	kind, found := strings.CutPrefix(name, "requirements")
	return found && strings.HasSuffix(kind, ".txt") && strings.Trim(kind, "abcdefghijklmnopqrstuvwxyz-_.") == ""
}

// pipInstall installs only into an environment beside the file. Any other is not the project's to change.
func pipInstall(name, dir string) string {
	for _, env := range []string{".venv", "venv", "env"} {
		switch {
		case !disk.Exists(filepath.Join(dir, env, "pyvenv.cfg")):
		case disk.Exists(filepath.Join(dir, env, "bin", "pip")):
			return env + "/bin/python -m pip install --requirement " + name
		default:
			return "uv pip install --python " + env + " --requirement " + name // Uv makes them without pip.
		}
	}
	return ""
}

// IsLockFile reports whether a file pins dependencies. One among a project's test data or vendored code does not.
func IsLockFile(file string) bool {
	if _, known := implied(path.Base(file), ""); !known {
		return false
	}
	return !slices.ContainsFunc(strings.Split(path.Dir(file), "/"), func(dir string) bool {
		return slices.Contains([]string{"testdata", "fixtures", "__fixtures__", "vendor", "node_modules"}, dir)
	})
}

// Commands returns what installs those of the lock files that are under top and need it.
func Commands(top string, lockFiles []string) []Command {
	var commands []Command
	for _, file := range lockFiles {
		dir := path.Dir(file)
		line, _ := implied(path.Base(file), filepath.Join(top, dir))
		if line == "" || !disk.Exists(filepath.Join(top, file)) {
			continue
		}

		words := strings.Fields(line)
		program := words[slices.IndexFunc(words, func(word string) bool { return !strings.Contains(word, "=") })]
		commands = append(commands, Command{Dir: dir, LockFile: file, Line: line, Program: program})
	}
	return commands
}

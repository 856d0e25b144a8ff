// Package installer knows the package managers: which files pin a project's dependencies,
// and the command that installs exactly what such a file says.
package installer

import (
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"leopold/internal/disk"
	"leopold/internal/proc"
)

// A Command installs what one lock file pins.
type Command struct {
	// LockFile starts at the top level. The command runs beside it.
	LockFile string
	Line     string
	// Missing names the command's program, if that is not on PATH.
	Missing string
}

// A manager is what is known of the tool that writes a lock file.
type manager struct {
	// manifest is the file beside the lock file without which there is nothing to install.
	manifest string
	// line never rewrites the lock file. It is "" for a tool that fetches what it lacks when it builds.
	line string
}

func managerOf(lockFile string) (m manager, known bool) {
	switch name := path.Base(lockFile); name {
	case "package-lock.json", "npm-shrinkwrap.json":
		return manager{"package.json", "npm ci --no-audit --no-fund"}, true
	case "pnpm-lock.yaml":
		// With no terminal to ask on, pnpm gives up where it must make node_modules anew.
		return manager{"package.json", "pnpm install --frozen-lockfile --config.confirmModulesPurge=false"}, true
	case "yarn.lock":
		// Later versions of Yarn read this flag as --immutable.
		return manager{"package.json", "yarn install --frozen-lockfile"}, true
	case "bun.lock", "bun.lockb":
		if runtime.GOOS == "darwin" {
			return manager{"package.json", "bun install --frozen-lockfile"}, true
		}
		// Where it does not clone, it would hard-link to its cache. See CopyingEnv.
		return manager{"package.json", "bun install --frozen-lockfile --backend=copyfile"}, true
	case "uv.lock":
		// An exact sync would remove the extras and tools that the person has installed.
		return manager{"pyproject.toml", "uv sync --frozen --inexact"}, true
	case "poetry.lock":
		// The environment may be shared, and installing the project itself would point it at one lane.
		return manager{"pyproject.toml", "poetry install --no-root --no-interaction"}, true
	case "Pipfile.lock":
		return manager{"Pipfile", "pipenv sync --dev"}, true
	case "Gemfile.lock":
		return manager{"Gemfile", "BUNDLE_FROZEN=true bundle install"}, true
	case "composer.lock":
		return manager{"composer.json", "composer install --no-interaction"}, true
	case "go.sum", "Cargo.lock", "mix.lock", "pdm.lock", "deno.lock", "pubspec.lock", "Podfile.lock",
		"Package.resolved", "packages.lock.json", "gradle.lockfile":
		return manager{}, true
	default:
		return manager{}, isRequirements(name)
	}
}

// isRequirements takes only plain names, which need no quoting in a command.
func isRequirements(name string) bool {
	kind, found := strings.CutPrefix(name, "requirements")
	return found && strings.HasSuffix(kind, ".txt") && strings.Trim(kind, "abcdefghijklmnopqrstuvwxyz-_.") == ""
}

// IsLockFile reports whether a file pins dependencies. One among a project's test data or vendored code does not.
func IsLockFile(file string) bool {
	if _, known := managerOf(file); !known {
		return false
	}
	return !slices.ContainsFunc(strings.Split(path.Dir(file), "/"), func(dir string) bool {
		return slices.Contains([]string{"testdata", "fixtures", "__fixtures__", "vendor", "node_modules"}, dir)
	})
}

// Reads reports whether an install reads a file, so that a change to it can make the install fail.
func Reads(file string) bool {
	return IsLockFile(file) || slices.Contains([]string{
		"package.json", "pnpm-workspace.yaml", ".npmrc", ".yarnrc.yml", "pyproject.toml", "setup.py", "Pipfile",
		"Gemfile", "composer.json", "go.mod", "Cargo.toml",
	}, path.Base(file))
}

// Commands returns what installs those of the lock files under top that need it.
// Home is the checkout of which top is a copy, or top itself.
func Commands(top, home string, lockFiles []string) []Command {
	var commands []Command
	for _, file := range lockFiles {
		line := lineFor(filepath.Join(top, file))
		if line == "" {
			continue
		}
		if path.Base(file) == "poetry.lock" && top != home && IsTiedToItsPlace(filepath.Join(home, file)) {
			// The copy's environment is its own, and needs the project too, if that is a package.
			line += " && { poetry install --only-root --no-interaction || true; }"
		}
		commands = append(commands, Command{LockFile: file, Line: line, Missing: missingProgram(line)})
	}
	return commands
}

func lineFor(lockFile string) string {
	dir, name := filepath.Split(lockFile)
	m, _ := managerOf(name)
	switch {
	case !disk.Exists(lockFile) || !disk.Exists(filepath.Join(dir, m.manifest)):
		return ""
	case isRequirements(name):
		return pipInstall(name, dir)
	default:
		return m.line
	}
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

func missingProgram(line string) string {
	words := strings.Fields(line)
	program := words[slices.IndexFunc(words, func(word string) bool { return !strings.Contains(word, "=") })]
	if _, err := proc.LookPath(program); err != nil && !strings.Contains(program, "/") {
		return program
	}
	return ""
}

// CopyingEnv returns the variables that keep the tools of a project with these files from hard-linking to a store.
// Through such a link, an edit in one working tree would change the same file in all the others.
func CopyingEnv(files []string) []string {
	var env []string
	has := func(name string) bool {
		return slices.ContainsFunc(files, func(file string) bool { return path.Base(file) == name })
	}

	if has("pnpm-lock.yaml") {
		// The prefix depends on the version of pnpm.
		const method = "_config_package_import_method=clone-or-copy"
		env = append(env, "npm"+method, "pnpm"+method)
	}
	if has("uv.lock") && runtime.GOOS != "darwin" { // There it clones.
		env = append(env, "UV_LINK_MODE=copy")
	}
	return env
}

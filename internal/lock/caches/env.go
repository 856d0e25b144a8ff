package caches

import (
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"leopold/internal/disk"
	"leopold/internal/project"
)

// SandboxEnv returns the variables with which a project's tools work in a sandbox as they do outside.
func SandboxEnv(p project.Project) []string {
	env := slices.Concat(pnpmEnv(p), turboEnv(p))

	// Each writable directory is a mount of its own on Linux, and uv would warn at every install that it cannot link.
	if runtime.GOOS == "linux" && inUse(uvSigns, p.Root) && os.Getenv("UV_LINK_MODE") == "" {
		env = append(env, "UV_LINK_MODE=copy")
	}
	// A daemon that one lane has started would build for the others and the person too, where it cannot write.
	if inUse(gradleSigns, p.Root) {
		env = append(env, "GRADLE_OPTS="+strings.TrimSpace(os.Getenv("GRADLE_OPTS")+" -Dorg.gradle.daemon=false"))
	}
	return env
}

// VirtualEnvs returns the Python environments that the person has chosen for the run, wherever they keep them.
// Dependencies are installed there. They are no caches, since what else they hold may be written down nowhere.
func VirtualEnvs() []string {
	var dirs []string
	for _, name := range []string{"VIRTUAL_ENV", "UV_PROJECT_ENVIRONMENT"} {
		if dir := os.Getenv(name); filepath.IsAbs(dir) && disk.Exists(filepath.Join(dir, "pyvenv.cfg")) {
			dirs = append(dirs, dir)
		}
	}
	return dirs
}

// turboEnv keeps Turborepo's cache in the working tree where it runs, unless the person has put that cache elsewhere.
// From a lane or a worktree it would use the checkout's, which the sandbox closes.
func turboEnv(p project.Project) []string {
	used := false
	for _, name := range []string{"turbo.json", "turbo.jsonc"} {
		used = used || holds(p.Root, name) || holds(p.Top, name)
		if mentions(filepath.Join(p.Root, name), "cacheDir") || mentions(filepath.Join(p.Top, name), "cacheDir") {
			return nil
		}
	}

	if !used || os.Getenv("TURBO_CACHE_DIR") != "" {
		return nil
	}
	return []string{"TURBO_CACHE_DIR=.turbo/cache"}
}

package project

import (
	"path/filepath"
	"slices"
	"strings"
)

// buildOutput names what tools make and can make again. It may be deleted wherever git ignores it.
// Here and in buildSuffixes, each word has a space on both sides.
var buildOutput = []string{
	"node_modules", "bower_components", "dist", "build", "out", "target", "bin", "obj", "vendor", "coverage",
	"htmlcov", "_build", "_site", "deps", "tmp", ".next", ".nuxt", ".output", ".svelte-kit", ".astro", ".angular",
	".docusaurus", ".turbo", ".vite", ".parcel-cache", ".cache", ".nyc_output", ".eslintcache", "storybook-static",
	"test-results", "playwright-report", "__pycache__", ".pytest_cache", ".mypy_cache", ".ruff_cache",
	".hypothesis", ".tox", ".nox", ".venv", "venv", ".eggs", ".coverage", ".gradle", ".build", ".dart_tool",
	".stack-work", "dist-newstyle", ".zig-cache", "zig-out", "DerivedData", "Pods", "CMakeFiles", "CMakeCache.txt",
	"coverage.out", "cover.out", "coverage.xml", "lcov.info", ".DS_Store", ".yarn", ".pnp.cjs", ".pnp.js",
	".pnp.loader.mjs", ".pnp.data.json", ".nx",
}

// buildSuffixes are the endings of such names.
var buildSuffixes = []string{
	".pyc", ".pyo", ".py[co]", ".py[cod]", ".egg-info", ".o", ".a", ".so", ".dylib", ".class", ".test",
	".tsbuildinfo", ".whl", ".coverprofile",
}

// IsBuildOutput reports whether a path within a checkout is named like build output, or lies under such a name.
func IsBuildOutput(path string) bool {
	return slices.ContainsFunc(strings.Split(path, "/"), isBuildName)
}

// everydayNames are those of buildOutput that people also give to directories of their own.
var everydayNames = []string{"out", "tmp", "bin", "build", "deps", "vendor"}

// IsSurelyBuildOutput is IsBuildOutput by the names that only tools use.
func IsSurelyBuildOutput(path string) bool {
	return slices.ContainsFunc(strings.Split(path, "/"), func(name string) bool {
		return isBuildName(name) && !slices.Contains(everydayNames, name)
	})
}

func isBuildName(name string) bool {
	if strings.HasPrefix(name, ".env.") {
		return false // .env.test has the ending of a Go test binary.
	}
	return slices.Contains(buildOutput, name) || slices.Contains(buildSuffixes, filepath.Ext(name)) ||
		strings.HasPrefix(name, "cmake-build-")
}

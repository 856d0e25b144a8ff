package shell

import (
	"os"
	"path/filepath"
	"strings"

	"leopold/internal/disk"
)

// IsGlob reports whether a word has a wildcard in it.
func IsGlob(word string) bool { return strings.ContainsAny(word, "*?[") }

// Glob returns the existing files that an absolute pattern names, or the pattern itself if there are none.
// Quotes are gone by now, so a name that exists as written, such as [id].tsx, means itself.
func Glob(pattern string) []string {
	if !IsGlob(pattern) || !Known(pattern) || strings.Contains(pattern, anyDirs) {
		return []string{pattern}
	}

	paths := []string{""}
	for name := range strings.SplitSeq(strings.TrimPrefix(pattern, "/"), "/") {
		var next []string
		for _, dir := range paths {
			next = append(next, matches(dir+"/", name)...)
		}
		paths = next
	}

	if len(paths) == 0 {
		return []string{pattern}
	}
	return paths
}

func matches(dir, pattern string) []string {
	if disk.Exists(dir + pattern) {
		return []string{dir + pattern}
	}
	if !IsGlob(pattern) {
		return nil
	}

	entries, _ := os.ReadDir(dir) // The shell, too, finds nothing where it cannot read.
	var paths []string
	for _, entry := range entries {
		if name := entry.Name(); (name[0] != '.' || pattern[0] == '.') && Match(pattern, name) {
			paths = append(paths, dir+name)
		}
	}
	return paths
}

// Match reports whether a name fits a shell pattern. A malformed pattern fits nothing.
func Match(pattern, name string) bool {
	matched, _ := filepath.Match(strings.ReplaceAll(pattern, "[!", "[^"), name)
	return matched
}

package guard

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"
)

// resolve follows the symlinks in a path, also those that the command itself would make.
func (j *judgement) resolve(path string) string { return resolve(path, j.links) }

// resolveName is resolve for an action on the last name itself, not on what that name points to.
func (j *judgement) resolveName(path string) string {
	dir, name := filepath.Split(path)
	if name == "" || name == "." || name == ".." {
		return j.resolve(path)
	}
	return filepath.Join(j.resolve(dir), name)
}

// resolve is filepath.EvalSymlinks for an absolute path that need not exist.
// The planned symlinks, which map a path to its target, count as if they were on disk.
func resolve(path string, planned map[string]string) string {
	const maxLinks = 40 // The kernel gives up here too.
	if !filepath.IsAbs(path) {
		return path
	}

	resolved := ""
	for links := 0; path != ""; {
		var name string
		name, path, _ = strings.Cut(path, "/")
		switch name {
		case "", ".":
			continue
		case "..":
			resolved = resolved[:max(strings.LastIndexByte(resolved, '/'), 0)]
			continue
		}

		next := resolved + "/" + name
		target, isLink := planned[next]
		if !isLink {
			target, isLink = readlink(next)
		}
		if !isLink || links == maxLinks {
			resolved = next
			continue
		}

		links++
		path = target + "/" + path
		if filepath.IsAbs(target) {
			resolved = ""
		}
	}
	return cmp.Or(resolved, "/")
}

func readlink(path string) (string, bool) {
	target, err := os.Readlink(path)
	return target, err == nil
}

package sandbox

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"leopold/internal/disk"
	"leopold/internal/lock/guard"
)

// An ownPath is one that no setting can open.
type ownPath struct{ path, what string }

func ownPaths(checkout guard.Site) []ownPath {
	p := checkout.Project
	places := guard.PlacesOf(checkout)

	var own []ownPath
	add := func(what string, paths ...string) {
		for _, path := range resolved(paths) {
			own = append(own, ownPath{path, what})
		}
	}
	add("git's directory", p.CommonDir)
	add("Leopold's own files", append(leopoldsDirs(), places.Briefs...)...)
	add("an agent's settings", places.Settings...)
	add("the checkout", p.Top, p.Worktree.Home)
	return own
}

// Resolve returns the path that an entry of `writable` stands for, or why it cannot be opened.
// The entry may begin with ~ and hold variables, and is otherwise relative to the project in the person's checkout.
func Resolve(checkout guard.Site, entry string) (string, error) {
	path, err := expand(entry)
	if err != nil {
		return "", err
	}
	if !filepath.IsAbs(path) {
		path = filepath.Join(personsRoot(checkout), path)
	}

	found := resolved([]string{path})
	if len(found) == 0 || isSymlink(found[0]) {
		return "", fmt.Errorf("%s cannot be reached: it leads through a file, a broken link or a closed directory", path)
	}
	path = found[0]

	if home := os.Getenv("HOME"); filepath.IsAbs(home) && contains(path, disk.Resolve(home)) {
		return "", errors.New("it holds your whole home; name the directory that a tool needs, or set `sandbox: off`")
	}
	for _, own := range ownPaths(checkout) {
		switch {
		case contains(own.path, path):
			return "", fmt.Errorf("it is part of %s, which this setting cannot open; remove it", own.what)
		case contains(path, own.path):
			return "", fmt.Errorf("it holds %s (%s); name a directory further down", own.what, own.path)
		}
	}
	return path, nil
}

func personsRoot(checkout guard.Site) string {
	if p := checkout.Project; p.Worktree.Home != "" {
		return filepath.Join(p.Worktree.Home, p.Prefix())
	}
	return checkout.Project.Root
}

// contains ignores letter case, as a Mac does.
func contains(dir, path string) bool { return disk.Within(strings.ToLower(dir), strings.ToLower(path)) }

func expand(entry string) (path string, err error) {
	// People write these for all that is in a directory, which is what its name means here.
	path = strings.TrimSuffix(strings.TrimSuffix(entry, "/**"), "/*")
	if strings.ContainsAny(path, "*?") {
		return "", errors.New("patterns are not read; name the directory")
	}

	if path == "~" || strings.HasPrefix(path, "~/") {
		path = "${HOME}" + path[1:]
	} else if strings.HasPrefix(path, "~") {
		return "", errors.New("only ~/ is read as a home; write the whole path")
	}

	path = os.Expand(path, func(name string) string {
		if os.Getenv(name) == "" {
			err = fmt.Errorf("$%s is not set; set it, or write the whole path", name)
		}
		return os.Getenv(name)
	})
	return path, err
}

package sandbox

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"leopold/internal/disk"
)

// An access is what commands may do with a path and all that is under it.
type access int

const (
	readOnly access = iota
	writable
	// reserved is readOnly for a directory that commands must not make either, if it is missing.
	reserved
)

// rules give an access to absolute paths that are free of symlinks. The nearest path above a file decides,
// and a file under none of them is read-only.
type rules map[string]access

func (r rules) set(a access, paths ...string) {
	for _, path := range paths {
		r[path] = a
	}
}

// inOrder returns the paths with each directory before what is in it. Both systems go by the last rule that applies.
// It leaves out those that would be read-only anyway, since each costs a mount at every command.
func (r rules) inOrder() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(r)), func(path string) bool {
		return r[path] == readOnly && r.above(path) != writable
	})
}

// above returns the access that a path would have without a rule of its own.
func (r rules) above(path string) access {
	for path != "/" {
		path = filepath.Dir(path)
		if a, found := r[path]; found {
			return a
		}
	}
	return readOnly
}

// resolved follows the symlinks in paths, which need not exist. It drops those that are relative, or cannot exist.
func resolved(paths []string) []string {
	var all []string
	for _, path := range paths {
		if _, err := os.Stat(path); filepath.IsAbs(path) && (err == nil || errors.Is(err, fs.ErrNotExist)) {
			all = append(all, disk.Resolve(filepath.Clean(path)))
		}
	}
	return all
}

func isSymlink(path string) bool {
	info, err := os.Lstat(path)
	return err == nil && info.Mode()&fs.ModeSymlink != 0
}

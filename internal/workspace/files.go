package workspace

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"iter"
	"os"
	"path"
	"path/filepath"
	"syscall"

	"github.com/google/renameio/v2"
)

// A stamp changes whenever its file does, and is "" for no file.
type stamp string

func stampOf(info fs.FileInfo) stamp {
	var inode uint64
	if stat, ok := info.Sys().(*syscall.Stat_t); ok {
		inode = stat.Ino
	}
	return stamp(fmt.Sprintf("%x-%x-%x", info.Size(), info.ModTime().UnixNano(), inode))
}

func stampAt(file string) stamp {
	info, err := os.Lstat(file)
	if err != nil {
		return ""
	}
	return stampOf(info)
}

// storable reports whether git can hold such a file. A nil info stands for no file.
func storable(info fs.FileInfo) bool {
	return info != nil && (info.Mode().IsRegular() || info.Mode()&fs.ModeSymlink != 0)
}

// parents yields the directories above file, outermost first and without the top level.
func parents(file string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for i := range len(file) {
			if file[i] == '/' && !yield(file[:i]) {
				return
			}
		}
	}
}

// lstat describes file as git sees it: nil if it is missing or lies beyond a symlink.
func (w *Workspace) lstat(file string) fs.FileInfo {
	for dir := range parents(file) {
		if info, err := os.Lstat(w.abs(dir)); err != nil || !info.IsDir() {
			return nil
		}
	}
	info, _ := os.Lstat(w.abs(file))
	return info
}

func (w *Workspace) sameFile(a, b string) bool { return os.SameFile(w.lstat(a), w.lstat(b)) }

func isIgnoreFile(file string) bool { return path.Base(file) == ".gitignore" }

// move puts source in target's place in one step, also across file systems.
func move(source, target string) error {
	if err := os.MkdirAll(filepath.Dir(target), 0o777); err != nil {
		return err
	}
	if err := os.Rename(source, target); !errors.Is(err, syscall.EXDEV) {
		return err
	}
	return copyFile(source, target)
}

// copyFile copies a file or a symlink in one step, with its mode.
func copyFile(source, target string) error {
	if err := os.MkdirAll(filepath.Dir(target), 0o777); err != nil {
		return err
	}
	if link, err := os.Readlink(source); err == nil {
		return renameio.Symlink(link, target)
	}

	from, err := os.Open(source)
	if err != nil {
		return err
	}
	defer from.Close()
	info, err := from.Stat()
	if err != nil {
		return err
	}

	to, err := renameio.NewPendingFile(target,
		renameio.WithTempDir(filepath.Dir(target)), renameio.WithStaticPermissions(info.Mode().Perm()))
	if err != nil {
		return err
	}
	defer to.Cleanup() //nolint:errcheck // It has work to do only after another error.

	if _, err := io.Copy(to, from); err != nil {
		return err
	}
	return to.CloseAtomicallyReplace()
}

func setOf(items []string) map[string]bool {
	set := make(map[string]bool, len(items))
	for _, item := range items {
		set[item] = true
	}
	return set
}

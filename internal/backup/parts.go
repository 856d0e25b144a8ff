package backup

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"leopold/internal/disk"
)

// The logs of a database count as parts of one file, and its index is never copied.
// The file itself is last, which is the order in which they are put in place.
var partSuffixes = [...]string{disk.WriteAheadSuffix, disk.JournalSuffix, ""}

// A stamp names a version of a file with its parts. A copy has the stamp of its original. It is "" for no file.
type stamp string

func stampAt(path string) (_ stamp, size int64) {
	info, err := os.Lstat(path)
	if err != nil {
		return "", 0
	}
	if info.Mode()&fs.ModeSymlink != 0 {
		link, _ := os.Readlink(path) // One that has just gone is seen as gone the next time.
		return stamp(fmt.Sprintf("link-%x", link)), 0
	}
	if !info.Mode().IsRegular() {
		return "", 0
	}

	var described strings.Builder
	for _, suffix := range partSuffixes {
		// An empty log is only a sign that someone has the database open.
		if part, err := os.Lstat(path + suffix); err == nil && (suffix == "" || part.Size() > 0) {
			fmt.Fprintf(&described, "%s%x-%x-%o;", suffix, part.Size(), part.ModTime().UnixNano(), part.Mode().Perm())
			size += part.Size()
		}
	}
	return stamp(described.String()), size
}

// sameContent reports whether a file and its copy differ in nothing but their times.
func sameContent(a, b string) bool {
	first, firstSize := stampAt(a)
	second, secondSize := stampAt(b)
	switch {
	case first == "" || second == "" || firstSize != secondSize:
		return false
	case first == second || disk.IsLink(a) || disk.IsLink(b):
		return first == second
	}

	firstSum, firstErr := digest(a)
	secondSum, secondErr := digest(b)
	return firstErr == nil && secondErr == nil && bytes.Equal(firstSum, secondSum)
}

// digest sums up the mode of a file, and the content of its parts.
func digest(path string) ([]byte, error) {
	info, err := os.Lstat(path)
	if err != nil {
		return nil, err
	}

	sum := sha256.New()
	fmt.Fprint(sum, info.Mode())
	err = eachPart(path, func(suffix string) error {
		part, err := os.Open(path + suffix)
		if err != nil {
			return err
		}
		defer part.Close()

		_, err = io.Copy(sum, part)
		return err
	})
	return sum.Sum(nil), err
}

// eachPart visits the suffix of the file at path, and of each other part that it has.
func eachPart(path string, visit func(suffix string) error) error {
	for _, suffix := range partSuffixes {
		if info, err := os.Lstat(path + suffix); suffix != "" && (err != nil || !info.Mode().IsRegular()) {
			continue
		}
		if err := visit(suffix); err != nil {
			return err
		}
	}
	return nil
}

// replaceWithCopy makes target a copy of source, parts and all. The copy is first made in a directory under scratch,
// so that target is never half written, and a crash leaves no stray copy beside it.
func replaceWithCopy(source, target, scratch string) error {
	if err := os.MkdirAll(scratch, 0o700); err != nil {
		return err
	}
	dir, err := os.MkdirTemp(scratch, "leopold-copy-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)

	staged := filepath.Join(dir, "file")
	stage := func(suffix string) error { return disk.Copy(source+suffix, staged+suffix) }
	if err := eachPart(source, stage); err != nil {
		return err
	}
	if err := errors.Join(os.MkdirAll(filepath.Dir(target), 0o777), removeLogs(target)); err != nil {
		return err
	}
	return eachPart(staged, func(suffix string) error { return move(staged+suffix, target+suffix) })
}

// move renames a file, or copies it where that would cross file systems.
func move(source, target string) error {
	if err := os.Rename(source, target); !errors.Is(err, syscall.EXDEV) {
		return err
	}
	if err := disk.Remove(target); err != nil {
		return err
	}
	return disk.Copy(source, target)
}

// removeLogs removes all the parts of a file but itself.
func removeLogs(path string) error {
	for _, suffix := range append(partSuffixes[:], disk.IndexSuffix) {
		if info, err := os.Lstat(path + suffix); suffix != "" && err == nil && info.Mode().IsRegular() {
			if err := os.Remove(path + suffix); err != nil {
				return err
			}
		}
	}
	return nil
}

// removeParts removes a copy, or the directory that has taken its name.
func removeParts(path string) error {
	if !disk.Exists(path) {
		return nil
	}
	return errors.Join(removeLogs(path), os.RemoveAll(path))
}

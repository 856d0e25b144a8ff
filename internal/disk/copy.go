package disk

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"time"
)

// ErrCannotClone reports that the file system cannot clone a file to that place.
var ErrCannotClone = errors.New("the file system cannot clone it")

// Copy makes target, which must not exist, a copy of a file with its mode and time, or of a symlink.
// The copy is never a hard link, so writing to one leaves the other alone. It is a clone, which takes
// no time and no space, where the file system can make one. Copy does not wait for the disk.
//
// The libraries for this either cannot clone on a Mac, or wait for the disk after each file on Linux.
func Copy(source, target string) error {
	return duplicate(source, target, func() error { return cloneOrCopy(source, target) })
}

func copyContent(to, from *os.File) error {
	_, err := io.Copy(to, from)
	return err
}

// Clone is Copy for a caller that does not want to spend the space. Its error may be ErrCannotClone.
func Clone(source, target string) error {
	return duplicate(source, target, func() error { return clone(source, target) })
}

// WriteLike is Copy for a caller that has the content already. The file gets the mode and time of like.
func WriteLike(target string, content []byte, like fs.FileInfo) error {
	err := withDirectory(target, func() error {
		return createFile(target, func(to *os.File) error {
			_, err := to.Write(content)
			return err
		})
	})
	if err != nil {
		return err
	}
	return makeLike(target, like)
}

// duplicate makes target like source, and leaves the content of a regular file to write.
func duplicate(source, target string, write func() error) (err error) {
	defer func() {
		if err != nil {
			err = fmt.Errorf("copy %s: %w", source, err)
		}
	}()

	info, err := os.Lstat(source)
	if err != nil {
		return err
	}

	switch {
	case info.Mode()&fs.ModeSymlink != 0:
		link, err := os.Readlink(source)
		if err != nil {
			return err
		}
		return withDirectory(target, func() error { return os.Symlink(link, target) })
	case !info.Mode().IsRegular():
		return errors.New("it is neither a file nor a symlink") // Opening a pipe would wait for ever.
	}

	if err := withDirectory(target, write); err != nil {
		return err
	}
	return makeLike(target, info)
}

// withDirectory makes target, and its directory if that turns out to be missing.
func withDirectory(target string, makeTarget func() error) error {
	if err := makeTarget(); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(target), 0o777); err != nil {
		return err
	}
	return makeTarget()
}

func makeLike(file string, like fs.FileInfo) error {
	return errors.Join(os.Chmod(file, like.Mode().Perm()), os.Chtimes(file, time.Time{}, like.ModTime()))
}

// create makes target for fill to write from source.
func create(source, target string, fill func(to, from *os.File) error) error {
	from, err := os.Open(source)
	if err != nil {
		return err
	}
	defer from.Close()
	return createFile(target, func(to *os.File) error { return fill(to, from) })
}

// createFile leaves nothing behind if fill fails. Nobody else may read the file until it is given another mode.
func createFile(target string, fill func(*os.File) error) error {
	to, err := os.OpenFile(target, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	if err := errors.Join(fill(to), to.Close()); err != nil {
		return errors.Join(err, os.Remove(target))
	}
	return nil
}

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
	if err := os.MkdirAll(filepath.Dir(target), 0o777); err != nil {
		return err
	}

	switch {
	case info.Mode()&fs.ModeSymlink != 0:
		link, err := os.Readlink(source)
		if err != nil {
			return err
		}
		return os.Symlink(link, target)
	case !info.Mode().IsRegular():
		return errors.New("it is neither a file nor a symlink") // Opening a pipe would wait for ever.
	}

	if err := write(); err != nil {
		return err
	}
	return errors.Join(os.Chmod(target, info.Mode().Perm()), os.Chtimes(target, time.Time{}, info.ModTime()))
}

// create makes target for fill to write, and leaves nothing behind if that fails.
func create(source, target string, fill func(to, from *os.File) error) error {
	from, err := os.Open(source)
	if err != nil {
		return err
	}
	defer from.Close()

	// Nobody else may read it until it has the mode of its source.
	to, err := os.OpenFile(target, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	if err := errors.Join(fill(to, from), to.Close()); err != nil {
		return errors.Join(err, os.Remove(target))
	}
	return nil
}

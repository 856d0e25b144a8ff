package journal

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/google/renameio/v2"

	"leopold/internal/disk"
)

// renewSpare makes the log, as it is now, its spare.
func (l *lines) renewSpare() error {
	if err := errors.Join(l.close(), disk.Remove(l.sparePath), l.open()); err != nil {
		return err
	}
	if err := errors.Join(l.catchUp(), l.close(), disk.Copy(l.path, l.sparePath), l.open()); err != nil {
		return fmt.Errorf("keep a spare of %s: %w", l.path, err)
	}

	var err error
	l.left, err = l.file.Stat()
	return err
}

// mend writes the log again from its spare if it has been deleted or rewritten, as by a project-wide rename.
// While nobody else touches the log, that costs one look at its time.
func (l *lines) mend() error {
	if now, err := os.Stat(l.path); err == nil && isUnchanged(l.left, now) {
		return nil
	}
	if err := l.open(); err != nil {
		return err
	}
	if l.spare == nil {
		return l.renewSpare()
	}

	// The open spare is whole even if the same command has replaced the file that has its name.
	spare, err := l.spare.Stat()
	if err != nil {
		return err
	}
	if !beginsWith(l.path, io.NewSectionReader(l.spare, 0, spare.Size())) {
		if err := writeFrom(l.path, io.NewSectionReader(l.spare, 0, spare.Size())); err != nil {
			return fmt.Errorf("put back %s: %w", l.path, err)
		}
		return l.renewSpare()
	}

	// A log that is longer has a line that its spare never got. One that is another file must be opened anew.
	now, err := os.Stat(l.path)
	opened, openedErr := l.file.Stat()
	if err != nil || openedErr != nil || now.Size() != spare.Size() || !os.SameFile(now, opened) {
		return l.renewSpare()
	}
	l.left = now
	return nil
}

func isUnchanged(was, now fs.FileInfo) bool {
	return was != nil && os.SameFile(was, now) && was.Size() == now.Size() && was.ModTime().Equal(now.ModTime())
}

// beginsWith reports whether the file at path can be read, and begins with prefix.
func beginsWith(path string, prefix *io.SectionReader) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()

	wanted := sha256.New()
	found := sha256.New()
	_, wantedErr := io.Copy(wanted, prefix)
	_, foundErr := io.CopyN(found, file, prefix.Size())
	return wantedErr == nil && foundErr == nil && bytes.Equal(wanted.Sum(nil), found.Sum(nil))
}

func writeFrom(path string, content io.Reader) error {
	file, err := renameio.NewPendingFile(path, renameio.WithTempDir(filepath.Dir(path)), renameio.WithPermissions(0o644))
	if err != nil {
		return err
	}
	defer file.Cleanup() //nolint:errcheck // It has work to do only after another error.

	if _, err := io.Copy(file, content); err != nil {
		return err
	}
	return file.CloseAtomicallyReplace()
}

// Package disk writes files so that a crash or a full disk leaves the old content or the new,
// and reads and asks about those that may not be there.
package disk

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/google/renameio/v2"
)

// Replace writes data to path atomically, making its directory if need be.
// An existing file keeps its mode and a symlink stays a symlink; a new file gets perm.
func Replace(path string, data []byte, perm fs.FileMode) error {
	return write(path, data, perm, func(pending *renameio.PendingFile, _ string) error {
		return pending.CloseAtomicallyReplace()
	})
}

// ErrChanged reports a file that someone else wrote first.
var ErrChanged = errors.New("it changed meanwhile")

// ReplaceIfUnchanged is Replace for a file that a person may be editing. The error is ErrChanged
// unless the file still equals was at the moment when the new content is ready to take its place.
func ReplaceIfUnchanged(path string, was, data []byte) error {
	return write(path, data, 0o644, func(pending *renameio.PendingFile, target string) error {
		if err := pending.Sync(); err != nil {
			return err
		}
		if now, err := os.ReadFile(target); err != nil || !bytes.Equal(now, was) {
			return ErrChanged
		}
		return os.Rename(pending.Name(), target)
	})
}

// WriteIfMissing is Replace for a file that is missing. One that appears meanwhile is left as it is.
func WriteIfMissing(path string, data []byte) error {
	return write(path, data, 0o644, func(pending *renameio.PendingFile, target string) error {
		if err := pending.Sync(); err != nil || Exists(target) {
			return err
		}
		return os.Rename(pending.Name(), target)
	})
}

// A commitFunc puts a file that has been written in the place of target.
type commitFunc func(pending *renameio.PendingFile, target string) error

// write writes data to a temporary file, and leaves it to commit to put that in place.
func write(path string, data []byte, perm fs.FileMode, commit commitFunc) (err error) {
	defer func() {
		if err != nil {
			err = fmt.Errorf("write %s: %w", path, err)
		}
	}()

	target, err := filepath.EvalSymlinks(path)
	if errors.Is(err, fs.ErrNotExist) {
		target = path
		err = os.MkdirAll(filepath.Dir(path), 0o755)
	}
	if err != nil {
		return err
	}

	// The temporary file is beside the target, since a rename cannot cross file systems.
	pending, err := renameio.NewPendingFile(target,
		renameio.WithTempDir(filepath.Dir(target)), renameio.WithPermissions(perm), renameio.WithExistingPermissions())
	if err != nil {
		return err
	}
	defer pending.Cleanup() //nolint:errcheck // There is nothing to clean up once the file is in place.

	if _, err := pending.Write(data); err != nil {
		return err
	}
	return commit(pending, target)
}

// Remove deletes the file at path. One that is already gone is no error.
func Remove(path string) error {
	if err := os.Remove(path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// ReplaceUnsynced is Replace for a file that can be made again. It does not wait for the disk,
// so a power cut may leave the file empty.
func ReplaceUnsynced(path string, data []byte, perm fs.FileMode) error {
	return write(path, data, perm, func(pending *renameio.PendingFile, target string) error {
		return os.Rename(pending.Name(), target)
	})
}

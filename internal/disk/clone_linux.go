package disk

import (
	"os"

	"golang.org/x/sys/unix"
)

// clone makes a reflink, as Btrfs, XFS and ZFS can.
func clone(source, target string) error {
	return create(source, target, func(to, from *os.File) error {
		// File systems refuse with many different errors, and a real fault shows again in a plain copy.
		if unix.IoctlFileClone(int(to.Fd()), int(from.Fd())) != nil {
			return ErrCannotClone
		}
		return nil
	})
}

// cloneOrCopy makes the file only once, since that is most of the cost of a small one.
func cloneOrCopy(source, target string) error {
	return create(source, target, func(to, from *os.File) error {
		if unix.IoctlFileClone(int(to.Fd()), int(from.Fd())) == nil {
			return nil
		}
		return copyContent(to, from)
	})
}

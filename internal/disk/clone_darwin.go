package disk

import (
	"errors"

	"golang.org/x/sys/unix"
)

// clone calls clonefile(2), which works within one APFS volume.
// It could clone a whole directory, but its manual strongly discourages that: a large one can hang the system.
func clone(source, target string) error {
	err := unix.Clonefile(source, target, unix.CLONE_NOFOLLOW)
	if errors.Is(err, unix.ENOTSUP) || errors.Is(err, unix.EXDEV) {
		return ErrCannotClone
	}
	return err
}

func cloneOrCopy(source, target string) error {
	if err := clone(source, target); !errors.Is(err, ErrCannotClone) {
		return err
	}
	return create(source, target, copyContent)
}

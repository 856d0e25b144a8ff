package guard

import (
	"time"

	"golang.org/x/sys/unix"
)

// birthTime returns when a file was made or, where the file system does not record that, last written.
func birthTime(path string) (time.Time, error) {
	var stat unix.Statx_t
	err := unix.Statx(unix.AT_FDCWD, path, unix.AT_SYMLINK_NOFOLLOW, unix.STATX_BTIME|unix.STATX_MTIME, &stat)

	at := stat.Mtime
	if stat.Mask&unix.STATX_BTIME != 0 {
		at = stat.Btime
	}
	return time.Unix(at.Sec, int64(at.Nsec)), err
}

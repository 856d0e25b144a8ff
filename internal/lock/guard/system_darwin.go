package guard

import (
	"time"

	"golang.org/x/sys/unix"
)

// birthTime returns when a file was made.
func birthTime(path string) (time.Time, error) {
	var stat unix.Stat_t
	err := unix.Lstat(path, &stat)
	return time.Unix(stat.Btim.Unix()), err
}

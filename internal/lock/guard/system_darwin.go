package guard

import (
	"time"

	"golang.org/x/sys/unix"
)

// On a default macOS volume, .GIT is .git.
const foldsCase = true

// birthTime returns when a file was made.
func birthTime(path string) (time.Time, error) {
	var stat unix.Stat_t
	err := unix.Lstat(path, &stat)
	return time.Unix(stat.Btim.Unix()), err
}

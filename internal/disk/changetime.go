package disk

import (
	"time"

	"golang.org/x/sys/unix"
)

// ChangeTime returns when the file at path was last written, moved or given another mode, by its file system's clock.
// Unlike the time of modification, no program can set it. It is zero if there is no such file.
func ChangeTime(path string) time.Time {
	var stat unix.Stat_t
	if unix.Lstat(path, &stat) != nil {
		return time.Time{}
	}
	return time.Unix(stat.Ctim.Unix())
}

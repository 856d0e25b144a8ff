package disk

import "strings"

// A SQLite database is several files, which make sense only together. An old log beside a newer database
// corrupts it, and the log goes by itself when the database is closed. These end the names of the other files.
const (
	WriteAheadSuffix = "-wal"
	JournalSuffix    = "-journal"
	// IndexSuffix is for the index to the write-ahead log, which SQLite makes again.
	IndexSuffix = "-shm"
)

// DatabaseOf returns the database that a file would be a part of, or "".
func DatabaseOf(path string) string {
	for _, suffix := range [...]string{WriteAheadSuffix, JournalSuffix, IndexSuffix} {
		if database, ok := strings.CutSuffix(path, suffix); ok {
			return database
		}
	}
	return ""
}

// IsOpenDatabase reports whether a file has a log beside it, as a database has that is in use or was not closed.
func IsOpenDatabase(path string) bool {
	return Exists(path+WriteAheadSuffix) || Exists(path+JournalSuffix)
}

package shell

import (
	"encoding/hex"
	"path/filepath"
	"strings"
)

// This file follows a file of SQL to the program that gets it, through pipes and variables, without reading it.

// stored returns the Unknown that stands for what a file holds. The path is in digits, so that it stays one word.
func stored(path string) string {
	return Unknown + storedFile + hex.EncodeToString([]byte(path)) + storedFile
}

func holdsSQL(path string) bool {
	return Among(strings.ToLower(filepath.Ext(path)), ".sql .psql .pgsql .mysql .ddl .cql .dump")
}

// WithStored returns a text in which the name of each file of SQL that has flowed into it is replaced by what
// read says. A path may be a glob.
func WithStored(text string, read func(path string) string) string {
	if !strings.Contains(text, storedFile) {
		return text
	}

	parts := strings.Split(text, storedFile)
	for i := 1; i < len(parts); i += 2 {
		if path, err := hex.DecodeString(parts[i]); err == nil {
			parts[i] = read(string(path))
		}
	}
	return strings.Join(parts, "")
}

package rehearsal

import (
	"errors"
	"os"
	"path/filepath"

	"leopold/internal/disk"
	"leopold/internal/proc"
)

// PinnedClaude returns the Claude Code for tests and benchmarks: LEOPOLD_CLAUDE, or else the one that
// the Makefile installs in the checkout around the working directory.
func PinnedClaude() (string, error) {
	if name := os.Getenv("LEOPOLD_CLAUDE"); name != "" {
		return proc.LookPath(name)
	}
	dir, err := os.Getwd()
	for ; err == nil && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if path := filepath.Join(dir, ".cache", "bin", "claude"); disk.Exists(path) {
			return path, nil
		}
	}
	return "", errors.New("this needs the pinned Claude Code: run `make test`, or set LEOPOLD_CLAUDE")
}

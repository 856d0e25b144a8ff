package rehearsal

import (
	"fmt"
	"os"
	"path/filepath"

	"leopold/internal/disk"
	"leopold/internal/proc"
)

// PinnedClaude returns the Claude Code for tests and benchmarks: LEOPOLD_CLAUDE, or else the one that
// the Makefile installs in the checkout around the working directory.
func PinnedClaude() (string, error) { return pinned("claude", "LEOPOLD_CLAUDE") }

// PinnedCodex is the same for Codex, and LEOPOLD_CODEX.
func PinnedCodex() (string, error) { return pinned("codex", "LEOPOLD_CODEX") }

func pinned(program, variable string) (string, error) {
	if name := os.Getenv(variable); name != "" {
		return proc.LookPath(name)
	}

	if path, found := Installed(program); found {
		return path, nil
	}
	return "", fmt.Errorf("this needs the pinned %[1]s: run `make %[1]s`, or set %s", program, variable)
}

// Installed returns a program that the Makefile has installed in the checkout around the working directory.
func Installed(program string) (path string, found bool) {
	dir, err := os.Getwd()
	for ; err == nil && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if path := filepath.Join(dir, ".cache", "bin", program); disk.Exists(path) {
			return path, true
		}
	}
	return "", false
}

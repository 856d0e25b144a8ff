package install

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"leopold/internal/disk"
	"leopold/internal/lazy"
	"leopold/internal/proc"
)

// temporaryBinary matches the work directory and the cache of `go run`, and the cache of npx.
var temporaryBinary = lazy.Regexp(`/go-build\d+/b\d+/|/go-build/[0-9a-f]{2}/|/_npx/`)

// StablePath returns the name of the running binary that is most likely to outlast an upgrade.
// Package managers keep a link on PATH and put a version in the path behind it, so a link is preferred.
func StablePath() (string, error) {
	self, err := os.Executable()
	if err == nil {
		self, err = filepath.EvalSymlinks(self)
	}
	if err != nil {
		return "", fmt.Errorf("find this binary: %w", err)
	}
	return stablePath(self, "leopold", os.Args[0])
}

// stablePath returns the first of names that leads to self from PATH, or else self.
func stablePath(self string, names ...string) (string, error) {
	if temporaryBinary().MatchString(self) {
		return "", errors.New("this binary is a temporary copy made by `go run` or `npx`, " +
			"and the hooks need one that stays; run `go install ./cmd/leopold` or `npm install --global` first")
	}

	// npm upgrades a package in place, while its link may be in a directory that is on PATH for one shell only.
	if strings.Contains(self, "/node_modules/") {
		return self, nil
	}

	for _, name := range names {
		if path, err := proc.LookPath(name); err == nil && disk.SameFile(path, self) {
			return path, nil
		}
	}
	return self, nil
}

// PathRemedy says how to make the command `leopold`, which the skills use, run that binary.
// It returns "" if the command does so already.
func PathRemedy(binary string) string {
	if path, err := proc.LookPath("leopold"); err == nil && disk.SameFile(path, binary) {
		return ""
	}

	dir := filepath.Dir(binary)
	if disk.SameFile(filepath.Join(dir, "leopold"), binary) {
		return "put " + dir + " first on your PATH"
	}
	return "make a link named leopold to " + binary + " in a directory on your PATH"
}

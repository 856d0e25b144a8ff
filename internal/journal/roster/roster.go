// Package roster remembers in which projects the person has started a run.
// It holds only their roots: how a run stands is always read from the project itself.
package roster

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"leopold/internal/disk"
	"leopold/internal/project"
)

// dir has a file for each project, so that runs which start together need no lock. With no home it is "".
func dir() string {
	if state := project.StateDir(os.Getenv); state != "" {
		return filepath.Join(state, "projects")
	}
	return ""
}

// Add remembers a project.
func Add(p project.Project) error {
	sum := sha256.Sum256([]byte(p.Root))
	entry := filepath.Join(dir(), hex.EncodeToString(sum[:8]))
	if dir() == "" || disk.Exists(entry) {
		return nil
	}
	return disk.Replace(entry, []byte(p.Root), 0o600)
}

// Projects returns those that are still there, and forgets the others. A run that starts in one adds it again.
func Projects() ([]project.Project, error) {
	entries, err := os.ReadDir(dir())
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("read the list of your projects: %w", err)
	}

	var projects []project.Project
	for _, entry := range entries {
		path := filepath.Join(dir(), entry.Name())
		root, err := os.ReadFile(path)
		if err != nil || entry.Name()[0] == '.' {
			continue // It is being written or removed.
		}

		if p, err := project.Find(string(root)); err == nil && p.Root == string(root) {
			projects = append(projects, p)
		} else if _, err := os.Stat(string(root)); errors.Is(err, fs.ErrNotExist) {
			_ = disk.Remove(path) // The next reader tries again.
		}
	}
	return projects, nil
}

// Package session is the in-session engine: one Claude Code session is the run's only worker, and its hooks are the run.
//
// Each Stop hook resumes the run as after a crash, takes the session's last message as the worker's turn,
// and goes on until there is something to tell the worker. The life of an item is package conduct's.
package session

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"leopold/internal/agent"
	"leopold/internal/claude"
	"leopold/internal/disk"
	"leopold/internal/launch"
	"leopold/internal/proc"
)

// A claim puts one session under the lock. It is filed by the session's id, outside the project,
// so that every other session's hooks have only one missing file to look for.
type claim struct {
	launch.Terms
	// Host is Claude Code's process. The claim ends with it.
	Host  proc.Identity `json:"host"`
	Since time.Time     `json:"since"`
	// Run and Mark are those of the run that it owns. A session that runs the compiled workflow owns none.
	Run  string    `json:"run,omitempty"`
	Mark proc.Mark `json:"mark,omitempty"`

	// Playing is the attempt whose message the session was last given, and ReadOnly says that its item may not write.
	Playing  agent.SessionID `json:"playing,omitempty"`
	ReadOnly bool            `json:"read_only,omitempty"`
	// Blocks counts the stops blocked since the session last used a tool.
	Blocks int `json:"blocks,omitempty"`

	path string
}

func claimsDir() string { return filepath.Join(claude.ConfigDir(), "leopold-sessions") }

func claimPath(session string) string {
	return filepath.Join(claimsDir(), filepath.Base(session)+".json")
}

// readClaim returns nil if there is no claim at path, or its session's process is gone.
func readClaim(path string) (*claim, error) {
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	c := &claim{path: path}
	if err == nil {
		err = json.Unmarshal(data, c)
	}
	if err != nil {
		return nil, fmt.Errorf("read %s: %w", path, err)
	}
	if !c.Host.Alive() {
		return nil, c.drop()
	}
	return c, nil
}

// AnyClaim reports whether any session may be under the lock, and clears away the claims of dead ones.
func AnyClaim() bool {
	paths, _ := filepath.Glob(filepath.Join(claimsDir(), "*.json")) // The pattern is well formed.
	found := false
	for _, path := range paths {
		if c, err := readClaim(path); c != nil || err != nil {
			found = true
		}
	}
	return found
}

func (c *claim) save() error {
	data, err := json.Marshal(c)
	if err != nil {
		return err
	}
	return disk.Replace(c.path, data, 0o600)
}

func (c *claim) drop() error {
	err := errors.Join(disk.Remove(c.toolSign()), disk.Remove(c.path))
	_ = os.Remove(claimsDir()) // It stays if another session has a claim.
	return err
}

// toolSign is a file that the guard hook leaves for the Stop hook, to say that a tool has been used.
func (c *claim) toolSign() string { return c.path + ".tool" }

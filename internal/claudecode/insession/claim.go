// Package insession is the in-session engine: one Claude Code session is the run's only worker, and its hooks are the run.
//
// Each Stop hook resumes the run as after a crash, takes the session's last message as the worker's turn,
// and goes on until there is something to tell the worker. The life of an item is package conduct's.
package insession

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"leopold/internal/agent"
	"leopold/internal/agent/claude"
	"leopold/internal/disk"
	"leopold/internal/launch"
	"leopold/internal/proc"
	"leopold/internal/project"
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
	// Handed is the machine's time awake when the session was last given the turn.
	Handed time.Duration `json:"handed"`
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
	data, err := disk.Read(path)
	if data == nil && err == nil {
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
	live, err := claims()
	return len(live) > 0 || err != nil
}

// CheckNoWorkflow returns an error if a session is running the project's compiled workflow, which no state records.
func CheckNoWorkflow(p project.Project) error {
	live, _ := claims() // One that cannot be read names no project.
	if slices.ContainsFunc(live, func(c *claim) bool { return c.Run == "" && c.Project.Root == p.Root }) {
		return errors.New("a Claude Code session is running this plan as a workflow; let it finish, or close that session")
	}
	return nil
}

func claims() (live []*claim, unreadable error) {
	entries, _ := os.ReadDir(claimsDir()) // No directory, no claims.
	for _, entry := range entries {
		if filepath.Ext(entry.Name()) != ".json" {
			continue
		}
		c, err := readClaim(filepath.Join(claimsDir(), entry.Name()))
		if unreadable = errors.Join(unreadable, err); c != nil {
			live = append(live, c)
		}
	}
	return live, unreadable
}

func (c *claim) save() error {
	c.Handed = proc.TimeAwake()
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

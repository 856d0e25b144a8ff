// Package insession is the in-session engine: one Claude Code session is the run's only worker,
// and its hooks are the run.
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
	"strings"
	"time"

	"leopold/internal/agent"
	"leopold/internal/claudecode/install"
	"leopold/internal/disk"
	"leopold/internal/journal"
	"leopold/internal/launch"
	"leopold/internal/lock/guard"
	"leopold/internal/proc"
	"leopold/internal/project"
)

// A claim puts one session under the lock. It is filed by the session's id, outside the project,
// so that every other session's hooks have only one missing file to look for.
type claim struct {
	launch.Terms
	// Host is Claude Code's process. The claim ends with it.
	Host proc.Identity `json:"host"`
	// Made is when the claim was made, and Since when its run began, which for a continued run is earlier.
	Made  time.Time `json:"made"`
	Since time.Time `json:"since"`
	// Run and Mark are those of the run that it owns. A session that runs the compiled workflow owns none.
	Run  string    `json:"run,omitempty"`
	Mark proc.Mark `json:"mark,omitempty"`

	// Playing is the attempt whose message the session was last given, and ReadOnly says that its item may not write.
	Playing  agent.SessionID `json:"playing,omitempty"`
	ReadOnly bool            `json:"read_only,omitempty"`
	// Granted and ItemSince are that item's, as in guard.Site.
	Granted   []string  `json:"granted,omitempty"`
	ItemSince time.Time `json:"item_since,omitzero"`
	// Earlier are the processes that the session had started before it came under the lock.
	Earlier []proc.Identity `json:"earlier,omitempty"`
	// Handed is the machine's time awake when the session was last given the turn.
	Handed time.Duration `json:"handed"`
	// Blocks counts the stops blocked since the session last used a tool.
	Blocks int `json:"blocks,omitempty"`

	path string
}

func claimPath(session string) string {
	return filepath.Join(install.SessionsDir(), filepath.Base(session)+".json")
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

func claims() (live []*claim, unreadable error) {
	entries, _ := os.ReadDir(install.SessionsDir()) // No directory, no claims.
	for _, entry := range entries {
		if filepath.Ext(entry.Name()) != ".json" {
			continue
		}
		c, err := readClaim(filepath.Join(install.SessionsDir(), entry.Name()))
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

// hasLostRun reports whether the run has ended, or gone to someone else. A state that is missing may yet be put back.
func (c *claim) hasLostRun() bool {
	state, _ := journal.ReadState(c.Project)
	return state != nil && (!state.Active || state.Mark != c.Mark)
}

// release is drop, and also clears away the tokens and the kill switch.
func (c *claim) release() error {
	_, err := guard.RemoveTokens(c.Project, nil)
	return errors.Join(err, disk.Remove(c.Project.Path(project.Stop)), c.drop())
}

func (c *claim) drop() error {
	var err error
	for _, path := range []string{c.exports(), c.toolSign(), c.statusSign(), c.bookmark(), c.deniedList(), c.path} {
		err = errors.Join(err, disk.Remove(path))
	}
	_ = os.Remove(install.SessionsDir()) // It stays if another session has a claim.
	return err
}

func (c *claim) exports() string {
	return install.ExportsPath(strings.TrimSuffix(c.path, ".json"), c.Host.PID)
}

// statusSign is a file that says that the person has asked for the status.
func (c *claim) statusSign() string { return c.path + ".status" }

// bookmark is a file that says how much of the session's transcript the hooks have read.
func (c *claim) bookmark() string { return c.path + ".read" }

// toolSign is a file that the guard hook leaves for the Stop hook, to say that a tool has been used.
func (c *claim) toolSign() string { return c.path + ".tool" }

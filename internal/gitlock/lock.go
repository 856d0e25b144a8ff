// Package gitlock is the lock's second layer.
package gitlock

import (
	"context"
	"os"
	"path/filepath"

	"leopold/internal/guard"
	"leopold/internal/project"
)

// A Lock is the second layer, installed for one run.
type Lock struct{ env []string }

// A Denial is something that the lock refused.
type Denial struct{ Command, Reason string }

// Install sets the lock up.
func Install(_ context.Context, p project.Project, _ guard.Tokens, self string) (*Lock, error) {
	return &Lock{append(p.WorkerEnv(), "PATH="+filepath.Dir(self)+":"+os.Getenv("PATH"))}, nil
}

// Env returns the entries to add to a command's environment.
func (l *Lock) Env() []string { return l.env }

// Denials returns what was refused since the last call.
func (l *Lock) Denials() []Denial { return nil }

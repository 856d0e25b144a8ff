package workspace

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"leopold/internal/furnish"
	"leopold/internal/installer"
)

// laneVariable tells a command in a lane its number, so that it can choose a port or a database of its own.
const laneVariable = "LEOPOLD_LANE"

// Env returns the variables that, after env, make a command in a lane use the lane's files and not the checkout's.
// For the checkout there are none.
func (w *Workspace) Env(env []string) []string {
	if w.lane == 0 {
		return nil
	}
	record, _ := w.furnishings() // Furnishing has failed already if this cannot be read.
	redirected := w.repo.redirectEnv(env, w.repo.checkout.top, w.top, record)
	return append(redirected, laneVariable+"="+strconv.Itoa(w.lane))
}

func (r *Repo) redirectEnv(env []string, from, to string, record furnishings) []string {
	// An agent's settings and login stay where they are.
	var kept []string
	for _, profile := range r.agents {
		kept = append(kept, strings.ToUpper(string(profile.Name))+"_")
	}

	redirect := furnish.NewRedirect(from, to)
	changed := redirect.Env(env, kept...)
	if record.HasPython {
		changed = append(changed, redirect.PythonEnv(slices.Concat(env, changed), pythonHookDir())...)
	}
	return append(changed, record.ToolEnv...)
}

func pythonHookDir() string { return filepath.Join(stateDir(), "python") }

// noteTools finds what the project's tools need in order to stay within the workspace.
func (s *stocking) noteTools() error {
	files := slices.Collect(maps.Keys(s.files))
	s.record.ToolEnv = installer.CopyingEnv(files)
	s.record.HasPython = slices.ContainsFunc(files, func(file string) bool { return strings.HasSuffix(file, ".py") })
	if !s.record.HasPython {
		return nil
	}

	if err := furnish.WritePythonHook(pythonHookDir()); err != nil {
		return fmt.Errorf("redirect Python's editable installs: %w", err)
	}
	return nil
}

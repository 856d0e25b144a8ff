package extension

import (
	"cmp"
	"os"
	"path/filepath"

	"leopold/internal/agent/claude"
	"leopold/internal/claudecode/install/settings"
)

// A host is where this user's tools keep their files.
type host struct {
	home      string
	claudeDir string
}

func thisHost() host { return host{home: os.Getenv("HOME"), claudeDir: absolute(claude.ConfigDir())} }

// path returns what the variable names or else, as the tools themselves do, a place in the home directory.
func (h host) path(variable string, fallback ...string) string {
	return absolute(cmp.Or(os.Getenv(variable), filepath.Join(h.home, filepath.Join(fallback...))))
}

func (h host) settingsFile() string { return filepath.Join(h.claudeDir, "settings.json") }

func absolute(path string) string {
	if abs, err := filepath.Abs(path); err == nil {
		return abs
	}
	return path
}

// hooks returns the hooks in Claude Code's settings. Like Claude Code, it finds none in settings that it cannot read.
func (h host) hooks() []settings.Hook {
	file, err := settings.Load(h.claudeDir)
	if err != nil {
		return nil
	}
	return file.Hooks()
}

// setHooks makes the given hooks the only ones that are owned.
func (h host) setHooks(owned func(settings.Hook) bool, hooks ...settings.Hook) error {
	file, err := settings.Load(h.claudeDir)
	if err != nil {
		return err
	}
	file.Set(owned, hooks...)
	return file.Save()
}

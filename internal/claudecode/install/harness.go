// Package install installs Leopold's skills and hooks in Claude Code's config directory, and takes them out again.
package install

import (
	"errors"
	"os"
	"path/filepath"
	"strings"

	"leopold/internal/agent/claude"
	"leopold/internal/claudecode/install/settings"
	"leopold/internal/text"
)

// A Tally counts skills and hooks.
type Tally struct{ Skills, Hooks int }

// String names only what there is, so it is "" for nothing.
func (t Tally) String() string {
	var counts []string
	if t.Skills > 0 {
		counts = append(counts, text.Count(t.Skills, "skill"))
	}
	if t.Hooks > 0 {
		counts = append(counts, text.Count(t.Hooks, "hook"))
	}
	return strings.Join(counts, " and ")
}

// A Harness is a config directory as Inspect found it. After Install or Uninstall, inspect it again.
type Harness struct {
	// Dir is Claude Code's config directory.
	Dir    string
	Skills []Skill
	// Original is what the original Leopold has installed here.
	Original Original

	settings *settings.File
	receipt  receipt
}

// ConfigDir returns the config directory that the person's Claude Code uses.
func ConfigDir() string { return claude.ConfigDir() }

// CheckConfigDir returns an error if nothing in the environment says where the config directory is.
func CheckConfigDir() error {
	if os.Getenv("HOME") == "" && os.Getenv("CLAUDE_CONFIG_DIR") == "" {
		return errors.New("cannot find Claude Code's config directory; set HOME or CLAUDE_CONFIG_DIR")
	}
	return nil
}

// Inspect reads what is installed in dir. It writes nothing, and its error is about a file that needs mending.
func Inspect(dir string) (*Harness, error) {
	h := &Harness{Dir: dir}
	var err error
	if h.settings, err = settings.Load(dir); err != nil {
		return nil, err
	}
	if h.receipt, err = readReceipt(h.receiptPath()); err != nil {
		return nil, err
	}
	if h.Skills, err = h.inspectSkills(); err != nil {
		return nil, err
	}
	h.Original = h.findOriginal()
	return h, nil
}

// SettingsPath returns the path of Claude Code's settings.
func (h *Harness) SettingsPath() string { return h.settings.Path }

// AsideDir returns the directory that keeps whatever Install replaced, for Uninstall to put back.
func (h *Harness) AsideDir() string { return filepath.Join(h.Dir, "leopold-replaced") }

func (h *Harness) skillsDir() string   { return filepath.Join(h.Dir, "skills") }
func (h *Harness) receiptPath() string { return filepath.Join(h.Dir, "leopold-install.json") }

// Version returns the version of Leopold that was last installed here, or "" if none is.
func (h *Harness) Version() string { return h.receipt.Version }

// HooksDisabled reports whether the settings turn every hook off, Leopold's too.
func (h *Harness) HooksDisabled() bool { return h.settings.HooksDisabled() }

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

// Counts are numbers of skills and hooks.
type Counts struct{ Skills, Hooks int }

// String names only what there is, so it is "" for nothing.
func (c Counts) String() string {
	var counts []string
	if c.Skills > 0 {
		counts = append(counts, text.Count(c.Skills, "skill"))
	}
	if c.Hooks > 0 {
		counts = append(counts, text.Count(c.Hooks, "hook"))
	}
	return strings.Join(counts, " and ")
}

// An Installation is what Inspect found in a config directory. After Install or Uninstall, inspect it again.
type Installation struct {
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

// Inspect reads what is installed in dir. It writes nothing, and its error names a file that must be corrected.
func Inspect(dir string) (*Installation, error) {
	in := &Installation{Dir: dir}
	var err error
	if in.settings, err = settings.Load(dir); err != nil {
		return nil, err
	}
	if in.receipt, err = readReceipt(in.receiptPath()); err != nil {
		return nil, err
	}

	if in.Skills, err = in.inspectSkills(); err != nil {
		return nil, err
	}
	in.Original = in.findOriginal()
	return in, nil
}

// SettingsPath returns the path of Claude Code's settings.
func (in *Installation) SettingsPath() string { return in.settings.Path }

// AsideDir returns the directory that keeps whatever Install replaced, for Uninstall to put back.
func (in *Installation) AsideDir() string { return filepath.Join(in.Dir, "leopold-replaced") }

func (in *Installation) skillsDir() string   { return filepath.Join(in.Dir, "skills") }
func (in *Installation) receiptPath() string { return filepath.Join(in.Dir, "leopold-install.json") }

// Version returns the version of Leopold that was last installed here, or "" if none is.
func (in *Installation) Version() string { return in.receipt.Version }

// HooksDisabled reports whether the settings turn every hook off, Leopold's too.
func (in *Installation) HooksDisabled() bool { return in.settings.HooksDisabled() }

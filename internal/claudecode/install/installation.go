// Package install installs Leopold's skills and hooks in Claude Code's config directory, and takes them out again.
// Codex gets the skills that need no hook.
package install

import (
	"errors"
	"os"
	"path/filepath"
	"strings"

	"leopold/internal/agent"
	"leopold/internal/agent/adapters"
	"leopold/internal/agent/claude"
	"leopold/internal/agent/codex"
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
	// Dir is the agent's config directory.
	Dir    string
	Skills []Skill
	// Original is what the original Leopold has installed here.
	Original Original

	// settings is nil for Codex, whose settings are never written.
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
	if err := in.readSkills(); err != nil {
		return nil, err
	}

	in.Original = in.findOriginal()
	return in, nil
}

// InspectAll inspects the directory of each agent that is installed, or that Leopold is installed in.
// With no such agent it is Claude Code's, which may be about to be installed.
func InspectAll() ([]*Installation, error) {
	inClaude, err := Inspect(ConfigDir())
	if err != nil {
		return nil, err
	}
	inCodex := &Installation{Dir: codex.HomeDir()}
	if err := inCodex.readSkills(); err != nil {
		return nil, err
	}

	switch {
	case !inCodex.isWanted(codex.Adapter{}):
		return []*Installation{inClaude}, nil
	case !inClaude.isWanted(claude.Adapter{}):
		return []*Installation{inCodex}, nil
	default:
		return []*Installation{inClaude, inCodex}, nil
	}
}

func (in *Installation) isWanted(adapter agent.Adapter) bool {
	return in.Version() != "" || adapters.Installed(adapter.Profile())
}

func (in *Installation) readSkills() (err error) {
	if in.receipt, err = readReceipt(in.receiptPath()); err != nil {
		return err
	}
	in.Skills, err = in.inspectSkills()
	return err
}

// HasHooks reports whether this is Claude Code's installation, and not Codex's.
func (in *Installation) HasHooks() bool { return in.settings != nil }

// Invocation returns what a person types to the agent for a skill.
func (in *Installation) Invocation(skill string) string {
	if in.HasHooks() {
		return "/" + skill
	}
	return "$" + skill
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

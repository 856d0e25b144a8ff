package install

import (
	"bytes"
	"embed"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"leopold/internal/disk"
)

//go:embed skills/*.md
var shipped embed.FS

const (
	skillPrefix = "leopold-"
	skillFile   = "SKILL.md"
)

// A SkillState says how an installed skill stands against the one in this binary.
type SkillState int

// The states of a skill.
const (
	Missing SkillState = iota
	Current
	// Outdated is a skill as another version installed it.
	Outdated
	// Edited is a skill that Leopold did not write, or not in this form.
	Edited
)

// A Skill is one that this binary ships or that another version installed.
type Skill struct {
	// Name is the skill's command without the slash, such as leopold-brief.
	Name  string
	Path  string
	State SkillState

	content []byte // nil for a skill that this version no longer ships
}

func (h *Harness) inspectSkills() ([]Skill, error) {
	contents := map[string][]byte{}
	for name := range h.receipt.Skills {
		if strings.HasPrefix(name, skillPrefix) && name == filepath.Base(name) {
			contents[name] = nil
		}
	}
	entries, err := shipped.ReadDir("skills")
	if err != nil {
		return nil, err
	}
	for _, entry := range entries {
		name := skillPrefix + strings.TrimSuffix(entry.Name(), ".md")
		if contents[name], err = shipped.ReadFile("skills/" + entry.Name()); err != nil {
			return nil, err
		}
	}
	var skills []Skill
	for _, name := range slices.Sorted(maps.Keys(contents)) {
		skill := Skill{Name: name, Path: filepath.Join(h.skillsDir(), name, skillFile), content: contents[name]}
		if skill.State, err = skill.state(h.receipt.Skills[name]); err != nil {
			return nil, err
		}
		if skill.content != nil || skill.State != Missing {
			skills = append(skills, skill)
		}
	}
	return skills, nil
}

func (s Skill) state(installedDigest string) (SkillState, error) {
	found, err := os.ReadFile(s.Path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		if disk.IsLink(filepath.Dir(s.Path)) || disk.IsLink(s.Path) {
			return Edited, nil // A link is the person's, wherever it leads.
		}
		return Missing, nil
	case err != nil:
		return Missing, err
	case s.content != nil && bytes.Equal(found, s.content):
		return Current, nil
	case digest(found) == installedDigest:
		return Outdated, nil
	default:
		return Edited, nil
	}
}

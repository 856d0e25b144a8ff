package install

import (
	"bytes"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"text/template"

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

func (in *Installation) inspectSkills() ([]Skill, error) {
	contents, err := shippedSkills(in.HasHooks())
	if err != nil {
		return nil, fmt.Errorf("read the skills in this binary: %w", err)
	}
	// A skill that only another version shipped has no content.
	for name := range in.receipt.Skills {
		if contents[name] == nil && strings.HasPrefix(name, skillPrefix) && name == filepath.Base(name) {
			contents[name] = nil
		}
	}

	var skills []Skill
	for _, name := range slices.Sorted(maps.Keys(contents)) {
		skill := Skill{Name: name, Path: filepath.Join(in.skillsDir(), name, skillFile), content: contents[name]}
		if skill.State, err = skill.state(in.receipt.Skills[name]); err != nil {
			return nil, fmt.Errorf("read the skill %s: %w", name, err)
		}
		if skill.content != nil || skill.State != Missing {
			skills = append(skills, skill)
		}
	}
	return skills, nil
}

// codexNote is what each skill that changes something says to Codex.
const codexNote = `{{define "in-codex"}}Leopold writes in git's directory and uses the network, ` +
	`so where your sandbox stops it, ask to run it outside.{{end}}`

// shippedSkills returns the content of each skill in this binary, by name, for Claude Code or else for Codex.
func shippedSkills(forClaude bool) (map[string][]byte, error) {
	templates, err := template.Must(template.New("").Parse(codexNote)).ParseFS(shipped, "skills/*.md")
	if err != nil {
		return nil, err
	}

	contents := map[string][]byte{}
	for _, skill := range templates.Templates() {
		name, isSkill := strings.CutSuffix(skill.Name(), ".md")
		if needsHooks := name == "run" || name == "workflow"; !isSkill || needsHooks && !forClaude {
			continue
		}

		var content bytes.Buffer
		if err := skill.Execute(&content, struct{ Claude bool }{forClaude}); err != nil {
			return nil, err
		}
		contents[skillPrefix+name] = content.Bytes()
	}
	return contents, nil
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

package install

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"leopold/internal/claudecode/install/settings"
)

// Original is what the original Leopold has installed. Its hooks act on any live run, whoever owns it,
// and its skills have the same names as these.
type Original struct {
	Hooks []settings.Hook
	// Skills holds names.
	Skills []string
	// Plugins holds its plugin form, which only Claude Code itself can remove.
	Plugins []string
}

// Replaceable reports whether there is anything that Install can set aside.
func (o Original) Replaceable() bool { return len(o.Hooks)+len(o.Skills) > 0 }

func (h *Harness) findOriginal() Original {
	o := Original{
		Hooks: slices.DeleteFunc(h.settings.Hooks(), func(hook settings.Hook) bool { return !h.isOriginal(hook) }),
		Plugins: slices.DeleteFunc(h.settings.Plugins(), func(name string) bool {
			return !strings.HasPrefix(name, "leopold@")
		}),
	}
	entries, _ := os.ReadDir(h.skillsDir()) // No directory, no skills.
	for _, entry := range entries {
		name := entry.Name()
		marked := strings.HasPrefix(name, skillPrefix) && isOriginalSkill(filepath.Join(h.skillsDir(), name, skillFile))
		if marked || len(o.Hooks) > 0 && h.takenByAnother(name) {
			o.Skills = append(o.Skills, name)
		}
	}
	return o
}

// takenByAnother reports whether a skill that Leopold never installed has the name of one of its own.
func (h *Harness) takenByAnother(name string) bool {
	_, installed := h.receipt.Skills[name]
	return !installed && slices.ContainsFunc(h.Skills, func(s Skill) bool { return s.Name == name && s.State == Edited })
}

func (h *Harness) isOriginal(hook settings.Hook) bool {
	return strings.Contains(hook.Command, "leopold/hooks/") && !h.owns(hook)
}

// isOriginalSkill goes by two keys of its front matter that Claude Code has no use for.
func isOriginalSkill(path string) bool {
	content, err := os.ReadFile(path)
	frontMatter, _, _ := strings.Cut(string(content), "\n---")
	return err == nil && strings.Contains(frontMatter, "\ntriggers:") && strings.Contains(frontMatter, "\nversion:")
}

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

func (in *Installation) findOriginal() Original {
	o := Original{
		Hooks: slices.DeleteFunc(in.settings.Hooks(), func(hook settings.Hook) bool { return !in.isOriginal(hook) }),
		Plugins: slices.DeleteFunc(in.settings.Plugins(), func(name string) bool {
			return !strings.HasPrefix(name, "leopold@")
		}),
	}

	entries, _ := os.ReadDir(in.skillsDir()) // No directory, no skills.
	for _, entry := range entries {
		name := entry.Name()
		path := filepath.Join(in.skillsDir(), name, skillFile)
		marked := strings.HasPrefix(name, skillPrefix) && isOriginalSkill(path)
		// Where the original's hooks are, an unknown skill with one of Leopold's names counts as the original's.
		if marked || len(o.Hooks) > 0 && in.takenByAnother(name) {
			o.Skills = append(o.Skills, name)
		}
	}
	return o
}

// takenByAnother reports whether a skill that Leopold never installed has the name of one of its own.
func (in *Installation) takenByAnother(name string) bool {
	_, installed := in.receipt.Skills[name]
	return !installed && slices.ContainsFunc(in.Skills, func(s Skill) bool {
		return s.Name == name && s.State == Edited
	})
}

func (in *Installation) isOriginal(hook settings.Hook) bool {
	return strings.Contains(hook.Command, "leopold/hooks/") && !in.owns(hook)
}

// isOriginalSkill knows the original's skills by two keys in their front matter that Claude Code does not use.
func isOriginalSkill(path string) bool {
	content, err := os.ReadFile(path)
	frontMatter, _, _ := strings.Cut(string(content), "\n---")
	return err == nil && strings.Contains(frontMatter, "\ntriggers:") && strings.Contains(frontMatter, "\nversion:")
}

package install

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"leopold/internal/disk"
)

// Uninstalled says what Uninstall did.
type Uninstalled struct {
	// Removed counts what was Leopold's, and PutBack what Install had set aside.
	Removed, PutBack Counts
	// Kept are the edited skills that were left as they are.
	Kept []Skill
}

// Uninstall takes out what Install wrote and puts back what it replaced. An edited skill stays.
func (in *Installation) Uninstall() (Uninstalled, error) {
	var done Uninstalled
	if err := in.uninstallHooks(&done); err != nil {
		return done, err
	}

	for _, skill := range in.Skills {
		switch skill.State {
		case Missing:
		case Edited:
			if _, wasOurs := in.receipt.Skills[skill.Name]; wasOurs {
				done.Kept = append(done.Kept, skill)
			}
		case Current, Outdated:
			if err := skill.remove(); err != nil {
				return done, fmt.Errorf("remove the skill %s: %w", skill.Name, err)
			}
			done.Removed.Skills++
		}
	}

	if err := in.putSkillsBack(&done); err != nil {
		return done, err
	}
	return done, in.removeLeftovers()
}

func (in *Installation) uninstallHooks(done *Uninstalled) error {
	if !in.HasHooks() {
		return nil
	}
	done.Removed.Hooks = len(in.settings.Remove(in.owns))

	before, err := os.ReadFile(in.asideSettings())
	if errors.Is(err, fs.ErrNotExist) {
		return in.settings.Save()
	}
	if err != nil {
		return fmt.Errorf("read the settings that were set aside: %w", err)
	}

	hooks, err := in.settings.PutBack(before, in.isOriginal)
	if err != nil {
		return fmt.Errorf("%s is no longer a copy of the settings; delete it and try again", in.asideSettings())
	}
	if err := in.settings.Save(); err != nil {
		return err
	}
	done.PutBack.Hooks = len(hooks)
	return disk.Remove(in.asideSettings())
}

// putSkillsBack moves back the first skill that was set aside under each name, if its place is free.
// Later ones have a dot and a number after the name.
func (in *Installation) putSkillsBack(done *Uninstalled) error {
	entries, _ := os.ReadDir(in.asideSkills()) // No directory, no skills.
	for _, entry := range entries {
		target := filepath.Join(in.skillsDir(), entry.Name())
		if strings.Contains(entry.Name(), ".") || disk.Exists(target) {
			continue
		}
		if err := move(filepath.Join(in.asideSkills(), entry.Name()), target); err != nil {
			return fmt.Errorf("put the skill %s back: %w", entry.Name(), err)
		}
		done.PutBack.Skills++
	}
	return nil
}

func (in *Installation) removeLeftovers() error {
	err := errors.Join(disk.Remove(in.receiptPath()), removeIfEmpty(in.asideSkills()), removeIfEmpty(in.AsideDir()))
	if in.receipt.MadeSkillsDir {
		err = errors.Join(err, removeIfEmpty(in.skillsDir()))
	}
	if in.receipt.MadeConfigDir {
		err = errors.Join(err, removeIfEmpty(in.Dir))
	}
	return err
}

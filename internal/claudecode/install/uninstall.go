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
	Removed, PutBack Tally
	// Kept are the edited skills that were left as they are.
	Kept []Skill
}

// Uninstall takes out what Install wrote and puts back what it replaced. An edited skill stays.
func (h *Harness) Uninstall() (Uninstalled, error) {
	var done Uninstalled
	if err := h.uninstallHooks(&done); err != nil {
		return done, err
	}
	for _, skill := range h.Skills {
		switch skill.State {
		case Missing:
		case Edited:
			if _, wasOurs := h.receipt.Skills[skill.Name]; wasOurs {
				done.Kept = append(done.Kept, skill)
			}
		case Current, Outdated:
			if err := skill.remove(); err != nil {
				return done, err
			}
			done.Removed.Skills++
		}
	}
	if err := h.putSkillsBack(&done); err != nil {
		return done, err
	}
	return done, h.tidy()
}

func (h *Harness) uninstallHooks(done *Uninstalled) error {
	done.Removed.Hooks = len(h.settings.Remove(h.owns))
	before, err := os.ReadFile(h.asideSettings())
	if errors.Is(err, fs.ErrNotExist) {
		return h.settings.Save()
	}
	if err != nil {
		return err
	}
	hooks, err := h.settings.PutBack(before, h.isOriginal)
	if err != nil {
		return fmt.Errorf("%s is no longer a copy of the settings; delete it and try again", h.asideSettings())
	}
	if err := h.settings.Save(); err != nil {
		return err
	}
	done.PutBack.Hooks = len(hooks)
	return disk.Remove(h.asideSettings())
}

// putSkillsBack returns the first skill that was set aside under each name, if its place is free.
func (h *Harness) putSkillsBack(done *Uninstalled) error {
	entries, _ := os.ReadDir(h.asideSkills()) // No directory, no skills.
	for _, entry := range entries {
		home := filepath.Join(h.skillsDir(), entry.Name())
		if strings.Contains(entry.Name(), ".") || disk.Exists(home) {
			continue
		}
		if err := move(filepath.Join(h.asideSkills(), entry.Name()), home); err != nil {
			return fmt.Errorf("put the skill %s back: %w", entry.Name(), err)
		}
		done.PutBack.Skills++
	}
	return nil
}

func (h *Harness) tidy() error {
	err := errors.Join(disk.Remove(h.receiptPath()), removeIfEmpty(h.asideSkills()), removeIfEmpty(h.AsideDir()))
	if h.receipt.MadeSkillsDir {
		err = errors.Join(err, removeIfEmpty(h.skillsDir()))
	}
	if h.receipt.MadeConfigDir {
		err = errors.Join(err, removeIfEmpty(h.Dir))
	}
	return err
}

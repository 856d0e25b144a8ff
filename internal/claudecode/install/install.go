package install

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"syscall"

	"leopold/internal/disk"
)

// A Request says what to install.
type Request struct {
	// Binary is the path for the hooks to run, and Version is its version.
	Binary, Version string
	// Force replaces edited skills too.
	Force bool
}

// Installed says what Install did. Skills are given by name.
type Installed struct {
	HooksChanged bool
	Written      []string
	// SetAside are the skills that were moved to AsideDir.
	SetAside []string
	// Kept are the edited skills that were left as they are.
	Kept []Skill
}

// Install brings the skills and the hooks up to this binary's, and sets the original Leopold's aside.
// Nothing is destroyed, and running it again changes nothing.
func (in *Installation) Install(r Request) (Installed, error) {
	next := receipt{
		Version:       r.Version,
		Binary:        r.Binary,
		Skills:        map[string]string{},
		MadeConfigDir: in.receipt.MadeConfigDir || !disk.Exists(in.Dir),
		MadeSkillsDir: in.receipt.MadeSkillsDir || !disk.Exists(in.skillsDir()),
	}

	// The settings are written first. They are the likeliest to be read-only, and then nothing is left half done.
	var done Installed
	if in.HasHooks() {
		if err := in.installHooks(r.Binary); err != nil {
			return done, err
		}
		done.HooksChanged = in.settings.Changed()
	}

	for _, name := range in.Original.Skills {
		if err := in.setAside(name, &done); err != nil {
			return done, err
		}
	}
	for _, skill := range in.Skills {
		if err := in.installSkill(skill, r.Force, &done); err != nil {
			return done, fmt.Errorf("install the skill %s: %w", skill.Name, err)
		}
		if skill.content != nil {
			next.Skills[skill.Name] = digest(skill.content)
		}
	}
	return done, next.write(in.receiptPath())
}

func (in *Installation) installHooks(binary string) error {
	hooks, err := hooksFor(binary)
	if err != nil {
		return err
	}

	// The original's hooks go, and a copy of the settings lets Uninstall put them back.
	if len(in.settings.Remove(in.isOriginal)) > 0 {
		if err := in.settings.Writable(); err != nil {
			return err
		}
		if err := disk.Replace(in.asideSettings(), in.settings.Loaded(), 0o600); err != nil {
			return err
		}
	}

	in.settings.Set(in.owns, hooks...)
	return in.settings.Save()
}

func (in *Installation) installSkill(skill Skill, force bool, done *Installed) error {
	if slices.Contains(done.SetAside, skill.Name) {
		skill.State = Missing
	}

	switch {
	case skill.State == Current:
		return nil
	case skill.State == Edited && !force:
		done.Kept = append(done.Kept, skill)
		return nil
	case skill.State == Edited:
		if err := in.setAside(skill.Name, done); err != nil {
			return err
		}
	}

	if skill.content == nil {
		return skill.remove()
	}
	done.Written = append(done.Written, skill.Name)
	return disk.Replace(skill.Path, skill.content, 0o644)
}

func (in *Installation) asideSettings() string { return filepath.Join(in.AsideDir(), "settings.json") }
func (in *Installation) asideSkills() string   { return filepath.Join(in.AsideDir(), "skills") }

// setAside moves a skill's directory to where the agent does not look, never onto one that was set aside before.
func (in *Installation) setAside(name string, done *Installed) error {
	target := filepath.Join(in.asideSkills(), name)
	for n := 2; disk.Exists(target); n++ {
		target = filepath.Join(in.asideSkills(), fmt.Sprintf("%s.%d", name, n))
	}

	if err := move(filepath.Join(in.skillsDir(), name), target); err != nil {
		return fmt.Errorf("set the skill %s aside: %w", name, err)
	}
	done.SetAside = append(done.SetAside, name)
	return nil
}

func move(from, to string) error {
	if err := os.MkdirAll(filepath.Dir(to), 0o755); err != nil {
		return err
	}
	return os.Rename(from, to)
}

// remove deletes the skill, and its directory unless the person keeps something else there.
func (s Skill) remove() error {
	return errors.Join(disk.Remove(s.Path), removeIfEmpty(filepath.Dir(s.Path)))
}

// removeIfEmpty leaves a link alone, as os.Remove would not.
func removeIfEmpty(dir string) error {
	switch err := syscall.Rmdir(dir); {
	case err == nil, errors.Is(err, syscall.ENOENT), errors.Is(err, syscall.ENOTEMPTY), errors.Is(err, syscall.ENOTDIR):
		return nil
	default:
		return fmt.Errorf("remove %s: %w", dir, err)
	}
}

package guard

import (
	"cmp"
	"path/filepath"
	"strings"

	"leopold/internal/lock/shell"
)

// settingName returns the section and the last part of a key of git's configuration, or of a KEY=VALUE.
func settingName(setting string) string {
	key, _, _ := strings.Cut(strings.ToLower(setting), "=")
	section, _, _ := strings.Cut(key, ".")
	if shell.Among(section, "alias user include includeif") {
		return section
	}
	return section + filepath.Ext(key)
}

// isLockSetting reports whether a setting could take a commit or a push round the second layer.
func isLockSetting(setting string) bool {
	const names = "core.hookspath include includeif url.pushinsteadof " +
		"remote.pushurl remote.receivepack remote.vcs remote.mirror remote.push"
	return shell.Among(settingName(setting), names)
}

func configRule(a gitArgs) *Rule {
	key := a.Operand(0)
	value := a.Operand(1)
	switch {
	case a.Has("-l --list --get --get-all --get-regexp --get-urlmatch") || shell.Among(key, "get list"):
		return nil
	case a.Has("-e --edit --remove-section --rename-section") || shell.Among(key, "edit remove-section rename-section"):
		return gitInternals
	case shell.Among(key, "set unset"):
		key = a.Operand(1)
		value = a.Operand(2)
	case len(a.Operands) < 2 && !a.Has("--unset --unset-all"):
		return nil
	}

	if file := a.Value("-f --file"); file != "" {
		return a.j.writeRule(shell.Join(a.dir, file))
	}

	switch name := settingName(key); name {
	case "user": // The person's own identity is in no checkpoint.
		return ruleIf(a.Has("--global --system"), gitInternals)
	case "core.hookspath": // Setting up hooks that the project ships is ordinary work; switching hooks off is not.
		inProject := value != "" && a.j.zone(a.j.resolve(toolPath(a.dir, value))) == ownZone
		return ruleIf(a.Has("--global --system") || !inProject, gitInternals)
	default: // An alias could hide `reset --hard` later in the same command.
		return ruleIf(isLockSetting(key) || shell.Among(name, "alias core.worktree core.bare"), gitInternals)
	}
}

// hasScratchHome reports whether the command has moved git's global configuration to a temporary directory.
func (j *judgement) hasScratchHome(c shell.Call) bool {
	file := j.resolve(c.Path(cmp.Or(c.Getenv("GIT_CONFIG_GLOBAL"), c.Getenv("HOME")+"/.gitconfig")))
	return j.zone(file) == tempZone && file != j.resolve(home()+"/.gitconfig")
}

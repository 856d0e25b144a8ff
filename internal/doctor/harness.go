package doctor

import (
	"context"
	"fmt"
	"strings"

	"leopold/internal/agent/claude"
	"leopold/internal/claudecode/install"
	"leopold/internal/disk"
	"leopold/internal/proc"
)

const update = "run `leopold update`"

func (e *examination) harness(context.Context) []Finding {
	h, err := install.Inspect(claude.ConfigDir())
	if err != nil {
		return one(Broken, "settings", err.Error(), "")
	}
	findings := original(h)
	binary, complete := h.HookBinary()
	if h.Version() == "" && binary == "" {
		return append(findings, Finding{Unused, "install", "no skills or hooks in " + h.Dir + "; `leopold install` adds them, and `leopold run` needs neither", ""})
	}
	findings = append(findings, e.skills(h)...)
	findings = append(findings, e.hooks(h, binary, complete))
	if remedy := install.PathRemedy(e.Binary); remedy != "" {
		findings = append(findings, Finding{Warning, "PATH", "the skills call `leopold`, which is not this binary", remedy})
	}
	return findings
}

func original(h *install.Harness) []Finding {
	const subject = "original"
	var findings []Finding
	if o := h.Original; o.Replaceable() {
		level := Warning
		if len(o.Hooks) > 0 {
			level = Broken
		}
		detail := fmt.Sprintf("the original Leopold has %s here, which would fight this one's runs", install.Tally{Skills: len(o.Skills), Hooks: len(o.Hooks)})
		findings = append(findings, Finding{level, subject, detail, "run `leopold install`, which offers to set them aside"})
	}
	for _, plugin := range h.Original.Plugins {
		findings = append(findings, Finding{Broken, subject, "the original Leopold's plugin is enabled, and its hooks act on this one's runs", "run `claude plugin uninstall " + plugin + "`"})
	}
	return findings
}

func (e *examination) skills(h *install.Harness) []Finding {
	const subject = "skills"
	names := map[install.SkillState][]string{}
	for _, skill := range h.Skills {
		names[skill.State] = append(names[skill.State], "/"+skill.Name)
	}
	var findings []Finding
	report := func(state install.SkillState, level Level, what, fix string) {
		if len(names[state]) > 0 {
			findings = append(findings, Finding{level, subject, what + ": " + strings.Join(names[state], " "), fix})
		}
	}
	report(install.Missing, Broken, "missing", update)
	report(install.Outdated, Broken, fmt.Sprintf("from Leopold %s, whereas this is %s", h.Version(), e.Version), update)
	report(install.Edited, Warning, "edited, so updates pass them by", "for Leopold's own, run `leopold update --force`")
	switch {
	case len(findings) > 0:
		return findings
	case h.Version() != e.Version:
		return one(Warning, subject, fmt.Sprintf("unchanged, but installed by Leopold %s, whereas this is %s", h.Version(), e.Version), update)
	default:
		return one(OK, subject, fmt.Sprintf("all %d match this binary, in %s", len(h.Skills), h.Dir), "")
	}
}

func (e *examination) hooks(h *install.Harness, binary string, complete bool) Finding {
	const subject = "hooks"
	if !complete {
		return Finding{Broken, subject, "the Stop or the PreToolUse hook is missing or altered in " + h.SettingsPath(), update}
	}
	path, err := proc.LookPath(binary)
	switch {
	case err != nil:
		return Finding{Broken, subject, "they run " + binary + ", which is gone or cannot be run", update}
	case !disk.SameFile(path, e.Binary):
		return Finding{Warning, subject, "they run " + binary + ", which is not this binary", update}
	case h.HooksDisabled():
		return Finding{Warning, subject, "all hooks are turned off, so /leopold-run cannot work", `remove "disableAllHooks" from ` + h.SettingsPath()}
	default:
		return Finding{OK, subject, "Stop and PreToolUse run " + binary, ""}
	}
}

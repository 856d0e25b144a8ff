package doctor

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"leopold/internal/claudecode/extension"
	"leopold/internal/claudecode/install"
	"leopold/internal/disk"
	"leopold/internal/proc"
)

// This file examines what Leopold installs into the agents: the skills, the hooks and the extensions.

const runUpdate = "run `leopold update`"

func (e *examination) install(context.Context) []Finding {
	all, err := install.InspectAll()
	if err != nil {
		return one(Broken, "settings", err.Error(), "")
	}

	var findings []Finding
	for _, h := range all {
		findings = append(findings, e.installation(h)...)
	}

	hasSkills := slices.ContainsFunc(all, func(h *install.Installation) bool { return h.Version() != "" })
	if fix := install.PathRemedy(e.Binary); hasSkills && fix != "" {
		const detail = "the skills call `leopold`, which is not this binary"
		findings = append(findings, Finding{Warning, "PATH", detail, fix})
	}
	return findings
}

func (e *examination) installation(h *install.Installation) []Finding {
	if !h.HasHooks() && h.Version() == "" {
		return one(Unused, "install", "no skills in "+h.Dir+"; `leopold install` adds them, and no run needs them", "")
	}
	if !h.HasHooks() {
		return e.skills(h)
	}

	findings := originalLeopold(h)
	binary, complete := h.HookBinary()
	if h.Version() == "" && binary == "" {
		detail := "no skills or hooks in " + h.Dir + "; `leopold install` adds them, and `leopold run` needs neither"
		return append(findings, Finding{Unused, "install", detail, ""})
	}

	findings = append(findings, e.skills(h)...)
	return append(findings, e.hooks(h, binary, complete))
}

// originalLeopold finds what is left of the project that this one is named after.
func originalLeopold(h *install.Installation) []Finding {
	const subject = "original"
	var findings []Finding

	if o := h.Original; o.Replaceable() {
		level := Warning
		if len(o.Hooks) > 0 {
			level = Broken
		}
		tally := install.Counts{Skills: len(o.Skills), Hooks: len(o.Hooks)}
		detail := fmt.Sprintf("the original Leopold has %s here, which would fight this one's runs", tally)
		findings = one(level, subject, detail, "run `leopold install`, which offers to set them aside")
	}

	for _, plugin := range h.Original.Plugins {
		const detail = "the original Leopold's plugin is enabled, and its hooks act on this one's runs"
		findings = append(findings, Finding{Broken, subject, detail, "run `claude plugin uninstall " + plugin + "`"})
	}
	return findings
}

func (e *examination) skills(h *install.Installation) []Finding {
	const subject = "skills"
	names := map[install.SkillState][]string{}
	for _, skill := range h.Skills {
		names[skill.State] = append(names[skill.State], h.Invocation(skill.Name))
	}
	versions := fmt.Sprintf("Leopold %s, whereas this is %s", h.Version(), e.Version)

	var findings []Finding
	report := func(state install.SkillState, level Level, what, fix string) {
		if len(names[state]) > 0 {
			findings = append(findings, Finding{level, subject, what + ": " + strings.Join(names[state], " "), fix})
		}
	}
	report(install.Missing, Broken, "missing", runUpdate)
	report(install.Outdated, Broken, "from "+versions, runUpdate)
	report(install.Edited, Warning, "edited, so updates pass them by",
		"for Leopold's own, run `leopold update --force`")

	switch {
	case len(findings) > 0:
		return findings
	case h.Version() != e.Version:
		return one(Warning, subject, "unchanged, but installed by "+versions, runUpdate)
	default:
		return one(OK, subject, fmt.Sprintf("all %d match this binary, in %s", len(h.Skills), h.Dir), "")
	}
}

func (e *examination) hooks(h *install.Installation, binary string, complete bool) Finding {
	const subject = "hooks"
	if !complete {
		detail := "a hook is missing or altered in " + h.SettingsPath()
		return Finding{Broken, subject, detail, runUpdate}
	}

	path, err := proc.LookPath(binary)
	switch {
	case err != nil:
		return Finding{Broken, subject, "they run " + binary + ", which is gone or cannot be run", runUpdate}
	case !disk.SameFile(path, e.Binary):
		return Finding{Warning, subject, "they run " + binary + ", which is not this binary", runUpdate}
	case h.HooksDisabled():
		fix := `remove "disableAllHooks" from ` + h.SettingsPath()
		return Finding{Warning, subject, "all hooks are turned off, so /leopold-run cannot work", fix}
	default:
		return Finding{OK, subject, "they run " + binary, ""}
	}
}

func extensions(ctx context.Context) []Finding {
	var findings []Finding
	for _, ext := range extension.All() {
		status := ext.Status()
		if status.State == extension.Absent {
			findings = append(findings, Finding{Unused, ext.Name(), status.String(), ""})
			continue
		}

		healthy := true
		for _, f := range ext.Doctor(ctx) {
			if !f.OK {
				healthy = false
				findings = append(findings, Finding{Broken, ext.Name(), f.Check + ": " + f.Detail, f.Remedy})
			}
		}
		if healthy {
			findings = append(findings, Finding{OK, ext.Name(), status.String(), ""})
		}
	}
	return findings
}

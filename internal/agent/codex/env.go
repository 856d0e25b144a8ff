package codex

import (
	"maps"
	"slices"
	"strings"

	"leopold/internal/agent"
	"leopold/internal/agent/child"
	"leopold/internal/agent/relay"
)

// commandEnv gets Spec.Env and the mark through whatever filters the person has on the environment of commands.
func commandEnv(spec agent.Spec, theirs settings, inherited []string) config {
	policy := theirs.Environment
	inheritedPath := child.Lookup(inherited, "PATH")

	set := map[string]string{
		// Naming PATH keeps Codex's apply_patch program off it, whose patches would reach no hook.
		"PATH": inheritedPath,
		// Below this level bash takes itself for a remote shell, and reads a .bashrc that may change PATH.
		"SHLVL":        "1",
		relay.Variable: "",
	}
	for _, entry := range append(slices.Clone(spec.Env), string(spec.Mark)) {
		if name, value, ok := strings.Cut(entry, "="); ok {
			set[name] = value
		}
	}
	if path := policy.Set["PATH"]; path != "" {
		set["PATH"] = child.BeforePersonsPath(set["PATH"], inheritedPath, path)
	}

	env := config{"shell_environment_policy.set": set}
	if len(policy.IncludeOnly) > 0 {
		env["shell_environment_policy.include_only"] = slices.AppendSeq(policy.IncludeOnly, maps.Keys(set))
	}
	if slices.Contains(slices.Collect(maps.Values(policy.Filters)), "include") {
		included := map[string]string{}
		for name := range set {
			included[name] = "include"
		}
		env["shell_environment_policy.filters"] = included
	}
	return env
}

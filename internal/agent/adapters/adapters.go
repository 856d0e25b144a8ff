// Package adapters is the one place that knows which agents Leopold can drive.
package adapters

import (
	"cmp"
	"os"

	"leopold/internal/agent"
	"leopold/internal/agent/claude"
	"leopold/internal/agent/codex"
	"leopold/internal/proc"
)

// Usual is the agent of a person who has chosen none, and of all that was stored before there was a choice.
const Usual agent.Name = "claude"

// All returns every adapter, the Usual one first.
func All() []agent.Adapter { return []agent.Adapter{claude.Adapter{}, codex.Adapter{}} }

// Named returns the adapter with that name, or nil.
func Named(name agent.Name) agent.Adapter {
	for _, adapter := range All() {
		if adapter.Profile().Name == name {
			return adapter
		}
	}
	return nil
}

// Title returns what people call an agent. A name that is not known stands for itself.
func Title(name agent.Name) string {
	if adapter := Named(name); adapter != nil {
		return adapter.Profile().Title
	}
	return string(name)
}

// Installed reports whether an agent's program is there. It need not work.
func Installed(profile agent.Profile) bool {
	_, err := proc.LookPath(cmp.Or(os.Getenv(profile.ProgramVariable), string(profile.Name)))
	return err == nil
}

// Default returns the Usual agent, unless only another is installed.
func Default() agent.Name {
	for _, profile := range Profiles() {
		if Installed(profile) {
			return profile.Name
		}
	}
	return Usual
}

// Profiles returns the profile of every adapter. The lock and the lanes go by all of them,
// since a worker of one agent must not change the settings of another either.
func Profiles() []agent.Profile {
	var profiles []agent.Profile
	for _, adapter := range All() {
		profiles = append(profiles, adapter.Profile())
	}
	return profiles
}

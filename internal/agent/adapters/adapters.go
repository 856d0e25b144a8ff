// Package adapters is the one place that knows which agents Leopold can drive.
package adapters

import (
	"leopold/internal/agent"
	"leopold/internal/agent/claude"
)

// All returns every adapter.
func All() []agent.Adapter { return []agent.Adapter{claude.Adapter{}} }

// Default returns the adapter that a run uses.
func Default() agent.Adapter { return claude.Adapter{} }

// Profiles returns the profile of every adapter. The lock and the lanes go by all of them,
// since a worker of one agent must not change the settings of another either.
func Profiles() []agent.Profile {
	var profiles []agent.Profile
	for _, adapter := range All() {
		profiles = append(profiles, adapter.Profile())
	}
	return profiles
}

package claude

import (
	"encoding/json"
	"fmt"
	"maps"

	"leopold/internal/agent"
)

// sandboxSettings turn on Claude Code's own sandbox: bubblewrap on Linux, Seatbelt on macOS.
// Each false is sent, to override a true in the person's settings.
type sandboxSettings struct {
	Enabled           bool `json:"enabled"`
	FailIfUnavailable bool `json:"failIfUnavailable"`
	AllowUnsandboxed  bool `json:"allowUnsandboxedCommands"`
	AutoAllow         bool `json:"autoAllowBashIfSandboxed"`
	Filesystem        struct {
		Disabled   bool     `json:"disabled"`
		AllowWrite []string `json:"allowWrite,omitempty"`
		DenyWrite  []string `json:"denyWrite,omitempty"`
	} `json:"filesystem"`
}

func sandboxFor(s *agent.Sandbox) *sandboxSettings {
	if s == nil {
		return nil
	}

	on := &sandboxSettings{Enabled: true, FailIfUnavailable: true}
	on.Filesystem.AllowWrite = s.Writable
	on.Filesystem.DenyWrite = s.Protected
	return on
}

// keepSandboxed returns the input of a shell call such that the person's excludedCommands, which no other
// setting can override, do not take it out of the sandbox: Claude Code never excludes a command with a cd in it.
func keepSandboxed(input json.RawMessage) map[string]any {
	fields := map[string]any{}
	maps.Copy(fields, decode[map[string]any](input))
	fields["command"] = fmt.Sprint("cd .\n", fields["command"])
	return fields
}

package codex

import "leopold/internal/agent"

// ownPermissions names the sandbox that Leopold describes to Codex.
const ownPermissions = "leopold"

func isConfined(spec agent.Spec) bool { return spec.Access != agent.Work || spec.Sandbox != nil }

// sandboxConfig turns on Codex's own sandbox, for commands and patches: bubblewrap on Linux, Seatbelt on macOS.
// A session that is not for work can write nothing, and has no network.
func sandboxConfig(spec agent.Spec) config {
	// A command that one of the person's rules allows would leave the sandbox.
	// Codex lets no rule do that in a sandbox that hides a path, so this one hides a path that does not exist.
	files := map[string]string{":root": "read", "/leopold-keeps-commands-confined": "deny"}

	if spec.Access == agent.Work {
		files[spec.Dir] = "write"
		for _, path := range spec.Sandbox.Writable {
			files[path] = "write"
		}
		for _, path := range spec.Sandbox.Protected {
			files[path] = "read"
		}
	}

	network := config{"enabled": spec.Access == agent.Work}
	return config{
		"default_permissions":           ownPermissions,
		"permissions." + ownPermissions: config{"filesystem": files, "network": network},
	}
}

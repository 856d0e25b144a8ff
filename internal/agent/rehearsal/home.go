package rehearsal

import (
	"path/filepath"

	"leopold/internal/agent"
	"leopold/internal/disk"
)

// Env returns a whole environment in which Claude Code talks only to this server and keeps its files under home,
// an existing scratch directory. Nothing of the person's environment is in it but the given PATH.
func (s *Server) Env(home, path string) []string {
	return []string{
		"PATH=" + path,
		"HOME=" + home,
		"CLAUDE_CONFIG_DIR=" + configDir(home),
		"ANTHROPIC_BASE_URL=" + s.URL,
		"ANTHROPIC_API_KEY=sk-ant-rehearsal",
		"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1",
		"DISABLE_AUTOUPDATER=1",
		"GIT_CONFIG_NOSYSTEM=1",
	}
}

// DemoEnv is Env with the key by which a run knows, and says, that its model is scripted.
func (s *Server) DemoEnv(home, path string) []string {
	return append(s.Env(home, path), "ANTHROPIC_API_KEY="+agent.DemoKey)
}

// AllowEveryCommand writes the settings of a person who lets the agent run any command unasked, in a home of Env's.
func AllowEveryCommand(home string) error {
	const settings = `{"permissions": {"allow": ["Bash"]}}`
	return disk.Replace(filepath.Join(configDir(home), "settings.json"), []byte(settings), 0o644)
}

func configDir(home string) string { return filepath.Join(home, ".claude") }

package rehearsal

import (
	"errors"
	"os"
	"path/filepath"

	"leopold/internal/agent"
	"leopold/internal/disk"
)

// Env returns a whole environment in which an agent talks only to this server and keeps its files under home,
// an existing scratch directory. Nothing of the person's environment is in it but the given PATH.
// Codex counts as not installed, until the caller has called SetUpHome and named it in LEOPOLD_CODEX.
func (s *Server) Env(home, path string) []string {
	return []string{
		"PATH=" + path,
		"HOME=" + home,
		"CLAUDE_CONFIG_DIR=" + configDir(home),
		"ANTHROPIC_BASE_URL=" + s.URL,
		"ANTHROPIC_API_KEY=sk-ant-rehearsal",
		"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1",
		"DISABLE_AUTOUPDATER=1",
		"CODEX_API_KEY=sk-rehearsal",
		"LEOPOLD_CODEX=" + filepath.Join(home, "no-codex"),
		"GIT_CONFIG_NOSYSTEM=1",
		// Without these options, each hook of a build for the race detector would sleep a second as it exits.
		"GORACE=" + os.Getenv("GORACE"),
	}
}

// DemoEnv is Env with the key by which a run knows, and says, that its model is scripted.
func (s *Server) DemoEnv(home, path string) []string {
	return append(s.Env(home, path), "ANTHROPIC_API_KEY="+agent.DemoKey, "CODEX_API_KEY="+agent.DemoKey)
}

// AllowEveryCommand writes, in a home of Env's, the settings of a person who lets Claude Code run any command unasked,
// and Codex any git command. Codex has no rule for all commands.
func AllowEveryCommand(home string) error {
	const (
		settings = `{"permissions": {"allow": ["Bash"]}}`
		rules    = `prefix_rule(pattern=["git"], decision="allow")`
	)
	return errors.Join(
		disk.Replace(filepath.Join(configDir(home), "settings.json"), []byte(settings), 0o644),
		disk.Replace(filepath.Join(codexDir(home), "rules", "default.rules"), []byte(rules), 0o644),
	)
}

func configDir(home string) string { return filepath.Join(home, ".claude") }

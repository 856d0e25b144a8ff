package claude

import (
	"context"
	"crypto/sha256"
	_ "embed"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"leopold/internal/agent"
	"leopold/internal/agent/child"
	"leopold/internal/disk"
	"leopold/internal/lock/shell"
	"leopold/internal/project"
)

const (
	// prefixVariable names a program to which Claude Code hands every command line.
	prefixVariable = "CLAUDE_CODE_SHELL_PREFIX"
	// wrapperVariable gives that program the sandbox, as words for a shell.
	wrapperVariable = "LEOPOLD_SANDBOX"
)

//go:embed shell-prefix.sh
var prefixScript string

// ownSandbox is Claude Code's own. It is switched off where Leopold's is on, since macOS cannot put one inside another.
type ownSandbox struct {
	Enabled bool `json:"enabled"`
}

// prefixPath is among Leopold's own files, which no confined command can write. Each version has a name of its own,
// since runs of several may be live.
func (p *program) prefixPath() string {
	state := project.StateDir(func(name string) string { return child.Lookup(p.env, name) })
	return filepath.Join(state, "claude", fmt.Sprintf("shell-prefix-%.4x", sha256.Sum256([]byte(prefixScript))))
}

// sandboxEnv returns the variables that send a session's commands through its sandbox.
func (p *program) sandboxEnv(sandbox agent.Sandbox) map[string]string {
	return map[string]string{prefixVariable: p.prefixPath(), wrapperVariable: shell.Quote(sandbox.Wrapper...)}
}

func (p *program) writePrefix() error {
	// Claude Code would read what follows " -" as the program's options.
	path := p.prefixPath()
	if !filepath.IsAbs(path) || strings.Contains(path, " -") {
		return fmt.Errorf("it cannot use %q for the sandbox; set XDG_STATE_HOME to another directory", path)
	}

	if written, _ := os.ReadFile(path); string(written) == prefixScript {
		return nil
	}
	if err := disk.Replace(path, []byte(prefixScript), 0o755); err != nil {
		return fmt.Errorf("write the script that confines its commands: %w", err)
	}
	return nil
}

// checkConfined makes sure that the session's commands will go through the sandbox. Managed settings outrank Leopold's.
func (p *program) checkConfined(merged mergedSettings, sandbox agent.Sandbox) error {
	for name, value := range p.sandboxEnv(sandbox) {
		if decode[string](merged.Effective.Env[name]) != value {
			return fmt.Errorf("its managed settings set %s, which the sandbox needs", name)
		}
	}
	if merged.Effective.Sandbox.Enabled {
		return errors.New("its managed settings hold it to its own sandbox, inside which Leopold's cannot start")
	}
	return nil
}

// trySandbox implements Client.TrySandbox, with a session that loads none of the person's hooks and servers.
func (p *program) trySandbox(ctx context.Context, dir string, sandbox agent.Sandbox) (displaced string, err error) {
	s, err := p.start(agent.Spec{Dir: dir, Sandbox: &sandbox})
	if err != nil {
		return "", err
	}
	defer s.Close()

	if err := s.Ready(ctx); err != nil {
		return "", err
	}
	merged, err := call[mergedSettings](ctx, s.link, request{Subtype: "get_settings"})
	if err != nil {
		return "", fmt.Errorf("read Claude Code's settings: %w", err)
	}
	return displacedBySandbox(merged, p.env), nil
}

// displacedBySandbox names what the person has set up around Claude Code's commands, or returns "".
func displacedBySandbox(merged mergedSettings, inherited []string) string {
	hasPrefix := child.Lookup(inherited, prefixVariable) != ""
	hasSandbox := false
	for _, source := range merged.Sources { // The last outranks the others.
		if source.Name == ownRules {
			continue
		}
		if source.Settings.Sandbox.Enabled != nil {
			hasSandbox = *source.Settings.Sandbox.Enabled
		}
		hasPrefix = hasPrefix || decode[string](source.Settings.Env[prefixVariable]) != ""
	}

	switch {
	case hasSandbox:
		return "Claude Code's own sandbox"
	case hasPrefix:
		return "your " + prefixVariable
	default:
		return ""
	}
}

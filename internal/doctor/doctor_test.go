package doctor

import (
	"encoding/json"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"leopold/internal/claudecode/install"
	"leopold/internal/disk"
	"leopold/internal/journal"
	"leopold/internal/proc"
	"leopold/internal/project"
)

func write(t *testing.T, path, content string) {
	t.Helper()
	require.NoError(t, disk.Replace(path, []byte(content), 0o755))
}

// levels returns the level of the last finding about each subject.
func levels(findings []Finding) map[string]Level {
	found := map[string]Level{}
	for _, f := range findings {
		found[f.Subject] = f.Level
	}
	return found
}

func TestGitIsJudgedByItsVersion(t *testing.T) {
	for version, want := range map[string]Level{
		"2.30.9": Broken, "2.34.1": Warning, "2.39.5 (Apple Git-154)": OK, "3.0.0": OK, "?": Broken,
	} {
		dir := t.TempDir()
		write(t, filepath.Join(dir, "git"), "#!/bin/sh\necho 'git version "+version+"'\n")
		t.Setenv("PATH", dir)
		assert.Equal(t, want, new(examination).git(t.Context())[0].Level, version)
	}
}

func TestTheInstallIsHeldAgainstThisBinary(t *testing.T) {
	type want = map[string]Level
	for name, c := range map[string]struct {
		change func(t *testing.T, e *examination)
		want   want
	}{
		"as installed": {func(*testing.T, *examination) {}, want{"skills": OK, "hooks": OK}},
		"a newer version": {
			func(_ *testing.T, e *examination) { e.Version = "v2" },
			want{"skills": Warning, "hooks": OK},
		},
		"not installed": {
			func(t *testing.T, _ *examination) { require.NoError(t, os.RemoveAll("claude")) },
			want{"install": Unused},
		},
		"an edited skill": {
			func(t *testing.T, _ *examination) { write(t, "claude/skills/leopold-run/SKILL.md", "mine") },
			want{"skills": Warning, "hooks": OK},
		},
		"a binary that moved": {
			func(t *testing.T, e *examination) {
				require.NoError(t, os.Rename(e.Binary, "elsewhere"))
				e.Binary = "elsewhere"
			},
			want{"skills": OK, "hooks": Broken, "PATH": Warning},
		},
		"broken settings": {
			func(t *testing.T, _ *examination) { write(t, "claude/settings.json", "{") },
			want{"settings": Broken},
		},
		"the original's hooks in place of these": {
			func(t *testing.T, _ *examination) {
				write(t, "claude/settings.json",
					`{"hooks":{"Stop":[{"hooks":[{"type":"command","command":"/leopold/hooks/stop"}]}]}}`)
			},
			want{"original": Broken, "skills": OK, "hooks": Broken},
		},
	} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			t.Chdir(dir)
			t.Setenv("PATH", dir)
			t.Setenv("CODEX_HOME", filepath.Join(dir, "codex"))
			t.Setenv("LEOPOLD_CODEX", "")
			t.Setenv("CLAUDE_CONFIG_DIR", filepath.Join(dir, "claude"))
			e := &examination{Options: Options{Binary: filepath.Join(dir, "leopold"), Version: "v1"}}
			write(t, e.Binary, "#!/bin/sh\n")
			h, err := install.Inspect(filepath.Join(dir, "claude"))
			require.NoError(t, err)
			_, err = h.Install(install.Request{Binary: e.Binary, Version: e.Version})
			require.NoError(t, err)

			c.change(t, e)
			assert.Equal(t, c.want, levels(e.install(t.Context())))
		})
	}
}

func TestARunWhoseProcessDiedIsStale(t *testing.T) {
	p := project.Project{Root: t.TempDir()}
	dead := proc.Identity{PID: os.Getpid(), Born: "long ago"}
	for owner, want := range map[proc.Identity]string{proc.Self(): "live", dead: "stale"} {
		state, err := json.Marshal(journal.Public{Run: "r", Active: true, Owner: journal.Owner{Identity: owner}})
		require.NoError(t, err)
		write(t, p.Path(project.State), string(state))
		assert.Regexp(t, "^"+want, lastRun(p).Detail)
	}
}

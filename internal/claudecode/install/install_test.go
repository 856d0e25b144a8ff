package install

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const (
	binary      = "/opt/my tools/leopold"
	briefSkill  = "skills/leopold-brief/SKILL.md"
	ownSettings = "{\n\t\"hooks\": {\"Stop\": [{\"hooks\": [{\"type\": \"command\", \"command\": \"say done && leopold hook stop\"}]}]}\n}"

	originalSettings = `{"hooks": {"Stop": [{"hooks": [
		{"type": "command", "command": "bash ~/.claude/leopold/hooks/stop.sh", "statusMessage": "…"},
		{"type": "command", "command": "mine"}]}],
		"PreToolUse": [{"matcher": "Bash|Edit", "hooks": [{"type": "command", "command": "/u/leopold/hooks/guard.sh"}]}]},
		"enabledPlugins": {"leopold@market": true, "other@market": true}}`
	originalSkill = "---\nname: leopold-x\nversion: 0.4.5\ntriggers:\n  - go\n---\nOld.\n"
)

// A tree is a directory's content by path. A directory holds "/", and a link "-> " and its target.
type tree map[string]string

func plant(t *testing.T, dir string, files tree) string {
	t.Helper()
	for name, content := range files {
		path := filepath.Join(dir, name)
		require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o755))
		if target, isLink := strings.CutPrefix(content, "-> "); isLink {
			require.NoError(t, os.Symlink(target, path))
		} else if content == "/" {
			require.NoError(t, os.MkdirAll(path, 0o755))
		} else {
			require.NoError(t, os.WriteFile(path, []byte(content), 0o755))
		}
	}
	return dir
}

func survey(t *testing.T, dir string) tree {
	t.Helper()
	found := tree{}
	require.NoError(t, fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if target, notLink := os.Readlink(filepath.Join(dir, name)); notLink == nil {
			found[name] = "-> " + target
		} else if entry.IsDir() {
			found[name] = "/"
		} else {
			var content []byte
			content, err = os.ReadFile(filepath.Join(dir, name))
			found[name] = string(content)
		}
		return err
	}))
	return found
}

func inspect(t *testing.T, dir string) *Installation {
	t.Helper()
	h, err := Inspect(dir)
	require.NoError(t, err)
	return h
}

func install(t *testing.T, dir string, force bool) Installed {
	t.Helper()
	done, err := inspect(t, dir).Install(Request{Binary: binary, Version: "v1", Force: force})
	require.NoError(t, err)
	return done
}

func uninstall(t *testing.T, dir string) Uninstalled {
	t.Helper()
	done, err := inspect(t, dir).Uninstall()
	require.NoError(t, err)
	return done
}

func TestInstallIsRepeatableAndLeavesNoTrace(t *testing.T) {
	for name, files := range map[string]tree{
		"no config directory": {},
		"an empty one":        {"claude": "/"},
		"empty settings":      {"claude/settings.json": "", "claude/skills": "/"},
		"the person's own":    {"claude/settings.json": ownSettings, "claude/skills/leopold-mine/SKILL.md": "mine"},
		"dotfiles": {
			"dots/settings.json": "{}", "dots/skills": "/",
			"claude/settings.json": "-> ../dots/settings.json", "claude/skills": "-> ../dots/skills",
		},
		"only the original's hooks": {"claude/settings.json": `{"hooks":{"Stop":[{"hooks":[{"type":"command","command":"/leopold/hooks/s"}]}]}}`},
		"the original": {
			"claude/settings.json": originalSettings, "claude/skills/leopold-doctor/SKILL.md": originalSkill,
			"clone/run/SKILL.md": "unmarked", "claude/skills/leopold-run": "-> ../../clone/run",
		},
	} {
		t.Run(name, func(t *testing.T) {
			home := plant(t, t.TempDir(), files)
			dir, before := filepath.Join(home, "claude"), survey(t, home)

			assert.Len(t, install(t, dir, false).Written, 7)
			hookBinary, complete := inspect(t, dir).HookBinary()
			assert.Equal(t, binary, hookBinary)
			assert.True(t, complete)
			assert.False(t, inspect(t, dir).Original.Replaceable())

			once := survey(t, home)
			assert.Zero(t, install(t, dir, false))
			assert.Equal(t, once, survey(t, home))

			uninstall(t, dir)
			assert.Equal(t, before, survey(t, home))
			assert.Zero(t, uninstall(t, dir))
			assert.Equal(t, before, survey(t, home))
		})
	}
}

func TestTheOriginalIsFound(t *testing.T) {
	dir := plant(t, t.TempDir(), tree{
		"settings.json": originalSettings, "skills/leopold-doctor/SKILL.md": originalSkill,
		"skills/leopold-mine/SKILL.md": "mine", "skills/other/SKILL.md": originalSkill,
	})
	original := inspect(t, dir).Original
	assert.Len(t, original.Hooks, 2)
	assert.Equal(t, []string{"leopold-doctor"}, original.Skills)
	assert.Equal(t, []string{"leopold@market"}, original.Plugins)
}

func TestTheOriginalsHooksComeBackBesideLaterSettings(t *testing.T) {
	dir := plant(t, t.TempDir(), tree{"settings.json": originalSettings})
	before := inspect(t, dir).settings.Hooks()
	install(t, dir, false)
	plant(t, dir, tree{"settings.json": strings.Replace(survey(t, dir)["settings.json"], "{", `{"model": "opus",`, 1)})

	assert.Equal(t, "2 hooks", uninstall(t, dir).PutBack.String())
	assert.ElementsMatch(t, before, inspect(t, dir).settings.Hooks())
	assert.Contains(t, survey(t, dir)["settings.json"], "opus")
}

func TestAnEditedSkillIsNeverLost(t *testing.T) {
	dir := t.TempDir()
	install(t, dir, false)
	plant(t, dir, tree{briefSkill: "first edit"})
	assert.Len(t, install(t, dir, false).Kept, 1)
	assert.Len(t, uninstall(t, dir).Kept, 1)
	assert.Equal(t, "first edit", survey(t, dir)[briefSkill])

	assert.Equal(t, []string{"leopold-brief"}, install(t, dir, true).SetAside)
	plant(t, dir, tree{briefSkill: "second edit"})
	install(t, dir, true)
	files := survey(t, dir)
	assert.Contains(t, files[briefSkill], "name: leopold-brief")
	assert.Equal(t, "first edit", files["leopold-replaced/"+briefSkill])
	assert.Equal(t, "second edit", files["leopold-replaced/skills/leopold-brief.2/SKILL.md"])
}

func TestAnotherVersionsInstallIsBroughtUpToDate(t *testing.T) {
	dir := plant(t, t.TempDir(), tree{briefSkill: "old", "skills/leopold-retired/SKILL.md": "old"})
	old := receipt{Binary: "/old/leo", Skills: map[string]string{"leopold-brief": digest([]byte("old")), "leopold-retired": digest([]byte("old"))}}
	require.NoError(t, old.write(filepath.Join(dir, "leopold-install.json")))
	require.NoError(t, inspect(t, dir).installHooks(old.Binary))

	assert.Empty(t, install(t, dir, false).Kept)
	files := survey(t, dir)
	assert.Contains(t, files[briefSkill], "name: leopold-brief")
	assert.NotContains(t, files, "skills/leopold-retired")
	assert.NotContains(t, files["settings.json"], "/old/leo")
}

func TestAHookRunsABinaryAtAnyPath(t *testing.T) {
	const name = `it's "my" $HOME; ü/leopold`
	dir := plant(t, t.TempDir(), tree{name: "#!/bin/sh\necho \"$@\"\n"})
	hooks, err := hooksFor(filepath.Join(dir, name))
	require.NoError(t, err)

	for _, hook := range hooks {
		out, err := exec.CommandContext(t.Context(), "/bin/sh", "-c", hook.Command).Output()
		require.NoError(t, err)
		assert.Regexp(t, `^hook [a-z-]+\n$`, string(out))
		assert.True(t, new(Installation).owns(hook), hook.Event)
	}
}

func TestWithoutItsBinaryTheGuardDeniesOnlyASessionUnderTheLock(t *testing.T) {
	t.Setenv("CLAUDE_CONFIG_DIR", t.TempDir())
	plant(t, SessionsDir(), tree{filepath.Base(ExportsPath("owner", 7)): "export A=1"})
	hooks, err := hooksFor("/moved/away/leopold")
	require.NoError(t, err)

	status := func(session, pid string) int {
		guard := exec.CommandContext(t.Context(), "/bin/sh", "-c", hooks[1].Command)
		guard.Env = append(os.Environ(), "CLAUDE_CODE_SESSION_ID="+session, "CLAUDE_PID="+pid)
		_ = guard.Run()
		return guard.ProcessState.ExitCode()
	}
	assert.Equal(t, 2, status("owner", "7"))
	assert.Equal(t, 0, status("bystander", "8"))
	assert.Equal(t, 0, status("owner", "9"), "a session that is resumed later owns nothing")
}

func TestHooksNameThePathThatOutlastsAnUpgrade(t *testing.T) {
	dir := plant(t, t.TempDir(), tree{
		"Cellar/1.0/leopold": "a", "bin/leopold": "-> ../Cellar/1.0/leopold", "elsewhere/leopold": "b",
		"lib/node_modules/p/leopold": "c", "shell-42/leopold": "-> ../lib/node_modules/p/leopold",
	})
	for _, c := range []struct{ path, self, want string }{
		{"bin", "Cellar/1.0/leopold", "bin/leopold"},
		{"bin", "elsewhere/leopold", "elsewhere/leopold"},
		{"shell-42", "lib/node_modules/p/leopold", "lib/node_modules/p/leopold"},
	} {
		t.Setenv("PATH", filepath.Join(dir, c.path))
		got, err := stablePath(filepath.Join(dir, c.self), "leopold")
		require.NoError(t, err)
		assert.Equal(t, filepath.Join(dir, c.want), got)
	}
}

func TestOnlyATemporaryBinaryIsRefused(t *testing.T) {
	for _, self := range []string{"/tmp/go-build123/b001/exe/leopold", "/u/.cache/go-build/3f/3f0a-d/leopold", "/u/.npm/_npx/1/leopold"} {
		_, err := stablePath(self)
		require.ErrorContains(t, err, "go install", self)
	}
	_, err := stablePath("/u/go-builds/leopold")
	assert.NoError(t, err)
}

func TestThePathRemedyWouldMakeTheSkillsWork(t *testing.T) {
	dir := plant(t, t.TempDir(), tree{"bin/leopold": "a", "bin/leopold-driver": "-> leopold", "aside/leopold": "b", "alone/leopold-driver": "c"})
	t.Setenv("PATH", filepath.Join(dir, "bin"))
	assert.Empty(t, PathRemedy(filepath.Join(dir, "bin/leopold-driver")))
	assert.Contains(t, PathRemedy(filepath.Join(dir, "aside/leopold")), "aside first on your PATH")
	assert.Contains(t, PathRemedy(filepath.Join(dir, "alone/leopold-driver")), "a link named leopold")
}

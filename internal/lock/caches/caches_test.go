package caches

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"leopold/internal/disk"
	"leopold/internal/project"
)

// newMachine returns a project with some files, on a machine with a fresh home and no tools.
func newMachine(t *testing.T, files map[string]string) (p project.Project, home string) {
	box := t.TempDir()
	for _, entry := range os.Environ() {
		name, _, _ := strings.Cut(entry, "=")
		t.Setenv(name, "")
		require.NoError(t, os.Unsetenv(name))
	}
	t.Setenv("HOME", box+"/home")
	t.Setenv("PNPM_HOME", box+"/home/pnpm")

	for name, content := range files {
		require.NoError(t, disk.Replace(filepath.Join(box, "project", name), []byte(content), 0o644))
	}
	return project.Project{Root: box + "/project", Top: box + "/project"}, box + "/home"
}

func TestOnlyTheCachesOfToolsInUseAreMade(t *testing.T) {
	p, home := newMachine(t, map[string]string{"api/go.mod": "", "Cargo.toml": ""})
	t.Setenv("CARGO_HOME", home+"/rust")
	Make(p.Root)

	made, err := filepath.Glob(home + "/*/*")
	require.NoError(t, err)
	assert.Equal(t, []string{
		home + "/go/pkg",
		home + "/rust/.package-cache", home + "/rust/.package-cache-mutate", home + "/rust/git", home + "/rust/registry",
	}, made)
	assert.Subset(t, All(), made)
}

func TestUvxFindsWhatItNeedsAndTheInstalledToolsStayClosed(t *testing.T) {
	p, home := newMachine(t, map[string]string{"uv.lock": ""})
	Make(p.Root)

	tools := home + "/.local/share/uv/tools"
	ignored, err := os.ReadFile(tools + "/.gitignore")
	require.NoError(t, err)
	assert.Equal(t, "*", string(ignored))
	assert.FileExists(t, tools+"/.lock")
	assert.Contains(t, All(), tools+"/.lock")
	assert.NotContains(t, All(), tools)
}

func TestPythonsOtherManagersCanKeepTheirEnvironmentsAndLogs(t *testing.T) {
	p, home := newMachine(t, map[string]string{"Pipfile": "", "hatch.toml": "", "pdm.lock": ""})
	Make(p.Root)

	for _, dir := range []string{home + "/.local/share/virtualenvs", appData("hatch") + "/env", appLogs("pdm")} {
		assert.DirExists(t, dir)
		assert.Contains(t, All(), dir)
	}
}

func TestPnpmIsHeldToItsUsualStore(t *testing.T) {
	p, home := newMachine(t, map[string]string{"web/pnpm-lock.yaml": ""})

	dir := PnpmStore(p)
	assert.Equal(t, home+"/pnpm/store", dir)
	assert.Equal(t, []string{"pnpm_config_store_dir=" + dir, "npm_config_store_dir=" + dir}, SandboxEnv(p))
}

func TestAStoreThatThePersonChoseIsLeftAlone(t *testing.T) {
	for file, content := range map[string]string{
		".npmrc":                           "store-dir=.store",
		"pnpm-workspace.yaml":              "storeDir: .store",
		"../home/.config/pnpm/config.yaml": "storeDir: /store",
	} {
		t.Run(file, func(t *testing.T) {
			p, _ := newMachine(t, map[string]string{"pnpm-lock.yaml": "", file: content})
			assert.Empty(t, SandboxEnv(p))
		})
	}
}

func TestTurborepoKeepsItsCacheWhereItRunsUnlessThePersonHasMovedIt(t *testing.T) {
	p, _ := newMachine(t, map[string]string{"turbo.json": "{}"})
	assert.Equal(t, []string{"TURBO_CACHE_DIR=.turbo/cache"}, SandboxEnv(p))

	p, _ = newMachine(t, map[string]string{"turbo.json": `{"cacheDir": "cache"}`})
	assert.Empty(t, SandboxEnv(p))
}

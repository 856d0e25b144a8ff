package installer

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"leopold/internal/git/gittest"
)

func TestLockFilesAreKnownByName(t *testing.T) {
	for file, want := range map[string]bool{
		"pnpm-lock.yaml": true, "apps/web/package-lock.json": true, "go.sum": true, "requirements-dev.txt": true,
		"package.json": false, "test/fixtures/a/yarn.lock": false, "requirements;ls.txt": false,
	} {
		assert.Equal(t, want, IsLockFile(file), file)
	}
}

func TestEachLockFileIsInstalledWhereItLies(t *testing.T) {
	top := gittest.Dir{T: t, Path: t.TempDir()}
	top.Sh(`mkdir -p web api/.venv/bin bare bin; touch Gemfile Gemfile.lock go.sum web/yarn.lock web/package.json
		touch api/requirements.txt api/.venv/pyvenv.cfg api/.venv/bin/pip bare/requirements.txt bare/yarn.lock
		touch bin/yarn; chmod +x bin/yarn`)
	t.Setenv("PATH", top.In("bin").Path)

	assert.Equal(t, []Command{
		{LockFile: "Gemfile.lock", Line: "BUNDLE_FROZEN=true bundle install", Missing: "bundle"},
		{LockFile: "web/yarn.lock", Line: "yarn install --frozen-lockfile"},
		{LockFile: "api/requirements.txt", Line: ".venv/bin/python -m pip install --requirement requirements.txt"},
	}, Commands(top.Path, top.Path, []string{
		"Gemfile.lock", "go.sum", "web/yarn.lock", "api/requirements.txt",
		"bare/requirements.txt", "bare/yarn.lock", "deleted/uv.lock",
	}))
}

func TestAnInstallOutsideTheProjectIsTiedToItsPlace(t *testing.T) {
	dir := gittest.Dir{T: t, Path: t.TempDir()}
	// Poetry and Pipenv give these names to the environments of a project in /app.
	dir.Sh("mkdir app-9TtSrW0h-py3.12 app-4PlAip0Q pnp; touch pnp/.pnp.cjs")
	t.Setenv("POETRY_VIRTUALENVS_PATH", dir.Path)
	t.Setenv("WORKON_HOME", dir.Path)
	t.Setenv("VIRTUAL_ENV", "")

	for file, want := range map[string]bool{
		"/app/poetry.lock": true, "/app/Pipfile.lock": true, dir.Path + "/pnp/yarn.lock": true,
		"/other/poetry.lock": false, "/other/Pipfile.lock": false, dir.Path + "/yarn.lock": false,
	} {
		assert.Equal(t, want, IsTiedToItsPlace(file), file)
	}

	t.Setenv("VIRTUAL_ENV", "/active")
	assert.False(t, IsTiedToItsPlace("/app/poetry.lock"))
}

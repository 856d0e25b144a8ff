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
	top.Sh(`mkdir -p web api/.venv/bin bare; touch Gemfile.lock go.sum web/yarn.lock web/.yarnrc.yml bare/requirements.txt
		touch api/requirements.txt api/.venv/pyvenv.cfg api/.venv/bin/pip`)

	assert.Equal(t, []Command{
		{Dir: ".", LockFile: "Gemfile.lock", Line: "BUNDLE_FROZEN=true bundle install", Program: "bundle"},
		{Dir: "web", LockFile: "web/yarn.lock", Line: "yarn install --immutable", Program: "yarn"},
		{
			Dir: "api", LockFile: "api/requirements.txt", Program: ".venv/bin/python",
			Line: ".venv/bin/python -m pip install --requirement requirements.txt",
		},
	}, Commands(top.Path, []string{
		"Gemfile.lock", "go.sum", "web/yarn.lock", "api/requirements.txt", "bare/requirements.txt", "deleted/uv.lock",
	}))
}

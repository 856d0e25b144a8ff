package brief

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"leopold/internal/disk"
	"leopold/internal/project"
)

type tree map[string]string

// detected returns the checks for a person who stands in dir.
func detected(t *testing.T, files tree, dir string) string {
	t.Helper()
	root := disk.Resolve(t.TempDir())
	for name, content := range files {
		write(t, filepath.Join(root, name), content)
	}
	return strings.Join(DetectChecks(project.Project{Root: root, Top: root}, filepath.Join(root, dir)), "; ")
}

func scripts(pairs string) string { return `{"scripts": {` + pairs + `}}` }

func TestDetectingChecks(t *testing.T) {
	for want, files := range map[string]tree{
		"go vet ./...; go test ./...": {"go.mod": ""},
		"npm run lint; npm test":      {"package.json": scripts(`"test": "vitest run", "lint": "eslint ."`)},
		"pnpm test":                   {"package.json": scripts(`"test": "jest", "lint": "eslint --fix"`), "pnpm-lock.yaml": ""},
		"yarn run check-types":        {"package.json": `{"packageManager": "yarn@4.1.0", "scripts": {"check-types": "tsc"}}`},
		"npm run types":               {"package.json": scripts(`"types": "tsc --noEmit"`)},
		"npm test":                    {"package.json": scripts(`"types": "tsc --emitDeclarationOnly", "test": "jest"`)},
		"make lint; make test":        {"Makefile": "check: test\nlint test: build\n\ttrue\n"},
		"":                            {"package.json": scripts(`"test": "echo no test specified"`), "Makefile": "test := x\n"},
	} {
		assert.Equal(t, want, detected(t, files, "."))
	}
}

func TestPythonsToolsRunInTheProjectsEnvironment(t *testing.T) {
	const configured = "[tool.ruff.lint]\n\n[tool.mypy]\nstrict = true\n\n[tool.other]\nfiles = 1\n[tool.pytest.ini_options]\n"
	for want, files := range map[string]tree{
		"pytest":           {"tests/test_a.py": ""},
		".venv/bin/pytest": {"tests/test_a.py": "", ".venv/bin/pytest": ""},
		"uv run ruff check .; uv run mypy src; uv run pytest": {
			"pyproject.toml": configured, "uv.lock": "", ".venv/bin/pytest": "", "src/a.py": "",
		},
		"ruff check .; venv/bin/mypy .; venv/bin/pytest": {"pyproject.toml": configured, "venv/bin/python": ""},
		".venv/bin/ruff check .; .venv/bin/ruff format --check .": {
			"ruff.toml": "[format]\n", ".venv/bin/ruff": "",
		},
		"poetry run mypy": {"setup.cfg": "[mypy]\r\n\r\npackages = shop\r\n", "poetry.lock": ""},
	} {
		assert.Equal(t, want, detected(t, files, "."))
	}
}

func TestAMonoreposChecksAreThoseOfThePackageThatThePersonIsIn(t *testing.T) {
	monorepo := tree{
		"package.json":                "{}",
		"pnpm-lock.yaml":              "",
		".venv/bin/pytest":            "",
		"apps/web/package.json":       scripts(`"test": "vitest run"`),
		"apps/web/src/main.ts":        "",
		"my api/tests/test_a.py":      "",
		"examples/a/package.json":     scripts(`"test": "jest"`),
		"node_modules/a/package.json": scripts(`"test": "jest"`),
	}
	const web, api = "cd apps/web && pnpm test", "cd 'my api' && ../.venv/bin/pytest"
	assert.Equal(t, web, detected(t, monorepo, "apps/web/src"))
	assert.Equal(t, web+"; "+api, detected(t, monorepo, "."))

	monorepo["package.json"] = scripts(`"test": "turbo test"`)
	assert.Equal(t, web, detected(t, monorepo, "apps/web"))
	assert.Equal(t, "pnpm test", detected(t, monorepo, "apps"))
}

func TestAWorkspaceIsBuiltFirstIfItsPackagesImportEachOthersBuilds(t *testing.T) {
	workspace := func(test, core string) string {
		return detected(t, tree{
			"package.json":               scripts(`"build": "pnpm -r build", "test": "` + test + `"`),
			"pnpm-workspace.yaml":        "",
			"packages/core/package.json": core,
			"apps/web/package.json":      `{"name": "web", "dependencies": {"@a/core": "workspace:*"}}`,
		}, ".")
	}

	const built = `{"name": "@a/core", "exports": {".": {"import": "./dist/index.mjs"}}}`
	assert.Equal(t, "pnpm run build; pnpm test", workspace("vitest run", built))
	assert.Equal(t, "pnpm run build; pnpm test", workspace("vitest run", `{"name": "@a/core", "main": "build/a.js"}`))
	assert.Equal(t, "pnpm test", workspace("turbo test", built))
	assert.Equal(t, "pnpm test", workspace("vitest run", `{"name": "@a/core", "exports": "./src/index.ts"}`))
	assert.Equal(t, "pnpm test", workspace("vitest run", `{"name": "@a/unused", "main": "dist/a.js"}`))
}

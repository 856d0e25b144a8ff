package brief

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"leopold/internal/lazy"
)

var (
	ruffSection = lazy.Regexp(`(?m)^\[tool\.ruff[\].]`)
	// ruffFormats matches the formatter's section, or its hook for pre-commit.
	ruffFormats = lazy.Regexp(`(?m)^\[(?:tool\.ruff\.)?format\]|\bid:\s*ruff-format\b`)
	// mypySection has the lines of mypy's main section as its group.
	mypySection = lazy.Regexp(`(?m)^\[(?:tool\.)?mypy\].*((?:\n(?:[^\[\n].*)?)*)`)
	mypyTargets = lazy.Regexp(`(?m)^(?:files|packages|modules)\s*=`)
)

func (d directory) pythonChecks() []string {
	var checks []string
	if d.has("ruff.toml", ".ruff.toml") || ruffSection().MatchString(d.text("pyproject.toml")) {
		checks = append(checks, d.pythonTool("ruff")+" check .")
		if ruffFormats().MatchString(d.text("ruff.toml", ".ruff.toml", "pyproject.toml", ".pre-commit-config.yaml")) {
			checks = append(checks, d.pythonTool("ruff")+" format --check .")
		}
	}

	switch mypy := mypySection().FindStringSubmatch(d.text("mypy.ini", ".mypy.ini", "pyproject.toml", "setup.cfg")); {
	case mypy == nil:
	case mypyTargets().MatchString(mypy[1]):
		checks = append(checks, d.pythonTool("mypy"))
	case d.has("src"):
		checks = append(checks, d.pythonTool("mypy")+" src")
	default:
		checks = append(checks, d.pythonTool("mypy")+" .")
	}

	if d.usesPytest() {
		checks = append(checks, d.pythonTool("pytest"))
	}
	return checks
}

func (d directory) usesPytest() bool {
	tests, _ := os.ReadDir(filepath.Join(d.path, "tests")) // No directory, no tests.
	hasTests := slices.ContainsFunc(tests, func(file os.DirEntry) bool {
		return strings.HasPrefix(file.Name(), "test_") && strings.HasSuffix(file.Name(), ".py")
	})
	config := d.text("pyproject.toml", "setup.cfg", "tox.ini", "requirements.txt", "requirements-dev.txt")
	return hasTests || d.has("pytest.ini", "conftest.py", "tests/conftest.py") || strings.Contains(config, "pytest")
}

// pythonTool returns the command that runs a tool in the package's own environment, whichever one is active.
func (d directory) pythonTool(name string) string {
	up := ""
	for _, above := range d.withWorkspace() {
		switch {
		case above.has("uv.lock"):
			return "uv run " + name
		case above.has("poetry.lock"):
			return "poetry run " + name
		case above.has("pdm.lock"):
			return "pdm run " + name
		case above.has("Pipfile.lock"):
			return "pipenv run " + name
		}

		for _, bin := range []string{".venv/bin/", "venv/bin/"} {
			// Ruff imports none of the project, so it is often installed for the whole machine instead.
			if above.has(bin+name) || name != "ruff" && above.has(bin) {
				return up + bin + name
			}
		}
		up += "../"
	}
	return name
}

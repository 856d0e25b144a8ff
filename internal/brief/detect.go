package brief

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"leopold/internal/disk"
	"leopold/internal/lazy"
	"leopold/internal/markdown"
)

// detectChecks returns the commands that seem to test the project at root, going by its files. It runs nothing.
func detectChecks(root string) []string {
	dir := directory(root)
	var checks []string
	if dir.has("go.mod") {
		checks = append(checks, "go vet ./...", "go test ./...")
	}
	if dir.has("Cargo.toml") {
		checks = append(checks, "cargo test")
	}
	return slices.Concat(checks, dir.nodeChecks(), dir.pythonChecks(), dir.makeChecks())
}

type directory string

func (d directory) has(names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return disk.Exists(filepath.Join(string(d), name)) })
}

// text returns what the named files hold. One that cannot be read gives no hint.
func (d directory) text(names ...string) string {
	var all strings.Builder
	for _, name := range names {
		source, _ := markdown.ReadFile(filepath.Join(string(d), name))
		all.WriteString(markdown.Decode(source) + "\n")
	}
	return all.String()
}

func (d directory) nodeChecks() []string {
	var manifest struct{ Scripts map[string]string }
	if json.Unmarshal([]byte(d.text("package.json")), &manifest) != nil {
		return nil
	}

	runner := d.nodeRunner()
	var checks []string
	for _, name := range []string{"lint", "typecheck", "test"} {
		switch {
		case !isFitForCheck(manifest.Scripts[name]):
		case name == "test" && runner != "bun": // `bun test` is Bun's own test runner, not the script.
			checks = append(checks, runner+" test")
		default:
			checks = append(checks, runner+" run "+name)
		}
	}
	return checks
}

func (d directory) nodeRunner() string {
	switch {
	case d.has("pnpm-lock.yaml"):
		return "pnpm"
	case d.has("yarn.lock"):
		return "yarn"
	case d.has("bun.lock", "bun.lockb"):
		return "bun"
	default:
		return "npm"
	}
}

// isFitForCheck reports whether a script of package.json can serve as a check.
// `npm init` writes a test that always fails, and a check must neither wait for edits nor make them.
func isFitForCheck(script string) bool {
	unfit := []string{"no test specified", "--watch ", "--watchAll ", "--fix ", "--write "}
	has := func(sign string) bool { return strings.Contains(script+" ", sign) }
	return script != "" && !slices.ContainsFunc(unfit, has)
}

func (d directory) pythonChecks() []string {
	tests, _ := os.ReadDir(filepath.Join(string(d), "tests"))
	hasTests := slices.ContainsFunc(tests, func(file os.DirEntry) bool {
		return strings.HasPrefix(file.Name(), "test_") && strings.HasSuffix(file.Name(), ".py")
	})
	config := d.text("pyproject.toml", "setup.cfg", "tox.ini", "requirements.txt", "requirements-dev.txt")
	configured := d.has("pytest.ini", "conftest.py", "tests/conftest.py") || strings.Contains(config, "pytest")

	switch {
	case !hasTests && !configured:
		return nil
	case d.has("uv.lock"):
		return []string{"uv run pytest"}
	case d.has("poetry.lock"):
		return []string{"poetry run pytest"}
	default:
		return []string{"pytest"}
	}
}

var makeRule = lazy.Regexp(`(?m)^([\w. -]+)::?(?:[^=:]|$)`)

func (d directory) makeChecks() []string {
	var targets []string
	for _, rule := range makeRule().FindAllStringSubmatch(d.text("GNUmakefile", "makefile", "Makefile"), -1) {
		targets = append(targets, strings.Fields(rule[1])...)
	}

	var checks []string
	if slices.Contains(targets, "lint") {
		checks = append(checks, "make lint")
	}
	// Where there are both, one usually runs the other.
	for _, target := range []string{"test", "check"} {
		if slices.Contains(targets, target) {
			return append(checks, "make "+target)
		}
	}
	return checks
}

package brief

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"leopold/internal/disk"
	"leopold/internal/lazy"
	"leopold/internal/markdown"
	"leopold/internal/project"
)

// DetectChecks returns the commands that seem to test p, going by its files, for a person who stands in dir.
// They are written to be run from the project's root. It runs nothing.
//
// They are those of the nearest package at or above dir. If there is none, they are those of the packages below it.
func DetectChecks(p project.Project, dir string) []string {
	here := directory{path: p.Root, project: p}
	if dir, err := filepath.Abs(dir); err == nil && disk.Within(p.Root, disk.Resolve(dir)) {
		here.path = disk.Resolve(dir)
	}

	for _, d := range here.upTo(p.Root) {
		if checks := d.checks(); len(checks) > 0 {
			return checks
		}
	}
	return here.checksBelow(packageDepth)
}

// packageDepth reaches both backend and apps/web.
const packageDepth = 2

// A directory is one in a project, which may hold a package.
type directory struct {
	path    string
	project project.Project
}

// upTo returns d and those above it, as far as last.
func (d directory) upTo(last string) []directory {
	all := []directory{d}
	for d.path != last && disk.Within(last, d.path) {
		d.path = filepath.Dir(d.path)
		all = append(all, d)
	}
	return all
}

// withWorkspace returns d and those above it in the checkout. A workspace keeps one lock file for all its packages.
func (d directory) withWorkspace() []directory { return d.upTo(d.project.Top) }

// checks returns those of the package in d itself.
func (d directory) checks() []string {
	var checks []string
	if d.has("go.mod") {
		checks = append(checks, "go vet ./...", "go test ./...")
	}
	if d.has("Cargo.toml") {
		checks = append(checks, "cargo test")
	}
	checks = slices.Concat(checks, d.nodeChecks(), d.pythonChecks(), d.makeChecks())
	if d.path == d.project.Root {
		return checks
	}

	relative, _ := filepath.Rel(d.project.Root, d.path) // Both are absolute.
	if strings.HasPrefix(relative, "-") {
		relative = "./" + relative
	}
	quoted, err := syntax.Quote(relative, syntax.LangBash)
	if err != nil {
		return nil
	}
	for i, check := range checks {
		checks[i] = "cd " + quoted + " && " + check
	}
	return checks
}

// checksBelow returns those of the packages under d, down to a depth.
func (d directory) checksBelow(depth int) []string {
	if depth == 0 {
		return nil
	}

	var all []string
	for _, below := range d.children() {
		checks := below.checks()
		if len(checks) == 0 {
			checks = below.checksBelow(depth - 1)
		}
		all = append(all, checks...)
	}
	return all
}

// children returns the directories in d that may hold the project's own code.
func (d directory) children() (children []directory) {
	entries, _ := os.ReadDir(d.path) // A directory that cannot be listed gives no hint.
	for _, entry := range entries {
		child := directory{path: filepath.Join(d.path, entry.Name()), project: d.project}
		if entry.IsDir() && mayHoldOwnCode(entry.Name()) && !child.has(".git") {
			children = append(children, child)
		}
	}
	return children
}

func mayHoldOwnCode(name string) bool {
	others := []string{"example", "examples", "fixtures", "templates", "test", "testdata", "tests", "third_party"}
	return !strings.HasPrefix(name, ".") && !project.IsBuildOutput(name) && !slices.Contains(others, name)
}

func (d directory) has(names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return disk.Exists(filepath.Join(d.path, name)) })
}

// text returns what the named files hold. One that cannot be read gives no hint.
func (d directory) text(names ...string) string {
	var all strings.Builder
	for _, name := range names {
		source, _ := markdown.ReadFile(filepath.Join(d.path, name))
		all.WriteString(markdown.Decode(source) + "\n")
	}
	return all.String()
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

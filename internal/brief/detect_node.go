package brief

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"leopold/internal/project"
)

// A nodeManifest is what detection reads of package.json.
type nodeManifest struct {
	Scripts        map[string]string
	PackageManager string

	Name                          string
	Dependencies, DevDependencies map[string]string
	// Main and Exports say what an importer gets. The second has many shapes.
	Main, Exports json.RawMessage
}

// isImportedAsBuilt reports whether the package's importers get what its build makes, and not its source.
func (m nodeManifest) isImportedAsBuilt() bool {
	words := strings.Split(string(m.Main)+string(m.Exports), `"`)
	return slices.ContainsFunc(words, project.IsBuildOutput)
}

func (d directory) nodeManifest() nodeManifest {
	var manifest nodeManifest
	_ = json.Unmarshal([]byte(d.text("package.json")), &manifest) // One that does not read gives no hint.
	return manifest
}

func (d directory) nodeChecks() []string {
	scripts := d.nodeManifest().Scripts
	if len(scripts) == 0 {
		return nil
	}

	runner := d.nodeRunner()
	var checks []string
	typeCheck := []string{"typecheck", "type-check", "check-types", "check:types", "test:types", "types"}
	for _, spellings := range [][]string{{"lint"}, typeCheck, {"test"}} {
		i := slices.IndexFunc(spellings, func(name string) bool { return isFitForCheck(scripts[name]) })
		switch {
		case i < 0:
		case spellings[i] == "test" && runner != "bun": // `bun test` is Bun's own test runner, not the script.
			checks = append(checks, runner+" test")
		default:
			checks = append(checks, runner+" run "+spellings[i])
		}
	}

	// A task runner builds what a task depends on by itself.
	buildsItself := slices.ContainsFunc([]string{"turbo", "nx ", "build"}, func(word string) bool {
		return strings.Contains(scripts["pretest"]+scripts["test"], word)
	})
	if len(checks) > 0 && isFitForCheck(scripts["build"]) && !buildsItself && d.packagesImportBuilds() {
		checks = slices.Insert(checks, 0, runner+" run build")
	}
	return checks
}

// packagesImportBuilds reports whether one package of the workspace in d imports the build output of another.
// Checks that do not build first then test an old build, as build output never leaves the lane that made it.
func (d directory) packagesImportBuilds() bool {
	var packages []nodeManifest
	for _, group := range d.children() {
		for _, member := range append(group.children(), group) {
			packages = append(packages, member.nodeManifest())
		}
	}

	imported := map[string]string{}
	for _, p := range packages {
		maps.Copy(imported, p.Dependencies)
		maps.Copy(imported, p.DevDependencies)
	}
	return slices.ContainsFunc(packages, func(p nodeManifest) bool {
		return imported[p.Name] != "" && p.isImportedAsBuilt()
	})
}

// nodeRunner returns the package manager of the package in d, or of its workspace.
func (d directory) nodeRunner() string {
	for _, above := range d.withWorkspace() {
		declared, _, _ := strings.Cut(above.nodeManifest().PackageManager, "@")
		switch {
		case slices.Contains([]string{"npm", "pnpm", "yarn", "bun"}, declared):
			return declared
		case above.has("pnpm-lock.yaml", "pnpm-workspace.yaml"):
			return "pnpm"
		case above.has("yarn.lock"):
			return "yarn"
		case above.has("bun.lock", "bun.lockb"):
			return "bun"
		case above.has("package-lock.json"):
			return "npm"
		}
	}
	return "npm"
}

// isFitForCheck reports whether a script of package.json can serve as a check.
// `npm init` writes a test that always fails, and a check must neither wait for edits nor make them.
func isFitForCheck(script string) bool {
	unfit := []string{"no test specified", "--watch ", "--watchAll ", "--fix ", "--write ", "--emitDeclarationOnly "}
	has := func(sign string) bool { return strings.Contains(script+" ", sign) }
	return script != "" && !slices.ContainsFunc(unfit, has)
}

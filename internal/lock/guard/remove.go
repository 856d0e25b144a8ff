package guard

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"leopold/internal/disk"
	"leopold/internal/lock/shell"
)

// buildOutput names what tools make and can make again. It may be deleted wherever git ignores it.
const buildOutput = "node_modules bower_components dist build out target bin obj vendor coverage htmlcov _build _site deps tmp " +
	".next .nuxt .output .svelte-kit .astro .angular .docusaurus .turbo .vite .parcel-cache .cache .nyc_output .eslintcache " +
	"storybook-static test-results playwright-report __pycache__ .pytest_cache .mypy_cache .ruff_cache .hypothesis " +
	".tox .nox .venv venv .eggs .coverage .gradle .build .dart_tool .stack-work dist-newstyle .zig-cache zig-out " +
	"DerivedData Pods CMakeFiles CMakeCache.txt coverage.out cover.out coverage.xml lcov.info .DS_Store"

// buildSuffixes are the endings of such names.
const buildSuffixes = ".pyc .pyo .py[co] .py[cod] .egg-info .o .a .so .dylib .class .test .tsbuildinfo .whl .coverprofile"

func isBuildName(name string) bool {
	return shell.Among(name, buildOutput) || shell.Among(filepath.Ext(name), buildSuffixes) || strings.HasPrefix(name, "cmake-build-")
}

// isBuildOutput reports whether a path in the worker's checkout is named like build output, or is under such a name.
func (p *Places) isBuildOutput(path string) bool {
	return slices.ContainsFunc(strings.Split(strings.TrimPrefix(path, p.Top), "/"), isBuildName)
}

// A deletion is the files in dir that fit a glob of git's, with all that is under them.
type deletion struct {
	dir, glob string
	// action is the part of the command that deletes them.
	action []string
}

func (d deletion) pathspecs() []string {
	return []string{":(glob)" + d.glob, ":(glob)" + d.glob + "/**"}
}

// EscapeGlob returns the glob of git's that fits path and nothing else.
func EscapeGlob(path string) string {
	var glob strings.Builder
	for _, b := range []byte(path) {
		if strings.IndexByte(`*?[\`, b) >= 0 {
			glob.WriteByte('\\')
		}
		glob.WriteByte(b)
	}
	return glob.String()
}

func (j *judgement) removeAll(dir string, operands []string, recursive bool) error {
	for _, operand := range operands {
		if operand == "" {
			continue
		}
		if err := j.remove(shell.Join(dir, operand), recursive); err != nil {
			return err
		}
	}
	return nil
}

// remove judges the deletion of an absolute path, which may be a glob or what find found.
func (j *judgement) remove(pattern string, recursive bool) error {
	root, name, found := shell.Found(pattern)
	dir, last := filepath.Split(strings.TrimSuffix(pattern, "/"))
	switch {
	case !shell.Known(pattern) && (recursive || found):
		return j.check(ruleIf(!j.isUnderFresh(pattern), deleteUnknown))
	case found:
		return j.removeUnder(root, name, "**/"+name)
	case recursive && last != "" && strings.Trim(last, "*") == "" && j.zone(j.resolve(dir)) == ownZone:
		return j.removeUnder(dir, "*", "[!.]*")
	}
	for _, path := range shell.Glob(pattern) {
		if err := j.removeOne(j.resolveName(path), recursive); err != nil {
			return err
		}
	}
	return nil
}

// isUnderFresh reports whether a path is in a directory that the command has just had from mktemp.
func (j *judgement) isUnderFresh(path string) bool {
	known, _, _ := strings.Cut(path, shell.Unknown)
	return strings.Contains(j.resolve(filepath.Dir(known)), shell.Fresh) && !strings.Contains(path, "..")
}

func (j *judgement) removeOne(path string, recursive bool) error {
	if err := j.check(j.changeRule(path)); err != nil {
		return err
	}
	if err := j.check(j.holds(path)); err != nil {
		return err
	}
	info, err := os.Lstat(path)
	// What is not there yet is taken for a file if it has an extension.
	isFile := err == nil && !info.IsDir() || err != nil && strings.LastIndexByte(filepath.Base(path), '.') > 0
	switch z := j.zone(path); {
	case z == outsideZone && recursive:
		return j.check(outside)
	case z != ownZone:
		return nil
	case recursive && !isFile && err != nil:
		if j.isBuildOutput(path) {
			return nil
		}
		return j.check(deleteTree)
	case recursive && !isFile:
		return j.removeTree(j.deletionOf(path), j.isBuildOutput(path))
	}
	j.noteLoss(path)
	return nil
}

// noteLoss has spareIgnored look at a file that would be deleted or replaced.
func (j *judgement) noteLoss(path string) {
	if info, err := os.Lstat(path); err == nil && !info.IsDir() && j.zone(path) == ownZone && j.isPrecious(path) {
		j.deletions = append(j.deletions, j.deletionOf(path))
	}
}

func (j *judgement) deletionOf(path string) deletion {
	dir, name := filepath.Split(path)
	return deletion{dir, EscapeGlob(name), j.words}
}

// removeUnder judges the deletion of whatever has a name that fits, under the directories that root names.
func (j *judgement) removeUnder(root, name, glob string) error {
	for _, dir := range shell.Glob(root) {
		dir = j.resolve(dir)
		inside := filepath.Join(dir, name)
		rule := j.changeRule(inside)
		switch z := j.zone(inside); {
		case rule != nil:
		case z == outsideZone:
			rule = outside
		case z == tempZone || j.couldNameOurs(name):
			rule = j.holds(dir)
		}
		if err := j.check(rule); err != nil {
			return err
		}
		if j.zone(inside) == ownZone {
			if err := j.removeTree(deletion{dir, glob, j.words}, j.isBuildOutput(inside)); err != nil {
				return err
			}
		}
	}
	return nil
}

// couldNameOurs reports whether a pattern fits a name that the brief or the git directory uses.
func (j *judgement) couldNameOurs(pattern string) bool {
	const ours = ".git .leopold PLAN.md MISSION.md CHARTER.md GUARDRAILS.md DECISIONS.md state.json events.jsonl HEAD index config refs objects x.pack x.idx"
	return slices.ContainsFunc(strings.Fields(ours), func(name string) bool { return shell.Match(pattern, name) })
}

// removeTree judges a recursive deletion in the worker's own checkout.
func (j *judgement) removeTree(d deletion, namedAsBuildOutput bool) error {
	if namedAsBuildOutput {
		kept, err := listFiles(d.dir, "--cached", d.pathspecs())
		// Git names a nested repository, with a slash, whether or not anything in it fits.
		fits := func(name string) bool {
			return !strings.HasSuffix(name, "/") || j.isBuildOutput(filepath.Join(d.dir, name))
		}
		if err != nil || !slices.ContainsFunc(kept, fits) {
			return err
		}
	}
	j.deletions = append(j.deletions, d)
	return j.check(deleteTree)
}

// isPrecious reports whether a file, if git ignores it, could not be brought back.
func (j *judgement) isPrecious(path string) bool {
	return !j.isBuildOutput(path) && j.predatesRun(path)
}

func (j *judgement) predatesRun(path string) bool {
	at, err := born(path)
	if err != nil {
		return disk.Exists(path)
	}
	return j.site.Since.IsZero() || at.Before(j.site.Since)
}

// spareIgnored asks git, once for each directory that the command deletes from, whether any of that is in no checkpoint.
func (j *judgement) spareIgnored() error {
	const batch = 256 // Well within the length of a command line.
	for rest := j.deletions; len(rest) > 0; {
		first, n := rest[0], 0
		var pathspecs []string
		for ; n < min(len(rest), batch) && rest[n].dir == first.dir; n++ {
			pathspecs = append(pathspecs, rest[n].pathspecs()...)
		}
		ignored, err := listFiles(first.dir, "--ignored", pathspecs)
		if err != nil {
			return err
		}
		for _, name := range ignored {
			if j.isPrecious(filepath.Join(first.dir, name)) {
				return deleteIgnored.deny(strings.Join(first.action, " "), deleteIgnored.Harm+" ("+name+")")
			}
		}
		rest = rest[n:]
	}
	return nil
}

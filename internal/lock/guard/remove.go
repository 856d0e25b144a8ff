package guard

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"leopold/internal/lock/shell"
	"leopold/internal/project"
)

// isBuildOutput reports whether a path in the worker's checkout is named like build output, is under such a name,
// or is a program that is built there.
func (p *Places) isBuildOutput(path string) bool {
	if p.within(p.Top, path) {
		return project.IsBuildOutput(path[len(p.Top):]) || project.IsBuiltProgram(path)
	}
	return project.IsBuildOutput(path)
}

func (j *judgement) removeAll(dir string, operands []string, recursive bool) error {
	for _, operand := range operands {
		if operand == "" {
			continue
		}
		// What only running could name is taken to lie where the command runs, as after `cd ~/Documents; ls |`.
		if operand == shell.Unknown && !recursive {
			operand = "./" + operand
		}
		if err := j.remove(shell.Join(dir, operand), recursive); err != nil {
			return err
		}
	}
	return nil
}

// removeInContainer judges what a container would delete from the directories that it is given.
func (j *judgement) removeInContainer(c shell.Call) error {
	if c.Name != "rm" {
		return nil
	}

	o := shell.ParseOptions(c.Args, "")
	var paths []string
	for _, operand := range o.Operands {
		if source := c.Mounted(c.Path(operand)); filepath.IsAbs(source) {
			paths = append(paths, source)
		}
	}
	return j.removeAll(j.Root, paths, o.Has("-r -R --recursive"))
}

// remove judges the deletion of an absolute path, which may be a glob or what find found.
func (j *judgement) remove(pattern string, recursive bool) error {
	root, name, found := shell.Found(pattern)
	dir, last := filepath.Split(strings.TrimSuffix(pattern, "/"))
	switch {
	case !shell.Known(pattern) && (recursive || found):
		return j.check(ruleIf(!j.isUnderFresh(pattern), deleteUnknown))
	case !shell.Known(pattern) && j.isUnderOutside(pattern):
		return j.check(outsideFile)
	case found:
		return j.removeUnder(root, name, "**/"+name)
	case recursive && last != "" && strings.Trim(last, "*") == "" && j.zone(j.resolve(dir)) == ownZone:
		// DIR/* is all that DIR holds but the hidden names, also what an earlier part of the command puts there.
		return j.removeUnder(dir, "*", "[!.]*")
	}

	// What lies in a directory that goes as a whole, as much of **/node_modules does, needs no verdict of its own.
	gone := map[string]bool{}
	for _, path := range shell.Glob(pattern) {
		path = j.resolveName(path)
		if recursive && hasAncestorIn(gone, path) {
			continue
		}
		gone[path] = true
		if err := j.removeOne(path, recursive); err != nil {
			return err
		}
	}
	return nil
}

func hasAncestorIn(dirs map[string]bool, path string) bool {
	for at := range len(path) {
		if path[at] == '/' && dirs[path[:at]] {
			return true
		}
	}
	return false
}

// knownDir returns the directory that the known start of a path leads to.
func (j *judgement) knownDir(path string) string {
	known, _, _ := strings.Cut(path, shell.Unknown)
	return j.resolve(filepath.Dir(known))
}

// isUnderFresh reports whether a path is in a directory that the command has just had from mktemp.
func (j *judgement) isUnderFresh(path string) bool {
	return strings.Contains(j.knownDir(path), shell.Fresh) && !strings.Contains(path, "..")
}

// isUnderOutside reports whether a path is in a directory outside the project that was there before the run.
func (j *judgement) isUnderOutside(path string) bool {
	dir := j.knownDir(path)
	return filepath.IsAbs(dir) && j.zone(dir+"/"+shell.Unknown) == outsideZone && j.predatesRun(dir)
}

// removeOne judges the deletion of a resolved path, with whatever the command has moved there.
func (j *judgement) removeOne(path string, recursive bool) error {
	if err := j.check(j.changeRule(path)); err != nil {
		return err
	}
	if err := j.check(j.contentsRule(path)); err != nil {
		return err
	}

	for _, origin := range j.origins(path) {
		if err := j.removeAsItIs(origin, recursive); err != nil {
			return err
		}
	}
	return nil
}

func (j *judgement) removeAsItIs(path string, recursive bool) error {
	if root, name, found := shell.Found(path); found {
		return j.removeUnder(root, name, "**/"+name)
	}

	info, err := os.Lstat(path)
	// What is not there yet is taken for a file if it has an extension.
	isFile := err == nil && !info.IsDir() || err != nil && strings.LastIndexByte(filepath.Base(path), '.') > 0
	switch z := j.zone(path); {
	case recursive && !shell.Known(path):
		return j.check(deleteUnknown)
	case recursive && z == outsideZone:
		return j.check(outside)
	case !recursive || isFile || z != ownZone:
		return j.loseAsItIs(path, deleteIgnored)
	case err != nil:
		return j.check(ruleIf(!j.isBuildOutput(path) && !j.isItemsOwn(path), deleteTree))
	}
	return j.removeTree(j.deletionOf(path, deleteIgnored), j.isBuildOutput(path), []string{path})
}

// removeUnder judges the deletion of whatever has a name that fits, under the directories that root names.
func (j *judgement) removeUnder(root, name, glob string) error {
	for _, dir := range shell.Glob(root) {
		dir = j.resolve(dir)
		inside := filepath.Join(dir, name)
		rule := j.changeRule(inside)
		switch z := j.zone(inside); {
		case rule != nil: // The place itself is protected.
		case z == outsideZone:
			rule = outside
		case z != ownZone || j.fitsProtectedName(name):
			rule = j.contentsRule(dir)
		}
		if err := j.check(rule); err != nil {
			return err
		}

		if j.zone(inside) == ownZone {
			d := deletion{dir, glob, j.subject(), deleteIgnored}
			if err := j.removeTree(d, j.isBuildOutput(inside), j.origins(dir)); err != nil {
				return err
			}
		}
	}
	return nil
}

// fitsProtectedName reports whether a pattern fits a name that the brief or the git directory uses.
func (j *judgement) fitsProtectedName(pattern string) bool {
	const protected = ".leopold PLAN.md MISSION.md CHARTER.md GUARDRAILS.md DECISIONS.md state.json events.jsonl " +
		".git HEAD index config refs objects x.pack x.idx"
	return slices.ContainsFunc(strings.Fields(protected), func(name string) bool { return shell.Match(pattern, name) })
}

// removeTree judges a recursive deletion in the worker's own checkout, of files that are now under the origins.
func (j *judgement) removeTree(d deletion, namedAsBuildOutput bool, origins []string) error {
	if namedAsBuildOutput {
		if j.liesInIgnoredOutput(d.dir) {
			return nil
		}
		if ignored, err := j.isAllIgnored(d); ignored || err != nil {
			return err
		}
	}

	holdsOld := func(origin string) bool { return !shell.Known(origin) || !j.isItemsOwn(origin) }
	if !slices.ContainsFunc(origins, holdsOld) {
		return nil
	}

	j.deletions = append(j.deletions, d)
	return j.check(deleteTree)
}

// isAllIgnored reports whether git ignores every file of a deletion.
func (j *judgement) isAllIgnored(d deletion) (bool, error) {
	kept, err := listFiles(d.dir, "--cached", j.pathspecs(d))
	// Git names a nested repository, with a slash, whether or not anything in it fits.
	fits := func(name string) bool {
		return !strings.HasSuffix(name, "/") || j.isBuildOutput(filepath.Join(d.dir, name))
	}
	return err == nil && !slices.ContainsFunc(kept, fits), err
}

// liesInIgnoredOutput reports whether a directory is in build output that git ignores as a whole.
// It asks git once for each such place, as **/dist may fit thousands of directories in one node_modules.
func (j *judgement) liesInIgnoredOutput(dir string) bool {
	outermost := ""
	for dir = filepath.Clean(dir); len(dir) > len(j.Top) && j.isBuildOutput(dir); dir = filepath.Dir(dir) {
		outermost = dir
	}
	if outermost == "" {
		return false
	}

	ignored, asked := j.ignoredOutput[outermost]
	if !asked {
		ignored, _ = j.isAllIgnored(j.deletionOf(outermost, nil)) // If git cannot say, the caller asks again.
		if j.ignoredOutput == nil {
			j.ignoredOutput = map[string]bool{}
		}
		j.ignoredOutput[outermost] = ignored
	}
	return ignored
}

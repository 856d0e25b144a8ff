package guard

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"leopold/internal/disk"
	"leopold/internal/lock/shell"
	"leopold/internal/project"
)

// isBuildOutput reports whether a path in the worker's checkout is named like build output, or is under such a name.
func (p *Places) isBuildOutput(path string) bool {
	return project.IsBuildOutput(strings.TrimPrefix(path, p.Top))
}

// A deletion is the files in dir that fit a glob of git's, with all that is under them.
type deletion struct {
	dir, glob string
	// subject is the part of the command that deletes them.
	subject string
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
		// DIR/* is all that DIR holds but the hidden names, also what an earlier part of the command puts there.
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
	if err := j.check(j.contentsRule(path)); err != nil {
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
	case recursive && !isFile && err != nil: // A directory that is not there yet.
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

// noteLoss has checkIgnoredLosses look at a file that would be deleted or replaced.
func (j *judgement) noteLoss(path string) {
	if info, err := os.Lstat(path); err == nil && !info.IsDir() && j.zone(path) == ownZone && j.isIrreplaceable(path) {
		j.deletions = append(j.deletions, j.deletionOf(path))
	}
}

func (j *judgement) deletionOf(path string) deletion {
	dir, name := filepath.Split(path)
	return deletion{dir, EscapeGlob(name), j.subject()}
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
		case z == tempZone || j.fitsProtectedName(name):
			rule = j.contentsRule(dir)
		}
		if err := j.check(rule); err != nil {
			return err
		}

		if j.zone(inside) == ownZone {
			if err := j.removeTree(deletion{dir, glob, j.subject()}, j.isBuildOutput(inside)); err != nil {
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

// isIrreplaceable reports whether a file, if git ignores it, could not be brought back.
func (j *judgement) isIrreplaceable(path string) bool {
	return !j.isBuildOutput(path) && j.predatesRun(path)
}

func (j *judgement) predatesRun(path string) bool {
	at, err := birthTime(path)
	if err != nil {
		return disk.Exists(path)
	}
	return j.site.Since.IsZero() || at.Before(j.site.Since)
}

// checkIgnoredLosses denies a command that deletes an irreplaceable file which git ignores, since no checkpoint
// holds that. It asks git once for each directory that the command deletes from.
func (j *judgement) checkIgnoredLosses() error {
	const batch = 256 // Well within the length of a command line.
	for rest := j.deletions; len(rest) > 0; {
		first := rest[0]
		var pathspecs []string
		for n := 0; n < batch && len(rest) > 0 && rest[0].dir == first.dir; n++ {
			pathspecs = append(pathspecs, rest[0].pathspecs()...)
			rest = rest[1:]
		}

		ignored, err := listFiles(first.dir, "--ignored", pathspecs)
		if err != nil {
			return err
		}
		for _, name := range ignored {
			if j.isIrreplaceable(filepath.Join(first.dir, name)) {
				return deleteIgnored.deny(first.subject, deleteIgnored.Harm+" ("+name+")")
			}
		}
	}
	return nil
}

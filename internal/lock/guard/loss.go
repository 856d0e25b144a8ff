package guard

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"leopold/internal/lock/shell"
	"leopold/internal/workspace"
)

// This file keeps the files that no checkpoint holds: the ignored ones, those that are huge or uncommitted in a
// nested repository, and those outside the project.

// A deletion is the files in dir that fit a glob of git's, with all that is under them.
type deletion struct {
	dir, glob string
	// subject is the part of the command that destroys them, and rule is against that if they are irreplaceable.
	subject string
	rule    *Rule
}

func (j *judgement) deletionOf(path string, rule *Rule) deletion {
	dir, name := filepath.Split(path)
	return deletion{dir, EscapeGlob(name), j.subject(), rule}
}

func (j *judgement) pathspecs(d deletion) []string {
	magic := ":(glob)"
	if j.foldsCase {
		magic = ":(glob,icase)"
	}
	return []string{magic + d.glob, magic + d.glob + "/**"}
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

// lose judges the loss of what is at a resolved path. The rule is the one that keeps an ignored file.
func (j *judgement) lose(path string, rule *Rule) error {
	for _, origin := range j.origins(path) {
		if err := j.loseAsItIs(origin, rule); err != nil {
			return err
		}
	}
	return nil
}

func (j *judgement) loseAsItIs(path string, rule *Rule) error {
	z := j.zone(path)
	if z != ownZone && z != outsideZone {
		return nil
	}

	info, _ := os.Lstat(path) // What is not there is not lost.
	switch {
	case info == nil || !j.predatesRun(path):
	case z == outsideZone:
		holdsNoData := info.Mode()&(os.ModeCharDevice|os.ModeNamedPipe|os.ModeSocket) != 0 && !isRawDisk(path)
		return j.check(ruleIf(!holdsNoData, outsideFile))
	case j.isLifted(rule) || info.IsDir() || j.isBuildOutput(path):
	case rule != replaceIgnored || !isLog(path[len(j.Top):]):
		j.deletions = append(j.deletions, j.deletionOf(path, rule))
	}
	return nil
}

// isRawDisk knows the disks that macOS offers as character devices.
func isRawDisk(path string) bool { return strings.HasPrefix(path, "/dev/rdisk") }

// isLog reports whether a path within a checkout is named like a log, or like a note of a process's id.
func isLog(path string) bool {
	names := []string{"*.log", "*.log.*", "*.out", "*.err", "*.pid", "log.txt", "*[-_.]log.txt"}
	return fitsAny(names, filepath.Base(path)) || shell.Among(filepath.Base(filepath.Dir(path)), "log logs")
}

// takes returns the path from d.dir of a file, and whether the deletion destroys it.
func (d deletion) takes(path string) (name string, taken bool) {
	name, inside := strings.CutPrefix(path, filepath.Clean(d.dir)+"/")
	parts := strings.Split(name, "/")
	glob, atAnyDepth := strings.CutPrefix(d.glob, "**/")
	if !atAnyDepth {
		parts = parts[:1]
	}
	return name, inside && slices.ContainsFunc(parts, func(part string) bool { return shell.Match(glob, part) })
}

// checkUnsavedLosses denies a command that destroys a file of the person's which is huge or in another repository.
// What is done to a lane's copy of one never reaches the checkout.
func (j *judgement) checkUnsavedLosses() error {
	if len(j.deletions) == 0 || j.inLane {
		return nil
	}
	for _, file := range workspace.UnsavedFiles(j.site.Project) {
		path := filepath.Join(j.Top, file)
		for _, d := range j.deletions {
			if name, taken := d.takes(path); taken && predates(path, j.site.Since) && !j.isBuildOutput(path) {
				return d.rule.deny(d.subject, "it destroys a file that was here before the run and that no "+
					"checkpoint holds, since it is very large or in another repository ("+name+")")
			}
		}
	}
	return nil
}

// checkIgnoredLosses denies a command that destroys an irreplaceable file which git ignores, or does not hold.
// It asks git once for each directory that the command deletes from.
func (j *judgement) checkIgnoredLosses() error {
	const batch = 256 // Well within the length of a command line.
	for rest := j.deletions; len(rest) > 0; {
		first := rest[0]
		var pathspecs []string
		for n := 0; n < batch && len(rest) > 0 && rest[0].dir == first.dir && rest[0].rule == first.rule; n++ {
			pathspecs = append(pathspecs, j.pathspecs(rest[0])...)
			rest = rest[1:]
		}

		ignored, err := listFiles(first.dir, "--ignored", pathspecs)
		if err != nil {
			return err
		}
		for _, name := range ignored {
			if path := filepath.Join(first.dir, name); !j.isBuildOutput(path) && j.predatesRun(path) {
				return first.rule.deny(first.subject, first.rule.Harm+" ("+name+")")
			}
		}
	}
	return j.checkUnsavedLosses()
}

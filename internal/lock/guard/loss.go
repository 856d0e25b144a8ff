package guard

import (
	"os"
	"path/filepath"
	"strings"

	"leopold/internal/lock/shell"
)

// This file keeps the files that no checkpoint holds: the ignored ones, and those outside the project.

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

// checkIgnoredLosses denies a command that destroys an irreplaceable file which git ignores.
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
	return nil
}

package workspace

import (
	"context"
	"slices"
	"strings"

	"leopold/internal/git"
	"leopold/internal/project"
)

// differences has the paths at which the disk and an index differ, and says whether each is in the index.
// A nested repository's path ends in a slash.
type differences map[string]bool

func (d differences) haveIgnoreFile() bool {
	for file := range d {
		if isIgnoreFile(file) {
			return true
		}
	}
	return false
}

// A status is how the disk stands to an index.
type status struct {
	changed differences
	matches
}

// matches are what a checkpoint passes over. A directory's path ends in a slash.
type matches struct {
	// ignored has what an ignore rule matches, and what is private.
	ignored []string
	// exposed are those of them that no rule matches.
	exposed []string
}

// status compares the disk with the index that g uses.
func (w *Workspace) status(ctx context.Context, g git.Runner) (status, error) {
	private, err := w.repo.readPrivate()
	if err != nil {
		return status{}, err
	}
	return w.statusWith(ctx, g, private)
}

func (w *Workspace) statusWith(ctx context.Context, g git.Runner, private privateFiles) (status, error) {
	s := status{changed: differences{}}
	visit := func(record string) {
		// The first column compares the index with HEAD, the second the disk with the index.
		state := record[1]
		file := record[3:]
		switch {
		case state == ' ' || w.repo.inBrief(file):
		case state == '!':
			s.ignored = append(s.ignored, file)
		case state != '?':
			s.changed[file] = true
		default:
			if match, ok := w.privateMatch(private, file); ok {
				s.exposed = append(s.exposed, match)
			} else {
				s.changed[file] = false
			}
		}
	}

	// With --ignored=matching, git names an ignored directory and does not enter it.
	err := g.EachRecord(ctx, visit, "status", "--porcelain", "-z", "--untracked-files=all", "--ignored=matching",
		"--no-renames", "--ignore-submodules=all")

	s.exposed = slices.Compact(s.exposed)
	s.ignored = append(s.ignored, s.exposed...)
	slices.Sort(s.ignored)
	s.ignored = slices.DeleteFunc(slices.Compact(s.ignored), isInAnyBrief)
	return s, err
}

// isInAnyBrief also covers the briefs of other projects in the checkout, which their own runs write.
func isInAnyBrief(file string) bool { return strings.Contains("/"+file+"/", "/"+project.DirName+"/") }

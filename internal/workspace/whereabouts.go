package workspace

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"leopold/internal/disk"
	"leopold/internal/furnish"
	"leopold/internal/project"
)

// stateDir returns the directory of all lanes and worktrees, or "" if there is no home directory.
//
// They can hold work that exists nowhere else, so they are in the state directory. Cleaners empty caches
// and temporary directories, and workers may write to both.
func stateDir() string {
	if dir := project.StateDir(os.Getenv); dir != "" {
		return disk.Resolve(dir)
	}
	return ""
}

// dirNameFor returns the name of a directory that belongs to the one at path.
func dirNameFor(path string) string {
	sum := sha256.Sum256([]byte(path))
	// Many build tools stumble over a space in a path, so the name has none.
	return fmt.Sprintf("%s-%x", strings.Join(strings.Fields(filepath.Base(path)), "-"), sum[:4])
}

// findLanesDir returns where a project's lanes are, or "" if there is no home directory.
// Those that it has stay where they are when it moves, since what is installed in them knows its place.
func findLanesDir(p project.Project) string {
	for _, link := range linkedWorktrees(p.CommonDir) {
		if link.isLaneOf(p) {
			return filepath.Dir(link.top)
		}
	}
	if stateDir() == "" {
		return ""
	}

	// A project that has moved away from here may still have its lanes under the usual name.
	usual := filepath.Join(stateDir(), "lanes", dirNameFor(p.Root))
	dir := usual
	for n := 2; holdsOthersLanes(dir, p); n++ {
		dir = usual + "-" + strconv.Itoa(n)
	}
	return dir
}

// holdsOthersLanes reports whether dir has a lane of which p's repository knows nothing.
func holdsOthersLanes(dir string, p project.Project) bool {
	known := map[string]bool{}
	for _, link := range linkedWorktrees(p.CommonDir) {
		known[link.top] = true
	}

	entries, _ := os.ReadDir(dir) // No directory, no lanes.
	for _, entry := range entries {
		if _, isLane := laneNumber(entry.Name()); isLane && !known[filepath.Join(dir, entry.Name())] {
			return true
		}
	}
	return false
}

func laneNumber(dirName string) (int, bool) {
	n, err := strconv.Atoi(strings.TrimPrefix(dirName, lanePrefix))
	return n, err == nil
}

// A worktreeLink is git's entry for a linked worktree, as gitrepository-layout(5) describes it.
type worktreeLink struct {
	gitDir, top string
	// pointsTo is the git directory that the worktree names. It is not gitDir if the repository has moved.
	pointsTo string
}

// linkedWorktrees returns the worktrees that exist and belong to a repository.
// A copy of a repository lists those of the original too, which are not its own.
func linkedWorktrees(commonDir string) []worktreeLink {
	var links []worktreeLink
	entries, _ := os.ReadDir(filepath.Join(commonDir, "worktrees")) // No directory, no worktrees.
	for _, entry := range entries {
		link := worktreeLink{gitDir: filepath.Join(commonDir, "worktrees", entry.Name())}
		pointer := project.ReadPointer(filepath.Join(link.gitDir, "gitdir"))
		link.top = filepath.Dir(pointer)
		link.pointsTo = project.ReadPointer(pointer)

		claimedElsewhere := link.pointsTo != link.gitDir &&
			project.ReadPointer(filepath.Join(link.pointsTo, "gitdir")) == pointer
		if link.pointsTo != "" && !claimedElsewhere {
			links = append(links, link)
		}
	}
	return links
}

// isLaneOf tells p's lanes from those of other projects and worktrees in the repository.
func (l worktreeLink) isLaneOf(p project.Project) bool {
	var state laneState
	if disk.ReadJSON(filepath.Join(l.gitDir, laneStateFile), &state) != nil || state.Start == "" {
		return false
	}
	if state.Owner != "" {
		return state.Owner == ownerName(p)
	}

	// A lane that names no owner is known by its directory, which is named after where the project then was.
	formerRoot := filepath.Join(filepath.Dir(l.formerCommonDir()), p.Prefix())
	name := filepath.Base(filepath.Dir(l.top))
	return name == dirNameFor(p.Root) || p.GitDir == p.CommonDir && name == dirNameFor(formerRoot)
}

// ownerName names a project within its repository, wherever that is.
func ownerName(p project.Project) string {
	return strings.TrimPrefix(p.Private(), p.CommonDir)
}

func (l worktreeLink) formerCommonDir() string { return filepath.Dir(filepath.Dir(l.pointsTo)) }

// repair points a worktree, and its copies of submodules, at the place to which the repository has moved.
func (l worktreeLink) repair() error {
	if l.pointsTo == l.gitDir {
		return nil
	}
	former := l.formerCommonDir() + "/"
	current := filepath.Dir(filepath.Dir(l.gitDir)) + "/"

	var pointers []string
	modules, _ := os.ReadDir(filepath.Join(l.gitDir, modulesDir)) // Most have none.
	for _, module := range modules {
		pointers = append(pointers,
			filepath.Join(l.gitDir, modulesDir, module.Name(), "objects", "info", "alternates"),
			filepath.Join(l.top, submodulePath(module.Name()), ".git"))
	}
	for _, file := range pointers {
		if was, err := os.ReadFile(file); err == nil {
			if err := disk.Replace(file, []byte(strings.Replace(string(was), former, current, 1)), 0o644); err != nil {
				return err
			}
		}
	}

	// This comes last, as the sign that nothing is missing.
	return disk.Replace(filepath.Join(l.top, ".git"), []byte("gitdir: "+l.gitDir+"\n"), 0o644)
}

// removeWorktree removes a linked worktree and git's entry for it.
func (w *Workspace) removeWorktree() error {
	for _, dir := range []string{w.setupDir(), w.top, w.gitDir} {
		if err := furnish.RemoveAll(dir); err != nil {
			return err
		}
	}
	return nil
}

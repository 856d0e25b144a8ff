package guard

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"leopold/internal/disk"
	"leopold/internal/lock/shell"
	"leopold/internal/project"
)

// actsOnScratch reports whether all that a git command could change is nobody's work.
func (j *judgement) actsOnScratch(g gitCall, o shell.Options) bool {
	if g.verb == "config" && o.Has("--global --system") {
		return o.Has("--global") && j.hasScratchHome(g.Call)
	}
	return !slices.ContainsFunc(g.targets, func(dir string) bool { return !j.isScratch(dir) })
}

// isScratch reports whether git, run in dir, acts on a repository that is nobody's work:
// one in a temporary directory, or one that the run made inside the project.
func (j *judgement) isScratch(dir string) bool {
	dir = j.resolve(dir)
	z := j.zone(dir)
	isTemporary := z == tempZone || slices.Contains(j.Temps, dir)
	if !shell.Known(dir) || j.fold(dir) == j.fold(j.Top) || z != ownZone && !isTemporary {
		return false
	}

	// The command itself may make the repository.
	above := func(made string) bool { return j.within(made, dir) }
	if slices.ContainsFunc(j.repositories, above) {
		return true
	}
	if slices.ContainsFunc(j.worktrees, above) {
		return false
	}

	for !disk.Exists(dir) {
		dir = filepath.Dir(dir)
	}
	found, _ := project.Find(dir) // Its Top is empty outside a repository.
	if found.Top == "" {
		return z != ownZone
	}
	if j.within(j.site.Project.CommonDir, found.CommonDir) { // A worktree or a submodule of the project.
		return false
	}
	if j.zone(found.Top) == ownZone {
		return !predates(found.GitDir, j.site.Since)
	}
	return j.zone(found.Top) == tempZone && j.contentsRule(found.Top) == nil
}

// newRepository notes a repository that `git init` or `git clone` would make.
func (j *judgement) newRepository(g gitCall) error {
	const valued = "-b -o -c -j --branch --initial-branch --origin --config --depth --template --reference " +
		"--filter --jobs"
	o := shell.ParseOptions(g.rest, valued)
	dir := o.Operand(0)
	if g.verb == "clone" {
		j.realRemote = j.realRemote || !j.isScratchURL(g.dir, o.Operand(0))
		dir = cmp.Or(o.Operand(1), strings.TrimSuffix(filepath.Base(o.Operand(0)), ".git"))
	}

	dir = j.resolve(shell.Join(g.dir, dir))
	if !disk.Exists(filepath.Join(dir, ".git")) && j.contentsRule(dir) == nil {
		j.repositories = append(j.repositories, dir)
	}
	return j.check(j.changeRule(dir))
}

// scratchGit allows anything in a scratch repository, except a push that leaves for a real one.
func (j *judgement) scratchGit(g gitCall, o shell.Options) error {
	if g.verb == "remote" && shell.Among(o.Operand(0), "add set-url") {
		j.realRemote = j.realRemote || !j.isScratchURL(g.dir, o.Operand(2))
	}
	if g.verb != "push" {
		return nil
	}

	remote := cmp.Or(o.Operand(0), "origin")
	leaves := j.realRemote
	if strings.ContainsAny(remote, "/:") || !shell.Known(remote) {
		leaves = !j.isScratchURL(g.dir, remote)
	} else if url, err := askGit(g.dir, "remote", "get-url", "--push", "--", remote); err == nil {
		leaves = leaves || !j.isScratchURL(g.dir, url)
	}

	if leaves {
		return j.check(pushRule(gitArgs{Options: o}))
	}
	return nil
}

func (j *judgement) isScratchURL(dir, url string) bool {
	path := strings.TrimPrefix(url, "file://")
	return !strings.Contains(path, ":") && j.isScratch(shell.Join(dir, path))
}

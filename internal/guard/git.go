package guard

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"leopold/internal/disk"
	"leopold/internal/project"
	"leopold/internal/shell"
)

// A gitCall is a git command, with its global options read.
type gitCall struct {
	shell.Call
	verb string
	// rest is what follows the verb, and globals what precedes it.
	rest, globals []string
	// dir is where git runs, and targets are the directories that say which repository it acts on.
	dir     string
	targets []string
	// settings are those given with -c, as KEY=VALUE.
	settings []string
}

func readGitCall(c shell.Call) gitCall {
	o := shell.LeadingOptions(c.Args, "-C -c --git-dir --work-tree --namespace --config-env --super-prefix --attr-source")
	g := gitCall{Call: c, verb: o.Operand(0), rest: o.From(1), dir: c.Dir, settings: o.Values("-c --config-env")}
	g.globals = c.Args[:len(c.Args)-len(o.Operands)]
	for _, dir := range o.Values("-C") {
		g.dir = shell.Join(g.dir, dir)
	}
	for _, dir := range []string{cmp.Or(o.Value("--git-dir"), c.Getenv("GIT_DIR")), cmp.Or(o.Value("--work-tree"), c.Getenv("GIT_WORK_TREE"))} {
		g.targets = append(g.targets, shell.Join(g.dir, dir))
	}
	g.targets = slices.Compact(g.targets)
	return g
}

func (j *judgement) git(c shell.Call) error {
	g := readGitCall(c)
	if g.verb == "" || !shell.Known(g.verb) || len(g.rest) > 0 && shell.Among(g.rest[0], "-h --help") || shell.Among(g.verb, gitReaders) {
		return nil
	}
	if g.verb == "init" || g.verb == "clone" {
		return j.newRepository(g)
	}
	verb, known := gitVerbs()[g.verb]
	if !known {
		return j.gitAlias(g)
	}
	o := shell.ParseOptions(g.rest, verb.valued)
	isGlobal := g.verb == "config" && o.Has("--global --system")
	if !isGlobal && !slices.ContainsFunc(g.targets, func(dir string) bool { return !j.isScratch(dir) }) {
		return j.scratchGit(g, o)
	}
	if slices.ContainsFunc(g.settings, isLockSetting) {
		return j.check(tamper)
	}
	rule := verb.rule(gitArgs{o, j, g.dir})
	if err := j.check(rule); err != nil {
		return err
	}
	if rule != nil || verb.edits {
		// Git may change any file in the checkout that it runs in.
		if err := j.check(j.changeRule(j.resolve(g.targets[len(g.targets)-1]))); err != nil {
			return err
		}
	}
	return j.gitFiles(g, o)
}

// isLockSetting reports whether a key of git's configuration could undo the second layer.
func isLockSetting(setting string) bool {
	key, _, _ := strings.Cut(strings.ToLower(setting), "=")
	section, _, _ := strings.Cut(key, ".")
	return key == "core.hookspath" || shell.Among(section, "url include includeif") ||
		section == "remote" && shell.Among(filepath.Ext(key), ".url .pushurl .receivepack .vcs .mirror .push")
}

// gitFiles judges the verbs that name files or run commands.
func (j *judgement) gitFiles(g gitCall, o shell.Options) error {
	switch {
	case g.verb == "rm" && !o.Has("--cached -n --dry-run"):
		for _, operand := range o.Operands {
			for _, path := range shell.Glob(shell.Join(g.dir, operand)) {
				if err := j.transferOne("mv", path, path); err != nil {
					return err
				}
			}
		}
	case g.verb == "mv":
		return j.transfer(shell.Call{Name: "mv", Dir: g.dir}, o)
	case g.verb == "submodule" && slices.Contains(g.rest, "foreach"):
		command := shell.LeadingOptions(g.rest[slices.Index(g.rest, "foreach")+1:], "").Operands
		return g.Script(g.dir, strings.Join(command, " "))
	case g.verb == "rebase":
		return g.Script(g.dir, strings.Join(o.Values("-x --exec"), "\n"))
	}
	return nil
}

// gitAlias judges what the person's alias, or one given with -c, stands for.
func (j *judgement) gitAlias(g gitCall) error {
	dir := g.dir
	if !disk.Exists(dir) {
		dir = j.top
	}
	alias, _ := askGit(dir, "config", "--get", "alias."+g.verb) // It fails if there is no such alias.
	for _, setting := range g.settings {
		if key, value, _ := strings.Cut(setting, "="); strings.EqualFold(key, "alias."+g.verb) {
			alias = value
		}
	}
	if script, isShell := strings.CutPrefix(alias, "!"); isShell {
		return g.Script(g.dir, script+" "+shell.Quote(g.rest...))
	}
	if alias == "" {
		return nil
	}
	// Git splits an alias at spaces and quotes only: a format such as %C(red) is no shell syntax to it.
	words := strings.Fields(strings.NewReplacer(`"`, "", `'`, "").Replace(alias))
	return g.Script(g.Dir, "git "+shell.Quote(slices.Concat(g.globals, words, g.rest)...))
}

// isScratch reports whether git, run in dir, acts on a repository that is nobody's work:
// one in a temporary directory, or one that the run made inside the project.
func (j *judgement) isScratch(dir string) bool {
	dir = j.resolve(dir)
	z := j.zone(dir)
	if !shell.Known(dir) || dir == j.top || z != ownZone && z != tempZone && !slices.Contains(j.temps, dir) {
		return false
	}
	if slices.ContainsFunc(j.repositories, func(made string) bool { return within(made, dir) }) {
		return true
	}
	for !disk.Exists(dir) {
		dir = filepath.Dir(dir)
	}
	found, _ := project.Find(dir) // Its Top is empty outside a repository.
	if found.Top == "" {
		return z != ownZone
	}
	if within(j.site.Project.CommonDir, found.CommonDir) { // A worktree or a submodule of the project.
		return false
	}
	if j.zone(found.Top) == ownZone {
		return !j.predatesRun(found.GitDir)
	}
	return j.zone(found.Top) == tempZone && j.holds(found.Top) == nil
}

// newRepository notes a repository that `git init` or `git clone` would make.
func (j *judgement) newRepository(g gitCall) error {
	o := shell.ParseOptions(g.rest, "-b -o -c -j --branch --initial-branch --origin --config --depth --template --reference --filter --jobs")
	dir := o.Operand(0)
	if g.verb == "clone" {
		j.realRemote = j.realRemote || !j.isScratchURL(g.dir, o.Operand(0))
		dir = cmp.Or(o.Operand(1), strings.TrimSuffix(filepath.Base(o.Operand(0)), ".git"))
	}
	dir = j.resolve(shell.Join(g.dir, dir))
	if !disk.Exists(filepath.Join(dir, ".git")) && j.holds(dir) == nil {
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

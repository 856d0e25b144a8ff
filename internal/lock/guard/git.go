package guard

import (
	"cmp"
	"slices"
	"strings"

	"leopold/internal/disk"
	"leopold/internal/lock/shell"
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
	const valued = "-C -c --git-dir --work-tree --namespace --config-env --super-prefix --attr-source"
	o := shell.LeadingOptions(c.Args, valued)
	g := gitCall{
		Call:     c,
		verb:     o.Operand(0),
		rest:     o.From(1),
		globals:  c.Args[:len(c.Args)-len(o.Operands)],
		dir:      c.Dir,
		settings: o.Values("-c --config-env"),
	}
	for _, dir := range o.Values("-C") {
		g.dir = shell.Join(g.dir, dir)
	}

	gitDir := cmp.Or(o.Value("--git-dir"), c.Getenv("GIT_DIR"))
	workTree := cmp.Or(o.Value("--work-tree"), c.Getenv("GIT_WORK_TREE"))
	g.targets = slices.Compact([]string{shell.Join(g.dir, gitDir), shell.Join(g.dir, workTree)})
	return g
}

func (j *judgement) git(c shell.Call) error {
	g := readGitCall(c)
	asksForHelp := len(g.rest) > 0 && shell.Among(g.rest[0], "-h --help")
	if g.verb == "" || !shell.Known(g.verb) || asksForHelp || shell.Among(g.verb, gitReaders) {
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
	if j.actsOnScratch(g, o) {
		return j.scratchGit(g, o)
	}

	rule := verb.rule(gitArgs{o, j, g.dir})
	if rule != nil && slices.ContainsFunc(g.settings, isLockSetting) {
		return j.check(tamper)
	}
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

// gitFiles judges the verbs that name files or run commands.
func (j *judgement) gitFiles(g gitCall, o shell.Options) error {
	switch {
	case g.verb == "rm" && !o.Has("--cached -n --dry-run"):
		for _, operand := range o.Operands {
			for _, path := range shell.Glob(shell.Join(g.dir, operand)) {
				// Git keeps what it removes, so this is judged as moving the file away.
				if err := j.moveAway(j.resolveName(path)); err != nil {
					return err
				}
			}
		}
	case g.verb == "mv":
		g.Name = "mv"
		g.Dir = g.dir
		return j.transfer(g.Call, o)
	case g.verb == "worktree" && o.Operand(0) == "add":
		j.worktrees = append(j.worktrees, j.resolve(shell.Join(g.dir, o.Operand(1))))
	case g.verb == "submodule" && slices.Contains(g.rest, "foreach"):
		return g.Script(g.dir, g.foreachScript())
	case g.verb == "rebase":
		return g.Script(g.dir, strings.Join(o.Values("-x --exec"), "\n"))
	}
	return nil
}

// foreachScript returns what `git submodule foreach` would run.
func (g gitCall) foreachScript() string {
	return strings.Join(shell.LeadingOptions(g.rest[slices.Index(g.rest, "foreach")+1:], "").Operands, " ")
}

// gitAlias judges what the person's alias, or one given with -c, stands for.
func (j *judgement) gitAlias(g gitCall) error {
	dir := g.dir
	if !disk.Exists(dir) {
		dir = j.Top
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

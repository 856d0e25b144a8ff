package guard

import (
	"cmp"
	"net"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"leopold/internal/disk"
	"leopold/internal/lock/shell"
	"leopold/internal/project"
)

// This file serves the second layer's shim for git.

// unlockedGit are the common commands that move no ref of the project's and discard nothing, whatever their arguments.
const unlockedGit = gitReaders + " init clone add stage mv apply config update-index write-tree commit-tree mktree"

// UnlockedGit returns git's commands that a script may run unasked.
func UnlockedGit() []string { return strings.Fields(unlockedGit) }

// ScriptGit judges the arguments with which a script is about to run git in dir. Remotes are the addresses of the
// project's remotes. The error is nil or an *agent.Denial.
//
// A script has more room than a typed command, since build tools and test suites keep repositories of their own
// in all sorts of places: only the project's repository, and pushes that leave the machine, are locked.
func (g *Guard) ScriptGit(dir string, args, remotes []string) error {
	argv := append([]string{"git", "-C", dir}, args...)
	return g.judge("git "+strings.Join(args, " "), func(j *judgement) error {
		return shell.WalkProgram(argv, scriptGit{j, remotes})
	})
}

// scriptGit is the shell.Visitor of ScriptGit. It also hears what an alias stands for.
type scriptGit struct {
	j       *judgement
	remotes []string
}

func (scriptGit) Redirect(shell.Output) error { return nil }

func (scriptGit) Assign(_, _ string) error { return nil }

func (s scriptGit) Call(c shell.Call) error {
	g := readGitCall(c)
	asksForHelp := len(g.rest) > 0 && shell.Among(g.rest[0], "-h --help")
	if c.Name != "git" || g.verb == "" || asksForHelp || shell.Among(g.verb, unlockedGit) {
		return nil
	}

	verb, known := gitVerbs()[g.verb]
	args := gitArgs{shell.ParseOptions(g.rest, verb.valued), s.j, g.dir}
	nearProject := slices.ContainsFunc(g.targets, s.inCheckout)
	switch {
	case !known && nearProject:
		return s.j.gitAlias(g)
	case !known || !nearProject && g.verb != "push":
		return nil
	case g.verb == "submodule" && slices.Contains(g.rest, "foreach"):
		return g.Script(g.dir, g.foreachScript()) // What git itself starts passes no shim.
	}

	rule := scriptRule(g.verb, verb, args)
	if rule.unlockedBy(s.j.site.Tokens) {
		return nil
	}
	if nearProject && s.actsOnProject(g) {
		return s.j.check(ruleIf(g.verb != "clean" || !cleansOnlyBuildOutput(g, args.Options), rule))
	}
	return s.j.check(ruleIf(g.verb == "push" && s.pushesOut(g, args.Operand(0)), rule))
}

// scriptRule returns the verb's rule, unless that is only about what a worker may type.
func scriptRule(name string, verb gitVerb, a gitArgs) *Rule {
	switch rule := verb.rule(a); name {
	case "remote":
		return nil // The shim judges each push, wherever it is pointed.
	case "worktree":
		// A script may have a detached one of its own anywhere. The hook stops the branch that it might make.
		path := a.j.resolve(shell.Join(a.dir, a.Operand(1)))
		return ruleIf(rule == otherCheckout && (a.j.zone(path) == foreignZone || isOnBranch(path)), rule)
	default:
		return rule
	}
}

func isOnBranch(worktree string) bool {
	_, err := askGit(worktree, "symbolic-ref", "--quiet", "HEAD")
	return err == nil
}

// ask puts a question to the repository that the command would act on.
func (g gitCall) ask(args ...string) (string, error) {
	return askGit("", slices.Concat(g.globals, args)...)
}

// inCheckout reports, without starting git, whether dir lies in a checkout of the project or of a submodule.
func (s scriptGit) inCheckout(dir string) bool {
	found, _ := project.Find(dir) // Its CommonDir is empty outside a repository.
	return s.isProjectGitDir(found.CommonDir) || s.isProjectGitDir(dir)
}

// actsOnProject asks git, which knows of bare repositories inside a checkout and of variables that end its search.
func (s scriptGit) actsOnProject(g gitCall) bool {
	// Git fails where there is no working tree, or no repository, and has then printed all that there is.
	found, _ := g.ask("rev-parse", "--path-format=absolute", "--git-common-dir", "--show-toplevel")
	gitDir, top, _ := strings.Cut(found, "\n")
	return s.isProjectGitDir(gitDir) || top != "" && disk.Exists(filepath.Join(top, ".git")) && s.inCheckout(top)
}

// isProjectGitDir reports whether dir is the project's git directory or lies in it, however its path is spelled.
func (s scriptGit) isProjectGitDir(dir string) bool {
	for ; filepath.IsAbs(dir) && dir != "/"; dir = filepath.Dir(dir) {
		// A checkout in git's directory is a repository in its own right, unless its .git leads back there.
		if disk.Exists(filepath.Join(dir, ".git")) {
			return false
		}
		if disk.SameFile(dir, s.j.site.Project.CommonDir) {
			return true
		}
	}
	return false
}

// cleansOnlyBuildOutput reports whether `git clean` would lose nothing, as in the `clean` task of many monorepos.
func cleansOnlyBuildOutput(g gitCall, o shell.Options) bool {
	// Only the script of an alias or of foreach is walked in a directory, and git runs that in another.
	if shell.Known(g.Dir) {
		return false
	}
	if o.Has("-e --exclude") && !o.Has("-x") { // The patterns change what counts as ignored.
		return false
	}

	all := func(harmless func(path string) bool, which ...string) bool {
		list := []string{"ls-files", "-z", "--full-name", "--others", "--directory", "--exclude-standard"}
		out, err := g.ask(slices.Concat(list, which, []string{"--"}, o.Operands)...)
		paths := strings.FieldsFunc(out, func(r rune) bool { return r == 0 })
		return err == nil && !slices.ContainsFunc(paths, func(path string) bool { return !harmless(path) })
	}
	sparesUntracked := o.Has("-X") || all(func(string) bool { return false }, "--no-empty-directory")
	return sparesUntracked && (!o.Has("-x -X") || all(project.IsBuildOutput, "--ignored"))
}

// pushesOut reports whether a push from another repository, such as a clone that a deploy script has made,
// leaves the machine or reaches the project or one of its remotes.
func (s scriptGit) pushesOut(g gitCall, remote string) bool {
	if remote == "" {
		names, _ := g.ask("remote") // With no remote, the push has nowhere to go.
		return slices.ContainsFunc(strings.Fields(names), func(name string) bool { return s.pushesOut(g, name) })
	}

	addresses, err := g.ask("remote", "get-url", "--push", "--all", "--", remote)
	if err != nil { // It is an address, which the configuration may rewrite.
		rewritten, _ := g.ask("ls-remote", "--get-url", "--", remote)
		addresses = cmp.Or(rewritten, remote)
	}
	return slices.ContainsFunc(strings.Split(addresses, "\n"), func(address string) bool {
		return s.isReal(g.dir, address)
	})
}

// isReal reports whether an address is more than a test's stand-in for a remote.
func (s scriptGit) isReal(dir, address string) bool {
	host, path := splitGitAddress(address)
	if host != "" {
		isLoopback := host == "localhost" || net.ParseIP(host).IsLoopback()
		return !isLoopback || slices.Contains(s.remotes, address)
	}

	path = shell.Join(dir, path)
	isRemote := func(remote string) bool {
		_, remotePath := splitGitAddress(remote)
		return disk.SameFile(path, shell.Join(s.j.site.Project.Top, remotePath))
	}
	isCheckout := disk.Exists(filepath.Join(path, ".git")) && s.inCheckout(path)
	return isCheckout || s.isProjectGitDir(filepath.Clean(path)) || slices.ContainsFunc(s.remotes, isRemote)
}

// splitGitAddress reads the forms of git-push(1): a URL, [USER@]HOST:PATH, or a path, which has no host.
func splitGitAddress(address string) (host, path string) {
	if path, isFile := strings.CutPrefix(address, "file://"); isFile {
		return "", path
	}
	if parsed, err := url.Parse(address); err == nil && parsed.Host != "" {
		return parsed.Hostname(), parsed.Path
	}
	if host, path, found := strings.Cut(address, ":"); found && !strings.Contains(host, "/") {
		return host[strings.LastIndexByte(host, '@')+1:], path
	}
	return "", address
}

package guard

import (
	"slices"
	"strings"
	"sync"

	"leopold/internal/disk"
	"leopold/internal/lock/shell"
)

// gitReaders are the common verbs that change nothing. An alias cannot hide them, so git need not be asked.
const gitReaders = "status diff log show blame annotate grep shortlog describe whatchanged range-diff cherry " +
	"help version rev-parse rev-list ls-files ls-tree ls-remote cat-file for-each-ref show-ref show-branch " +
	"name-rev merge-base merge-tree diff-tree diff-index diff-files check-ignore check-attr check-ref-format " +
	"count-objects fsck verify-commit verify-tag archive bundle format-patch hash-object var"

// A gitVerb says which rule a git command falls under.
type gitVerb struct {
	names string
	rule  func(gitArgs) *Rule
	// valued are its options that take a value.
	valued string
	// edits says that even its free forms change the index or the files.
	edits bool
}

// gitArgs are the arguments after the verb.
type gitArgs struct {
	shell.Options
	j   *judgement
	dir string
}

// Options that take a value.
const (
	commitOptions = "-m -F -C -c -t --message --file --author --date --trailer"
	refFilters    = "--contains --no-contains --merged --no-merged --points-at"
)

var gitVerbs = sync.OnceValue(func() map[string]gitVerb {
	verbs := map[string]gitVerb{}
	for _, verb := range []gitVerb{
		{names: "commit", rule: unless("--dry-run", History), valued: commitOptions},
		{names: "merge cherry-pick revert am pull update-ref", rule: always(History)},
		{names: "filter-branch filter-repo fast-import quiltimport", rule: always(History)},
		{names: "rebase", rule: unless("--show-current-patch", History), valued: "-x --exec"},
		{names: "switch", rule: switchRule, valued: "-c -C"},
		{names: "checkout", rule: checkoutRule, valued: "-b -B --orphan"},
		{names: "branch", rule: branchRule, valued: "--sort --format " + refFilters},
		{names: "tag", rule: tagRule, valued: "-m -F -u --sort --format " + refFilters},
		{names: "reset", rule: resetRule, edits: true},
		{names: "symbolic-ref", rule: symbolicRefRule, valued: "-m"},
		{names: "replace", rule: except("", History)},
		{names: "notes", rule: except("list show get-ref", History), valued: "--ref"},
		{names: "bisect", rule: except("log view visualize terms help", History)},
		{names: "fetch", rule: fetchRule},
		{names: "worktree", rule: worktreeRule, valued: "-b -B --reason"},
		{names: "push send-pack http-push", rule: pushRule, valued: "-o --push-option --receive-pack --exec"},
		{names: "subtree", rule: subtreeRule, valued: "-P --prefix"},
		{names: "lfs", rule: lfsRule},
		{names: "stash", rule: stashRule, valued: "-m --message"},
		{names: "clean", rule: unless("-n --dry-run", Discard), valued: "-e --exclude"},
		{names: "restore", rule: restoreRule, valued: "-s --source", edits: true},
		{names: "rm", rule: rmRule, edits: true},
		{names: "read-tree", rule: when("-u", Discard), edits: true},
		{names: "checkout-index", rule: checkoutIndexRule},
		{names: "submodule", rule: submoduleRule},
		{names: "reflog", rule: on("expire delete drop", gitInternals)}, // A reflog keeps Leopold's checkpoints.
		{names: "remote", rule: remoteRule},
		{names: "config", rule: configRule, valued: "-f --file --type --default --blob"},
		{names: "add stage mv update-index sparse-checkout", rule: always(nil), edits: true},
		{names: "apply", rule: applyRule},
		{names: "gc prune repack pack-refs maintenance write-tree commit-tree mktree", rule: always(nil)},
	} {
		for name := range strings.SplitSeq(verb.names, " ") {
			verbs[name] = verb
		}
	}
	return verbs
})

func ruleIf(condition bool, rule *Rule) *Rule {
	if condition {
		return rule
	}
	return nil
}

func always(rule *Rule) func(gitArgs) *Rule { return func(gitArgs) *Rule { return rule } }

// The functions when and unless make a rule depend on options; on and except make it depend on the subcommand.

func when(options string, rule *Rule) func(gitArgs) *Rule {
	return func(a gitArgs) *Rule { return ruleIf(a.Has(options), rule) }
}

func unless(options string, rule *Rule) func(gitArgs) *Rule {
	return func(a gitArgs) *Rule { return ruleIf(!a.Has(options), rule) }
}

func on(subcommands string, rule *Rule) func(gitArgs) *Rule {
	return func(a gitArgs) *Rule { return ruleIf(shell.Among(a.Operand(0), subcommands), rule) }
}

func except(subcommands string, rule *Rule) func(gitArgs) *Rule {
	return func(a gitArgs) *Rule {
		return ruleIf(len(a.Operands) > 0 && !shell.Among(a.Operand(0), subcommands), rule)
	}
}

// namesFile tells a path from a revision, for the verbs that take either.
func (a gitArgs) namesFile(operand string) bool {
	if shell.IsGlob(operand) || strings.HasPrefix(operand, ":") || disk.Exists(shell.Join(a.dir, operand)) {
		return true
	}
	deleted, _ := askGit(a.dir, "ls-files", "--with-tree=HEAD", "--", operand) // What git cannot find is no file.
	return deleted != ""
}

func switchRule(a gitArgs) *Rule {
	if a.Has("-f --force --discard-changes") {
		return Discard
	}
	return History
}

func checkoutRule(a gitArgs) *Rule {
	hasPaths := a.Separator >= 0 && len(a.Operands) > a.Separator
	switch {
	case a.Has("-f --force -p --patch --ours --theirs --pathspec-from-file"), hasPaths:
		return Discard
	case a.Has("-b -B --orphan -d --detach -t --track"), a.Separator > 0:
		return History
	case len(a.Operands) == 0:
		return nil
	case len(a.Operands) > 1 || !shell.Known(a.Operand(0)) || a.namesFile(a.Operand(0)):
		return Discard
	}
	return History
}

func resetRule(a gitArgs) *Rule {
	if a.Has("--hard --merge --keep") {
		return Discard
	}

	unstages := len(a.Operands) != 1 || a.Separator == 0 || shell.Among(a.Operand(0), "HEAD @") || a.Has("-p --patch")
	return ruleIf(!unstages && (a.Has("--soft") || !a.namesFile(a.Operand(0))), History)
}

func branchRule(a gitArgs) *Rule {
	changes := a.Has("-d -D -m -M -c -C -f --delete --move --copy --force")
	lists := a.Has("-l --list -a --all -r --remotes " + refFilters)
	creates := len(a.Operands) > 0 && !lists && !a.Has("-u --set-upstream-to --unset-upstream")
	return ruleIf(changes || creates, History)
}

func tagRule(a gitArgs) *Rule {
	return ruleIf(len(a.Operands) > 0 && !a.Has("-l --list -n -v --verify "+refFilters), History)
}

func symbolicRefRule(a gitArgs) *Rule {
	return ruleIf(len(a.Operands) > 1 || a.Has("-d --delete"), History)
}

func fetchRule(a gitArgs) *Rule {
	return ruleIf(slices.ContainsFunc(a.From(1), movesLocalRef), History)
}

// movesLocalRef reports whether an operand of `git fetch` is a refspec that writes a ref of the person's.
func movesLocalRef(operand string) bool {
	remote, local, _ := strings.Cut(operand, ":")
	isAddress := strings.HasPrefix(local, "/") || strings.HasSuffix(local, ".git")
	fetchesTags := remote == local && strings.HasPrefix(local, "refs/tags/") // What --tags stands for.
	return local != "" && !isAddress && !fetchesTags && !strings.HasPrefix(local, "refs/remotes/")
}

func worktreeRule(a gitArgs) *Rule {
	if !shell.Among(a.Operand(0), "add remove move") {
		return nil
	}

	path := a.j.resolve(shell.Join(a.dir, a.Operand(1)))
	scratch := a.j.zone(path) == tempZone && a.j.contentsRule(path) == nil
	if a.Operand(0) != "add" {
		return ruleIf(!scratch, otherCheckout)
	}

	makesBranch := a.Has("-b -B --orphan") || len(a.Operands) < 3 && !a.Has("-d --detach")
	return ruleIf(makesBranch || !scratch, History)
}

// remoteRule keeps a pushurl from being set, as the second layer knows only those that were there at launch.
func remoteRule(a gitArgs) *Rule {
	return ruleIf(a.Operand(0) == "set-url" && a.Has("--push"), gitInternals)
}

func pushRule(a gitArgs) *Rule {
	if a.Has("-n --dry-run") && !a.Has("--no-dry-run") {
		return nil
	}

	overwrites := func(refspec string) bool {
		return strings.HasPrefix(refspec, "+") || strings.HasPrefix(refspec, ":") && refspec != ":"
	}
	forces := a.Has("-f --force --force-with-lease -d --delete --mirror --prune")
	if forces || slices.ContainsFunc(a.Operands, overwrites) {
		return ForcePush
	}
	return Push
}

func subtreeRule(a gitArgs) *Rule {
	if a.Operand(0) == "push" {
		return Push
	}
	return History
}

func lfsRule(a gitArgs) *Rule {
	if a.Operand(0) == "push" {
		return Push
	}
	return ruleIf(a.Operand(0) == "migrate" && a.Operand(1) != "info", History)
}

func stashRule(a gitArgs) *Rule {
	return ruleIf(a.Separator == 0 || !shell.Among(a.Operand(0), "list show create"), Stash)
}

func restoreRule(a gitArgs) *Rule {
	return ruleIf(!a.Has("-S --staged") || a.Has("-W --worktree"), Discard)
}

func rmRule(a gitArgs) *Rule {
	return ruleIf(a.Has("-f --force") && !a.Has("--cached -n --dry-run"), Discard)
}

func checkoutIndexRule(a gitArgs) *Rule {
	return ruleIf(a.Has("-f --force") && !a.Has("--prefix"), Discard)
}

func submoduleRule(a gitArgs) *Rule {
	return ruleIf(shell.Among(a.Operand(0), "update deinit") && a.Has("-f --force"), Discard)
}

func applyRule(a gitArgs) *Rule {
	if a.Has("--check --stat --numstat --summary") && !a.Has("--apply") {
		return nil
	}
	return a.j.changeRule(a.j.resolve(a.dir))
}

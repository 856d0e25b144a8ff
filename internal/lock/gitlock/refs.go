package gitlock

import (
	"cmp"
	"context"
	"os"
	"slices"
	"strings"
	"sync"

	"leopold/internal/disk"
	"leopold/internal/lock/guard"
)

// A refUpdate moves a ref from one object to another. An id of all zeros stands for none, or for one that git left out.
type refUpdate struct{ ref, from, to string }

// readTransaction reads the input of the reference-transaction hook, whose rows are OLD NEW REF.
func readTransaction(input string) []refUpdate {
	var updates []refUpdate
	for _, row := range rows(input, 3) {
		updates = append(updates, refUpdate{ref: row[2], from: row[0], to: row[1]})
	}
	return updates
}

// checkUpdates judges a reference transaction.
func (l *Lock) checkUpdates(ctx context.Context, updates []refUpdate) error {
	current := sync.OnceValue(func() map[string]string { return currentValues(ctx, updates) })
	isBranch := func(u refUpdate) bool { return strings.HasPrefix(u.ref, "refs/heads/") }

	for _, update := range updates {
		ref := update.ref
		rule := refRule(ref)
		if rule.Check(l.Tokens, ref) == nil {
			continue
		}

		var moves bool
		switch ref {
		case "ORIG_HEAD":
			return l.check(rule, "git "+os.Getenv("GIT_REFLOG_ACTION"))
		case "HEAD":
			moves = !slices.ContainsFunc(updates, isBranch) && movesHead(ctx, update.to)
		default:
			fetchesNewTag := gitVerb() == "fetch" && strings.HasPrefix(ref, "refs/tags/") && current()[ref] == ""
			moves = !fetchesNewTag && update.changes(ctx, current()[ref])
		}
		if moves {
			update.switchFilesBack(ctx)
			return l.check(rule, "git "+cmp.Or(gitVerb(), "update-ref")+" ("+ref+")")
		}
	}
	return nil
}

// switchFilesBack undoes the work of a checkout or a switch whose update is refused. Git changes the files first,
// so they would be another branch's under this one's name. Uncommitted edits are carried back with them.
func (u refUpdate) switchFilesBack(ctx context.Context) {
	if verb := gitVerb(); verb == "checkout" || verb == "switch" {
		askGit(ctx, "read-tree", "-m", "-u", strings.TrimPrefix(u.to, "ref:"), "HEAD")
	}
}

// traceEnv switches git's tracing on, to nowhere: only then does git tell a hook which command runs it.
func traceEnv() []string {
	if os.Getenv("GIT_TRACE2") != "" {
		return nil
	}
	return []string{"GIT_TRACE2=" + os.DevNull}
}

// gitVerb returns the command that runs this hook, or "". Git names those above it too, as in pull/fetch.
func gitVerb() string {
	verbs := os.Getenv("GIT_TRACE2_PARENT_NAME")
	return verbs[strings.LastIndexByte(verbs, '/')+1:]
}

// refRule returns the rule against changing a ref, or nil.
func refRule(ref string) *guard.Rule {
	switch action := os.Getenv("GIT_REFLOG_ACTION"); {
	case ref == "ORIG_HEAD" && (strings.HasPrefix(action, "merge ") || strings.HasPrefix(action, "pull")):
		// A merge sets it first. Refused only at the branch, it would leave the files merged.
		return guard.History
	case ref == "refs/stash" && os.Getenv(inHookVariable) == "":
		// The project's hooks may stash, as lint-staged does, when they run for a commit that is allowed.
		return guard.Stash
	case strings.HasPrefix(ref, "refs/remotes/") || strings.HasPrefix(ref, "refs/prefetch/"):
		return nil
	case ref == "HEAD" || strings.HasSuffix(ref, "/HEAD") || strings.HasPrefix(ref, "refs/"):
		return guard.History
	}
	return nil
}

// currentValues maps refs to their objects. Git gives a hook the old value only where the caller named one.
func currentValues(ctx context.Context, updates []refUpdate) map[string]string {
	args := []string{"for-each-ref", "--format=%(objectname) %(refname)"}
	if len(updates) == 1 {
		args = append(args, updates[0].ref)
	}

	values := map[string]string{}
	for _, row := range rows(askGit(ctx, args...), 2) {
		values[row[1]] = row[0]
	}
	return values
}

// changes reports whether the update leaves the ref with another value than its current one, which is "" for none.
func (u refUpdate) changes(ctx context.Context, current string) bool {
	switch {
	case !isZero(u.to):
		return u.to != current
	case current == "":
		return false
	case isZero(u.from) || disk.Exists(gitPath(ctx, "reftable")):
		return true
	}

	// `git pack-refs` deletes the loose copy of what it has packed. A real deletion also locks the packed refs.
	return disk.Exists(gitPath(ctx, "packed-refs.lock"))
}

// movesHead reports whether a transaction that changes no branch moves or detaches this worktree's HEAD.
func movesHead(ctx context.Context, to string) bool {
	// `git worktree add` sets the HEAD of the new worktree, which has none yet or is not the one that is asked.
	at := askGit(ctx, "rev-parse", "--quiet", "--verify", "HEAD")
	if isZero(at) || gitVerb() == "worktree" {
		return false
	}
	if !disk.Exists(gitPath(ctx, "HEAD.lock")) && !disk.Exists(gitPath(ctx, "reftable")) {
		return false
	}

	if branch := askGit(ctx, "symbolic-ref", "--quiet", "HEAD"); branch != "" {
		return to != "ref:"+branch
	}
	return to != at
}

func gitPath(ctx context.Context, name string) string {
	return askGit(ctx, "rev-parse", "--git-path", name)
}

package workspace

import (
	"context"
	"errors"
	"os"
	"slices"
	"strings"

	"leopold/internal/git"
)

// spareIgnored drops the deletion of untracked files that to ignores. Such a file is missing
// from that tree because of a rule, not because anyone deleted it, and it may be someone's .env.
func (w *Workspace) spareIgnored(ctx context.Context, deltas []delta, to Tree) ([]delta, error) {
	var deleted []string
	rules, newRules := map[string]bool{".gitignore": true}, false
	for _, d := range deltas {
		if isIgnoreFile(d.path) {
			newRules = true
		} else if !d.after.exists() {
			deleted = append(deleted, d.path)
			for dir := range parents(d.path) {
				rules[dir+"/.gitignore"] = true
			}
		}
	}
	if !newRules || len(deleted) == 0 {
		return deltas, nil
	}
	ix, err := w.newIndex()
	if err != nil {
		return nil, err
	}
	defer ix.discard()
	ruleFiles, err := w.repo.pick(ctx, to, func(file string) bool { return rules[file] })
	if err != nil {
		return nil, err
	}
	staged, err := ix.stage(ctx, ruleFiles)
	if err = errors.Join(err, os.MkdirAll(staged, 0o700)); err != nil {
		return nil, err
	}
	ignored, err := ignoredAmong(ctx, inWorkTree(w.git, staged, w.gitDir), deleted)
	if err != nil {
		return nil, err
	}
	tracked, err := w.tracked(ctx, ignored)
	matched := setOf(ignored)
	return slices.DeleteFunc(deltas, func(d delta) bool { return matched[d.path] && !tracked[d.path].exists() }), err
}

// ignoredAmong returns those of files that an ignore rule matches, tracked or not.
func ignoredAmong(ctx context.Context, g git.Runner, files []string) ([]string, error) {
	if len(files) == 0 {
		return nil, nil
	}
	// This command refuses literal pathspecs; the prefix keeps a leading colon from being magic.
	relative := make([]string, len(files))
	for i, file := range files {
		relative[i] = "./" + file
	}
	var ignored []string
	err := g.WithEnv("GIT_LITERAL_PATHSPECS=0", "GIT_FLUSH=0").WithRecords(relative).EachRecord(ctx, func(record string) {
		ignored = append(ignored, strings.TrimPrefix(record, "./"))
	}, "check-ignore", "--no-index", "-z", "--stdin") // With the index, each path would cost a pass over all of it.
	if git.SaidNo(err) {
		return nil, nil
	}
	return ignored, err
}

package workspace

import (
	"context"
	"os"
	"slices"
	"strings"

	"leopold/internal/git"
)

// keepIgnoredFiles drops the deletion of untracked files that the tree to ignores. Such a file is missing
// from that tree because of a rule, not because anyone deleted it, and it may be someone's .env.
func (w *Workspace) keepIgnoredFiles(ctx context.Context, deltas []delta, to Tree) ([]delta, error) {
	var deleted []string
	rulesChange := false
	for _, d := range deltas {
		if isIgnoreFile(d.path) {
			rulesChange = true
		} else if !d.after.exists() {
			deleted = append(deleted, d.path)
		}
	}
	if !rulesChange || len(deleted) == 0 {
		return deltas, nil
	}

	ignored, err := w.ignoredIn(ctx, to, deleted)
	if err != nil {
		return nil, err
	}
	tracked, err := w.tracked(ctx, ignored)
	if err != nil {
		return nil, err
	}

	isIgnored := setOf(ignored)
	return slices.DeleteFunc(deltas, func(d delta) bool { return isIgnored[d.path] && !tracked[d.path].exists() }), nil
}

// ignoredIn is ignoredAmong by the .gitignore files of a tree, in place of those on the disk.
func (w *Workspace) ignoredIn(ctx context.Context, tree Tree, files []string) ([]string, error) {
	applies := map[string]bool{".gitignore": true}
	for _, file := range files {
		for dir := range parents(file) {
			applies[dir+"/.gitignore"] = true
		}
	}
	ruleFiles, err := w.repo.entriesOf(ctx, tree, func(file string) bool { return applies[file] })
	if err != nil {
		return nil, err
	}

	ix, err := w.newIndex()
	if err != nil {
		return nil, err
	}
	defer ix.discard()
	dir, err := ix.checkOut(ctx, ruleFiles)
	if err != nil {
		return nil, err
	}
	if err := os.MkdirAll(dir, 0o700); err != nil { // The tree may have no rules at all.
		return nil, err
	}
	return ignoredAmong(ctx, inWorkTree(w.git, dir, w.gitDir), files)
}

// ignoredAmong returns those of files that an ignore rule matches, tracked or not.
func ignoredAmong(ctx context.Context, g git.Runner, files []string) ([]string, error) {
	if len(files) == 0 {
		return nil, nil
	}

	// This command refuses literal pathspecs. The prefix keeps git from reading a leading colon as an option.
	relative := make([]string, len(files))
	for i, file := range files {
		relative[i] = "./" + file
	}
	g = g.WithEnv("GIT_LITERAL_PATHSPECS=0", "GIT_FLUSH=0").WithRecords(relative)

	// With the index, each path would cost a pass over all of it.
	var ignored []string
	err := g.EachRecord(ctx, func(record string) {
		ignored = append(ignored, strings.TrimPrefix(record, "./"))
	}, "check-ignore", "--no-index", "-z", "--stdin")
	if git.SaidNo(err) {
		return nil, nil
	}
	return ignored, err
}

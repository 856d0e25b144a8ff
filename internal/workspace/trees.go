package workspace

import (
	"context"
	"fmt"
	"strings"
)

// A FileFilter chooses files by their paths from the top level.
type FileFilter func(file string) bool

// OneOf returns the filter that chooses just those files.
func OneOf(files []string) FileFilter {
	set := setOf(files)
	return func(file string) bool { return set[file] }
}

func everyFile(string) bool { return true }

// Changed returns the files in which two trees differ. A renamed file counts under both its names.
func (r *Repo) Changed(ctx context.Context, from, to Tree) ([]string, error) {
	if from == to {
		return nil, nil
	}
	deltas, err := r.deltas(ctx, from, to)
	return pathsOf(deltas), err
}

func pathsOf(deltas []delta) []string {
	paths := make([]string, len(deltas))
	for i, d := range deltas {
		paths[i] = d.path
	}
	return paths
}

// Graft returns onto with some files as they are in from. The result is not saved from git gc.
func (r *Repo) Graft(ctx context.Context, onto, from Tree, wanted FileFilter) (Tree, error) {
	edits, err := r.edits(ctx, onto, from, wanted)
	if err != nil || len(edits) == 0 {
		return onto, err
	}

	ix, err := r.checkout.newIndex()
	if err != nil {
		return "", err
	}
	defer ix.discard()

	if err := ix.git.Run(ctx, "read-tree", string(onto)); err != nil {
		return "", fmt.Errorf("read the tree %s: %w", Short(onto), err)
	}
	if err := ix.put(ctx, edits); err != nil {
		return "", fmt.Errorf("take files from the tree %s: %w", Short(from), err)
	}
	return ix.writeTree(ctx)
}

// edits returns the versions in to of the wanted files that differ in from.
func (r *Repo) edits(ctx context.Context, from, to Tree, wanted FileFilter) (map[string]version, error) {
	deltas, err := r.deltas(ctx, from, to)
	edits := map[string]version{}
	for _, d := range deltas {
		if wanted(d.path) {
			edits[d.path] = d.after
		}
	}
	return edits, err
}

// Has reports whether git still has all of trees. It prunes checkpoints after about a month.
func (r *Repo) Has(ctx context.Context, trees ...Tree) (bool, error) {
	var ids strings.Builder
	for _, tree := range trees {
		ids.WriteString(string(tree) + "\n")
	}

	kinds, err := r.git.WithInput(ids.String()).Text(ctx, "cat-file", "--batch-check=%(objecttype)")
	if err != nil {
		return false, fmt.Errorf("look for checkpoints: %w", err)
	}
	return strings.Count(kinds+"\n", "tree\n") == len(trees), nil
}

// Files returns the wanted files of a tree.
func (r *Repo) Files(ctx context.Context, tree Tree, wanted FileFilter) ([]string, error) {
	entries, err := r.entriesOf(ctx, tree, wanted)
	return pathsOf(entries), err
}

// mostNamed is how many paths are put on git's command line. For more, it lists the whole tree.
const mostNamed = 50

// versions returns what tree, which may be "", holds for a few files.
func (r *Repo) versions(ctx context.Context, tree Tree, files []string) (map[string]version, error) {
	if tree == "" || len(files) == 0 {
		return nil, nil
	}

	var named []string
	if len(files) <= mostNamed {
		named = files
	}
	entries, err := r.entriesOf(ctx, tree, OneOf(files), named...)
	versions := map[string]version{}
	for _, d := range entries {
		versions[d.path] = d.after
	}
	return versions, err
}

// entriesOf returns some of tree's files, as the deltas that would add them.
// If any paths are named, git looks only at those.
func (r *Repo) entriesOf(ctx context.Context, tree Tree, wanted FileFilter, named ...string) ([]delta, error) {
	var entries []delta
	err := r.git.EachRecord(ctx, func(record string) {
		// A record is "MODE TYPE OBJECT", a tab and the path.
		if head, file, _ := strings.Cut(record, "\t"); wanted(file) {
			fields := strings.Fields(head)
			entries = append(entries, delta{path: file, after: version{fields[0], fields[2]}})
		}
	}, append([]string{"ls-tree", "-r", "-z", string(tree), "--"}, named...)...)
	if err != nil {
		return nil, fmt.Errorf("list the files of %s: %w", Short(tree), err)
	}
	return entries, nil
}

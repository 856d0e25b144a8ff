package workspace

import (
	"cmp"
	"context"
	"fmt"

	"leopold/internal/git"
	"leopold/internal/lazy"
)

// Merged is the result of a three-way merge.
type Merged struct {
	// Tree holds conflict markers where text collided: ours first, then theirs.
	Tree Tree
	// Conflicts names every path that did not merge, also where no markers can show it.
	Conflicts []string
}

// Merge combines what ours and theirs each changed since base. It touches no file.
func (r *Repo) Merge(ctx context.Context, base, ours, theirs Tree) (Merged, error) {
	switch {
	case base == ours:
		return Merged{Tree: theirs}, nil
	case base == theirs, ours == theirs:
		return Merged{Tree: ours}, nil
	}

	records, err := r.mergeTree(ctx, base, ours, theirs)
	hasConflicts := git.SaidNo(err)
	if len(records) == 0 || err != nil && !hasConflicts {
		if tooOld := r.checkCanMerge(ctx); tooOld != nil {
			err = tooOld
		}
		return Merged{}, fmt.Errorf("merge: %w", err)
	}

	merged := Merged{Tree: Tree(records[0])}
	for _, file := range records[1:] {
		if file != "" {
			merged.Conflicts = append(merged.Conflicts, file)
		}
	}
	return merged, r.protect(ctx, merged.Tree)
}

// mergeTree returns what git merge-tree writes: the merged tree, and then the paths that conflict.
func (r *Repo) mergeTree(ctx context.Context, base, ours, theirs Tree) ([]string, error) {
	// Before git 2.40, merge-tree takes only commits and finds their base by itself.
	root, err := r.commitTree(ctx, base, "", "base")
	if err != nil {
		return nil, err
	}
	args := []string{"merge-tree", "--write-tree", "-z", "--name-only", "--no-messages"}
	for _, side := range []Tree{ours, theirs} {
		commit, err := r.commitTree(ctx, side, root, "side")
		if err != nil {
			return nil, err
		}
		args = append(args, commit)
	}

	return r.git.WithSettings("merge.conflictStyle=merge", "merge.directoryRenames=false").Records(ctx, args...)
}

// checkCanMerge fails if git is too old to merge without a working tree.
func (r *Repo) checkCanMerge(ctx context.Context) error {
	version, err := r.git.Version(ctx)
	if err != nil {
		return err
	}
	if version.Before(2, 38) {
		return fmt.Errorf("this needs git 2.38 or later, and found git version %s; upgrade git", version)
	}
	return nil
}

// commitTree wraps tree in an unsigned commit that no ref leads to. parent may be "".
func (r *Repo) commitTree(ctx context.Context, tree Tree, parent, message string) (string, error) {
	args := []string{"commit-tree", "--no-gpg-sign", "-m", message}
	if parent != "" {
		args = append(args, "-p", parent)
	}
	return r.git.Text(ctx, append(args, string(tree))...)
}

// markerLine matches a conflict's first or last line: of the usual length, or of any length
// with the label that Merge gives it. The middle line is left out, since Markdown underlines a heading the same way.
const markerLine = `^(<{7} |>{7} |[<>]{3,} [0-9a-f]{40})`

var markerPattern = lazy.Regexp("(?m)" + markerLine)

// Markers returns the files that hold more conflict markers in tree than they did in base.
func (r *Repo) Markers(ctx context.Context, base, tree Tree) ([]string, error) {
	suspects, err := r.deltas(ctx, base, tree, "--find-renames", "-G"+markerLine)
	if err != nil {
		return nil, fmt.Errorf("look for conflict markers: %w", err)
	}

	var files []string
	for _, d := range suspects {
		before, beforeErr := r.countMarkers(ctx, d.before)
		after, afterErr := r.countMarkers(ctx, d.after)
		if err := cmp.Or(beforeErr, afterErr); err != nil {
			return nil, fmt.Errorf("look for conflict markers in %s: %w", d.path, err)
		}
		if after > before {
			files = append(files, d.path)
		}
	}
	return files, nil
}

func (r *Repo) countMarkers(ctx context.Context, v version) (int, error) {
	if !v.exists() || v.mode == modeGitlink {
		return 0, nil
	}
	content, err := r.git.Text(ctx, "cat-file", "blob", v.object)
	return len(markerPattern().FindAllStringIndex(content, -1)), err
}

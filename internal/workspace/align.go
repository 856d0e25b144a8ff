package workspace

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"leopold/internal/git"
)

// The disk alone does not say what belongs in a checkpoint. The workspace's own index adds ignored
// files that are tracked all the same, submodules, and the files that a sparse checkout leaves out.
// An alignment records when the private index last took those over, since doing so reads both in full.
type alignment struct {
	valid         bool
	own, excludes stamp
	// missing files belong in the private index as soon as they exist, even if they are ignored.
	missing []string
	// heldFor is the starting tree, if some file belongs for its sake alone.
	heldFor    Tree
	submodules []string
}

// An outline is an index's paths in order, and the few entries that the disk cannot vouch for.
type outline struct {
	files []string
	// pinned are submodules and sparse entries.
	pinned  map[string]entry
	assumed []entry
	brief   []string
}

func (o outline) has(file string) bool {
	_, found := slices.BinarySearch(o.files, file)
	return found
}

func (w *Workspace) outline(ctx context.Context, g git.Runner) (outline, error) {
	o := outline{pinned: map[string]entry{}}
	err := eachEntry(ctx, seeingSparseFiles(g), func(e entry) {
		switch {
		case w.repo.inBrief(e.path):
			o.brief = append(o.brief, e.path)
			return
		case e.sparse || e.mode == modeGitlink:
			e.assumed = false
			o.pinned[e.path] = e
			return
		case e.assumed:
			o.assumed = append(o.assumed, e)
		}
		o.files = append(o.files, e.path)
	})
	return o, err
}

// align brings ix in line with the workspace's own index and the ignore rules, if either may have changed.
func (w *Workspace) align(ctx context.Context, ix *index, start Tree, a *alignment, changed differences) (edited bool, err error) {
	own := stampAt(filepath.Join(w.gitDir, "index"))
	excludes := stampAt(filepath.Join(w.repo.project.CommonDir, "info", "exclude"))
	if a.valid && own == a.own && excludes == a.excludes && (a.heldFor == "" || a.heldFor == start) && !changed.touchRules() {
		return false, nil
	}
	var mine, theirs, begun outline
	var reads errgroup.Group
	reads.Go(func() (err error) { mine, err = w.outline(ctx, ix.git); return err })
	reads.Go(func() (err error) { theirs, err = w.outline(ctx, w.git); return err })
	if start != "" {
		reads.Go(func() (err error) {
			begun.files, err = w.git.Records(ctx, "ls-tree", "-r", "-z", "--name-only", string(start))
			return err
		})
	}
	if err := reads.Wait(); err != nil {
		return false, err
	}
	ignored, err := ignoredAmong(ctx, w.git, slices.DeleteFunc(slices.Clone(mine.files), func(file string) bool {
		return theirs.has(file) || changed[file] && !storable(w.lstat(file))
	}))
	if err != nil {
		return false, err
	}

	respelled := w.respelled(theirs, mine, begun)
	begun.files = slices.DeleteFunc(begun.files, func(file string) bool { return respelled[file] })
	*a = alignment{valid: true, own: own, excludes: excludes}
	a.survey(mine, theirs, begun, start)
	edits, sparse := corrections(mine, theirs)
	for file := range respelled {
		edits[file] = version{}
	}
	for _, file := range ignored {
		if begun.has(file) {
			a.heldFor = start
		} else if !theirs.pinned[file].exists() {
			edits[file] = version{}
		}
	}
	if err = ix.put(ctx, edits); err == nil && len(sparse) > 0 {
		err = ix.git.WithRecords(sparse).Run(ctx, "update-index", "--skip-worktree", "-z", "--stdin")
	}
	return len(edits) > 0, err
}

// respelled returns the files of others that theirs has under another letter case, after git mv.
// Where the file system ignores case, the old name still seems to exist.
func (w *Workspace) respelled(theirs outline, others ...outline) map[string]bool {
	untracked, respelled := map[string]string{}, map[string]bool{}
	for _, other := range others {
		for _, file := range other.files {
			if !theirs.has(file) {
				untracked[strings.ToLower(file)] = file
			}
		}
	}
	for _, file := range theirs.files {
		if old, ok := untracked[strings.ToLower(file)]; ok && w.sameFile(old, file) {
			respelled[old] = true
		}
	}
	return respelled
}

// survey notes the submodules, and the files of theirs and of the starting tree that mine lacks.
func (a *alignment) survey(mine, theirs, begun outline, start Tree) {
	for file, e := range theirs.pinned {
		if e.mode == modeGitlink {
			a.submodules = append(a.submodules, file)
		}
	}
	for _, file := range theirs.files {
		if !mine.has(file) {
			a.missing = append(a.missing, file)
		}
	}
	for _, file := range begun.files {
		if !mine.has(file) && !theirs.has(file) && !theirs.pinned[file].exists() {
			a.missing, a.heldFor = append(a.missing, file), start
		}
	}
}

// corrections returns the edits that give mine the pinned entries of theirs and nothing else
// that is special, and which of those entries are sparse.
func corrections(mine, theirs outline) (edits map[string]version, sparse []string) {
	edits = map[string]version{}
	for _, file := range mine.brief {
		edits[file] = version{}
	}
	for _, e := range mine.assumed {
		edits[e.path] = e.version // Setting an entry clears its marks.
	}
	for file := range mine.pinned {
		if !theirs.pinned[file].exists() {
			edits[file] = version{}
		}
	}
	for file, e := range theirs.pinned {
		if mine.pinned[file] != e {
			if edits[file] = e.version; e.sparse {
				sparse = append(sparse, file)
			}
		}
	}
	return edits, sparse
}

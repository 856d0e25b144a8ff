package workspace

import (
	"context"
	"hash/maphash"
	"iter"
	"maps"
	"path/filepath"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"
)

// The disk alone does not say what belongs in a checkpoint. The workspace's own index adds ignored
// files that are tracked all the same, submodules, and the files that a sparse checkout leaves out.
// An alignment records when the private index last took those over, since doing so reads both in full.
type alignment struct {
	done          bool
	own, excludes stamp
	// digest sums up the workspace's own index. Git rewrites that file far more often than this changes.
	digest uint64
	// forced holds the ignored files that belong in a checkpoint, and says whether each is in the private index.
	forced map[string]bool
	// heldFor is the tree for whose sake alone some file is in forced.
	heldFor    Tree
	submodules []string
}

// missing yields the files that belong in the private index as soon as they exist. git status is silent about them.
func (a *alignment) missing() iter.Seq[string] {
	return func(yield func(string) bool) {
		for file, held := range a.forced {
			if !held && !yield(file) {
				return
			}
		}
	}
}

// note keeps forced true to the private index.
func (a *alignment) note(found findings) {
	a.forced = maps.Clone(a.forced) // The last memo stays in force if this checkpoint is not saved.
	for _, file := range found.present {
		if _, ok := a.forced[file]; ok {
			a.forced[file] = true
		}
	}
	for file := range found.gone {
		if _, ok := a.forced[file]; ok {
			a.forced[file] = false
		}
	}
}

// An outline holds the few entries of an index that the disk cannot vouch for.
type outline struct {
	digest uint64
	// pinned are submodules and sparse entries.
	pinned  map[string]entry
	assumed []entry
	brief   []string
}

var digestSeed = sync.OnceValue(maphash.MakeSeed)

func (w *Workspace) outline(ctx context.Context, g git) (outline, error) {
	o := outline{pinned: map[string]entry{}}
	err := g.seeingSparseFiles().eachEntry(ctx, func(e entry) {
		o.digest += maphash.String(digestSeed(), e.path)
		switch {
		case w.repo.inBrief(e.path):
			o.brief = append(o.brief, e.path)
		case e.sparse || e.mode == modeGitlink:
			e.assumed = false
			o.pinned[e.path] = e
			o.digest += maphash.Comparable(digestSeed(), e)
		case e.assumed:
			o.assumed = append(o.assumed, e)
		}
	})
	return o, err
}

// align brings ix in line with the workspace's own index and the ignore rules, if either may have changed.
func (w *Workspace) align(ctx context.Context, ix *index, start Tree, a *alignment, newRules bool) (edited bool, err error) {
	own := stampAt(filepath.Join(w.gitDir, "index"))
	excludes := stampAt(filepath.Join(w.repo.project.CommonDir, "info", "exclude"))
	sameRules := a.done && !newRules && excludes == a.excludes && (a.heldFor == "" || a.heldFor == start)
	if sameRules && own == a.own {
		return false, nil
	}
	theirs, err := w.outline(ctx, w.git)
	if err != nil || sameRules && theirs.digest == a.digest {
		a.own = own
		return false, err
	}
	*a = alignment{done: true, own: own, excludes: excludes, digest: theirs.digest}
	for file, e := range theirs.pinned {
		if e.mode == modeGitlink {
			a.submodules = append(a.submodules, file)
		}
	}

	var mine outline
	var held, forced []string
	var reads errgroup.Group
	reads.Go(func() (err error) { mine, err = w.outline(ctx, ix.git); return err })
	reads.Go(func() (err error) { held, err = ix.ignoredEntries(ctx, ""); return err })
	reads.Go(func() (err error) { forced, a.heldFor, err = w.forcedFiles(ctx, start); return err })
	if err := reads.Wait(); err != nil {
		return false, err
	}
	edits, sparse := corrections(mine, theirs)
	a.forced = map[string]bool{}
	for _, file := range forced {
		if !theirs.pinned[file].exists() && !w.repo.inBrief(file) {
			a.forced[file] = false
		}
	}
	for _, file := range held {
		if _, belongs := a.forced[file]; belongs && !mine.pinned[file].exists() {
			a.forced[file] = true
		} else if !theirs.pinned[file].exists() {
			edits[file] = version{}
		}
	}
	if err = ix.put(ctx, edits); err == nil && len(sparse) > 0 {
		err = ix.fed(sparse).run(ctx, "update-index", "--skip-worktree", "-z", "--stdin")
	}
	return len(edits) > 0, err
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

// forcedFiles returns the ignored files that are tracked or in start. heldFor is start if that made a difference.
func (w *Workspace) forcedFiles(ctx context.Context, start Tree) (forced []string, heldFor Tree, err error) {
	if forced, err = w.git.ignoredEntries(ctx, start); err != nil || start == "" {
		return forced, "", err
	}
	tracked, err := w.tracked(ctx, forced)
	if slices.ContainsFunc(forced, func(file string) bool { return !tracked[file].exists() }) {
		heldFor = start
	}
	return forced, heldFor, err
}

// ignoredEntries returns the files of g's index, and of tree if one is given, that an ignore rule matches.
func (g git) ignoredEntries(ctx context.Context, tree Tree) ([]string, error) {
	args := []string{"ls-files", "-z", "--cached", "--ignored", "--exclude-standard"}
	if tree != "" {
		args = append(args, "--with-tree="+string(tree))
	}
	return g.records(ctx, args...)
}

package workspace

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"leopold/internal/git"
)

// An alignment records when the private index last took over what only the workspace's own index knows:
// ignored files that are tracked all the same, submodules, and the files that a sparse checkout leaves out.
// Doing so reads both indexes in full, so it is done again only when one of its inputs has changed.
type alignment struct {
	valid bool
	// ownIndex and excludes are the stamps of the workspace's own index and of info/exclude.
	ownIndex, excludes stamp
	// missing files belong in the private index as soon as they exist, even if they are ignored.
	missing []string
	// keptFor is the starting tree, if some file is in the private index only because that tree has it.
	keptFor    Tree
	submodules []string
}

// An outline is an index's paths in order, and the few entries that cannot be checked against the disk.
type outline struct {
	files []string
	// pinned are submodules and sparse entries.
	pinned map[string]entry
	// assumed are the entries marked assume-unchanged.
	assumed []entry
	// brief are the paths in the project's .leopold.
	brief []string
}

func (o outline) has(file string) bool {
	_, found := slices.BinarySearch(o.files, file)
	return found
}

// share returns the outline's own string for a path, or else a copy that keeps no more of git's output alive.
// The outlines of a large project are nearly alike, and are the most memory that Leopold ever needs.
func (o outline) share(file string) string {
	if i, found := slices.BinarySearch(o.files, file); found {
		return o.files[i]
	}
	return strings.Clone(file)
}

// lacking returns those of files that the outline does not have.
func (o outline) lacking(files []string) (lacked []string) {
	for _, file := range files {
		if !o.has(file) {
			lacked = append(lacked, file)
		}
	}
	return lacked
}

// readOutline reads the index that g uses, which is expected to be much like another.
func (w *Workspace) readOutline(ctx context.Context, g git.Runner, like outline) (outline, error) {
	o := outline{files: make([]string, 0, cap(like.files)), pinned: map[string]entry{}}
	err := eachEntry(ctx, seeingSparseFiles(g), func(e entry) {
		e.path = like.share(e.path)
		switch {
		case w.repo.inBrief(e.path):
			o.brief = append(o.brief, e.path)
		case e.sparse || e.mode == modeGitlink:
			e.assumed = false
			o.pinned[e.path] = e
		case e.assumed:
			o.assumed = append(o.assumed, e)
			o.files = append(o.files, e.path)
		default:
			o.files = append(o.files, e.path)
		}
	})
	return o, err
}

// outlines are the three lists of files that an alignment compares.
type outlines struct {
	// private is the private index, own the workspace's own index, and start the starting tree, if there is one.
	private, own, start outline
}

func (w *Workspace) readOutlines(ctx context.Context, ix *index, start Tree) (outlines, error) {
	own, err := w.readOutline(ctx, w.git, outline{})
	if err != nil {
		return outlines{}, err
	}

	o := outlines{own: own}
	var reads errgroup.Group
	reads.Go(func() (err error) {
		o.private, err = w.readOutline(ctx, ix.git, own)
		return err
	})
	if start != "" {
		reads.Go(func() error {
			o.start.files = make([]string, 0, cap(own.files))
			add := func(file string) { o.start.files = append(o.start.files, own.share(file)) }
			return w.git.EachRecord(ctx, add, "ls-tree", "-r", "-z", "--name-only", string(start))
		})
	}

	err = reads.Wait()
	return o, err
}

// align brings ix in line with the workspace's own index and the ignore rules, if either may have changed.
func (w *Workspace) align(
	ctx context.Context, ix *index, start Tree, a *alignment, changed differences,
) (edited bool, err error) {
	ownIndex := stampAt(filepath.Join(w.gitDir, "index"))
	excludes := stampAt(filepath.Join(w.repo.project.CommonDir, "info", "exclude"))
	sameInputs := ownIndex == a.ownIndex && excludes == a.excludes && (a.keptFor == "" || a.keptFor == start)
	if a.valid && sameInputs && !changed.haveIgnoreFile() {
		return false, nil
	}

	o, err := w.readOutlines(ctx, ix, start)
	if err != nil {
		return false, err
	}
	staged, err := w.stagedPrivate(ctx, o)
	if err != nil {
		return false, err
	}
	isStaged := func(file string) bool { return staged[file] }
	o.own.files = slices.DeleteFunc(o.own.files, isStaged)
	o.start.files = slices.DeleteFunc(o.start.files, isStaged)

	untracked := slices.DeleteFunc(o.own.lacking(o.private.files), func(file string) bool {
		return changed[file] && !storable(w.lstat(file))
	})
	ignored, err := ignoredAmong(ctx, w.git, untracked)
	if err != nil {
		return false, err
	}

	oldNames := w.oldNames(o)
	isOld := func(file string) bool { return oldNames[file] }
	o.own.files = slices.DeleteFunc(o.own.files, isOld)
	o.start.files = slices.DeleteFunc(o.start.files, isOld)
	*a = alignment{valid: true, ownIndex: ownIndex, excludes: excludes}
	a.noteMissing(o, start)

	edits, sparse := o.corrections()
	for file := range oldNames {
		edits[file] = version{}
	}
	for file := range staged {
		if o.private.has(file) {
			edits[file] = version{}
		}
	}
	for _, file := range ignored {
		if o.start.has(file) {
			a.keptFor = start
		} else if !o.own.pinned[file].exists() {
			edits[file] = version{}
		}
	}

	if err := ix.put(ctx, edits); err != nil {
		return false, err
	}
	if len(sparse) > 0 {
		err = ix.git.WithRecords(sparse).Run(ctx, "update-index", "--skip-worktree", "-z", "--stdin")
	}
	return len(edits) > 0, err
}

// noteMissing notes the submodules, and the files of the other two outlines that the private index lacks.
func (a *alignment) noteMissing(o outlines, start Tree) {
	for file, e := range o.own.pinned {
		if e.mode == modeGitlink {
			a.submodules = append(a.submodules, file)
		}
	}

	for _, file := range o.own.files {
		if !o.private.has(file) {
			a.missing = append(a.missing, file)
		}
	}
	for _, file := range o.start.files {
		if !o.private.has(file) && !o.own.has(file) && !o.own.pinned[file].exists() {
			a.missing = append(a.missing, file)
			a.keptFor = start
		}
	}
}

// corrections returns the edits that give the private index the pinned entries of the workspace's own,
// and rid it of all other marks and of the brief. It also returns which of those entries are sparse.
func (o outlines) corrections() (edits map[string]version, sparse []string) {
	edits = map[string]version{}
	for _, file := range o.private.brief {
		edits[file] = version{}
	}
	for _, e := range o.private.assumed {
		edits[e.path] = e.version // Setting an entry clears its marks.
	}

	for file := range o.private.pinned {
		if !o.own.pinned[file].exists() {
			edits[file] = version{}
		}
	}
	for file, e := range o.own.pinned {
		if o.private.pinned[file] == e {
			continue
		}
		edits[file] = e.version
		if e.sparse {
			sparse = append(sparse, file)
		}
	}
	return edits, sparse
}

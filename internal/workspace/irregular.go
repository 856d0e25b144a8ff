package workspace

import (
	"context"
	"maps"
	"slices"
)

// addTracked notes the files that would not come out as they are if git wrote them.
func (g *gathering) addTracked(ctx context.Context, tree Tree, files []delta) error {
	files, err := g.irregular(ctx, tree, files)
	if err != nil || len(files) == 0 {
		return err
	}
	originals, err := g.checkout.onDisk(ctx, files)
	if err != nil {
		return err
	}

	for _, d := range files {
		e := extra{Kind: trackedExtra}
		if e.After, err = g.lane.verbatim().keep(d.path); err != nil {
			return err
		}
		e.After.Object = d.after.object

		if was := g.base.Files[d.path]; was.Mode != 0 && was.Mode.IsRegular() {
			if e.Before, err = g.checkout.keep(d.path); err != nil {
				return err
			}
			e.Before.Mode = was.Mode
			e.Before.Object = originals[d.path].object
		}
		g.set(d.path, e)
	}
	return nil
}

// irregular returns those of files whose tree does not tell all.
func (g *gathering) irregular(ctx context.Context, tree Tree, files []delta) ([]delta, error) {
	state, err := g.lane.laneState()
	if err != nil || len(files) == 0 {
		return nil, err
	}
	changed, err := g.lane.repo.Changed(ctx, state.Start, tree)
	if err != nil {
		return nil, err
	}
	inTree := setOf(changed)

	ix, err := g.lane.newIndex()
	if err != nil {
		return nil, err
	}
	defer ix.discard()
	rewritten := slices.DeleteFunc(slices.Clone(files), func(d delta) bool { return !inTree[d.path] })
	dir, err := ix.checkOut(ctx, rewritten)
	if err != nil {
		return nil, err
	}
	byGit := view{Workspace: &Workspace{top: dir}}

	irregular := map[string]delta{}
	for _, d := range files {
		was, existed := g.base.Files[d.path]
		now := g.now[d.path]
		_, known := g.extras[d.path]
		differs := known || existed && (was.Mode != now.Mode || !inTree[d.path] && was.Size != now.Size)

		if !differs && inTree[d.path] {
			theirs, theirErr := byGit.describe(d.path)
			ours, ourErr := g.lane.verbatim().describe(d.path)
			unlike := ours.Sum != theirs.Sum || !existed && ours.Mode != theirs.Mode
			differs = unlike && theirErr == nil && ourErr == nil
		}
		if differs {
			irregular[d.path] = d
		}
	}
	return slices.Collect(maps.Values(irregular)), nil
}

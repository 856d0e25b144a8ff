package workspace

import "context"

// A Comparison knows which files differ between a base and a current tree, which can be moved.
// A move costs only as much as it changes, however far the current tree is from the base.
type Comparison struct {
	repo    *Repo
	current Tree
	// base has the base's version of each file that differs from it.
	base map[string]version
}

// CompareWith returns a Comparison whose current tree is base.
func (r *Repo) CompareWith(base Tree) *Comparison {
	return &Comparison{repo: r, current: base, base: map[string]version{}}
}

// Differs reports whether file differs between the base and the current tree.
func (c *Comparison) Differs(file string) bool {
	_, differs := c.base[file]
	return differs
}

// MoveTo makes tree the current one, and returns the files for which Differs has changed.
func (c *Comparison) MoveTo(ctx context.Context, tree Tree) (flipped []string, err error) {
	deltas, err := c.repo.deltas(ctx, c.current, tree)
	if err != nil {
		return nil, err
	}

	for _, d := range deltas {
		switch original, differed := c.base[d.path]; {
		case !differed:
			c.base[d.path] = d.before
			flipped = append(flipped, d.path)
		case d.after == original:
			delete(c.base, d.path)
			flipped = append(flipped, d.path)
		}
	}
	c.current = tree
	return flipped, nil
}

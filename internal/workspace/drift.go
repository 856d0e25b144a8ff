package workspace

import "context"

// A Drift knows which files differ from a base as it moves from tree to tree.
// A move costs only what it changes, however far from the base it has come.
type Drift struct {
	repo *Repo
	at   Tree
	// base has the base's version of each file that differs from it.
	base map[string]version
}

// DriftFrom returns a Drift that stands at base.
func (r *Repo) DriftFrom(base Tree) *Drift {
	return &Drift{repo: r, at: base, base: map[string]version{}}
}

// Differs reports whether file is now other than in the base.
func (d *Drift) Differs(file string) bool {
	_, differs := d.base[file]
	return differs
}

// MoveTo goes on to tree, and returns the files for which Differs has changed.
func (d *Drift) MoveTo(ctx context.Context, tree Tree) ([]string, error) {
	deltas, err := d.repo.deltas(ctx, d.at, tree)
	if err != nil {
		return nil, err
	}
	var turned []string
	for _, step := range deltas {
		switch original, differed := d.base[step.path]; {
		case !differed:
			d.base[step.path] = step.before
		case step.after == original:
			delete(d.base, step.path)
		default:
			continue
		}
		turned = append(turned, step.path)
	}
	d.at = tree
	return turned, nil
}

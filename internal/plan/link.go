package plan

import (
	"cmp"
	"slices"
)

// A reference is a box number in a marker, and the item that it means.
type reference struct {
	number, line int
	step         bool // it is written on a step, which may name another step of the same item
	target       ID
}

// link turns references into edges, and checks the graph that they make.
func (d *draft) link() {
	for _, item := range d.Items {
		if first := item.boxes[0]; d.standsApart(first) {
			item.Parent = d.Items[d.boxes[d.boxes[first].parent].item].ID
		}

		seen := map[ID]bool{}
		for i := range item.afterRefs {
			r := &item.afterRefs[i]
			target := d.resolve(item, r)
			ownStep := r.step && target == item.ID
			if target != "" && !seen[target] && !ownStep {
				item.After = append(item.After, target)
				seen[target] = true
			}
		}

		for i := range item.routeRefs {
			item.Routes[i].Target = d.resolve(item, &item.routeRefs[i])
		}

		slices.Sort(item.Needs)
		item.Needs = slices.Compact(item.Needs)
	}

	d.graph = d.sort(afterAllEmitters)
	d.validate()
	slices.SortStableFunc(d.Diagnostics, func(a, b Diagnostic) int { return cmp.Compare(a.Line, b.Line) })
}

// resolve returns the item that r means, or nothing if there is none or it has left the plan.
func (d *draft) resolve(from *Item, r *reference) ID {
	if r.target != "" {
		if d.Item(r.target) == nil {
			return ""
		}
		return r.target
	}

	target := d.Numbered(r.number)
	switch {
	case target == nil && r.number >= 1 && r.number <= len(d.boxes):
		d.report(Error, r.line, "dangling-edge: %s refers to box %d, which is outside the Task sections",
			from, r.number)
	case target == nil:
		d.report(Error, r.line, "dangling-edge: %s refers to item %d, but the boxes run from 1 to %d",
			from, r.number, len(d.boxes))
	default:
		r.target = target.ID
	}

	// In a plan of Task sections, a number that could be a task's is easily meant as one.
	if target != nil && d.taskLevel > 0 && !r.step && target.Number != r.number && r.number <= len(d.Items) {
		d.report(Warning, r.line, "%d counts boxes, not tasks, so it means %s", r.number, target)
	}
	return r.target
}

package plan

import (
	"errors"
	"slices"
)

// InFileOrder returns an ordered list with each item after the one before, as far as routes and signals allow.
// Such an order says only when items run: a route bypasses nothing through it.
// A plan with (after:) markers already means what it says, and comes back as it is.
func (p *Plan) InFileOrder() *Plan {
	if !p.Ordered() {
		return p
	}

	after := make([][]ID, len(p.Items))
	order := p.withAfter(after).sort(afterFirstEmitter).order
	for i := 1; i < len(order); i++ {
		after[order[i]] = []ID{p.Items[order[i-1]].ID}
	}
	return p.withAfter(after)
}

// WithOrder is InFileOrder with a planner's proposal.
// An open item that the map leaves out comes after every item before it.
func (p *Plan) WithOrder(proposal map[ID][]ID) (*Plan, error) {
	if !p.Ordered() {
		return p, nil
	}

	after := make([][]ID, len(p.Items))
	var earlier []ID // the open items from the last one that came after all before it
	for i, item := range p.Items {
		proposed, ok := proposal[item.ID]
		switch {
		case item.Done:
			continue
		case ok:
			proposed = slices.Compact(slices.Sorted(slices.Values(proposed)))
			after[i] = slices.DeleteFunc(proposed, func(id ID) bool { return p.Item(id) == nil })
			slices.SortFunc(after[i], func(a, b ID) int { return p.index[a] - p.index[b] })
		default:
			after[i] = earlier
			earlier = nil
		}
		earlier = append(earlier, item.ID)
	}

	next := p.withAfter(after)
	if len(next.graph.order) < len(next.Items) {
		return nil, errors.New("the proposed order has a cycle")
	}
	return next, nil
}

// withAfter returns a copy of the plan with an inferred order, in which item i comes after those in after[i].
func (p *Plan) withAfter(after [][]ID) *Plan {
	next := *p
	next.orderInferred = true
	next.Items = make([]*Item, len(p.Items))
	for i, item := range p.Items {
		next.Items[i] = new(*item)
		next.Items[i].After = after[i]
	}
	next.graph = next.sort(afterAllEmitters)
	return &next
}

// Remaining returns a view of the plan, for Waves and CriticalPath, in which only the pending items are open.
func (p *Plan) Remaining(standings []Standing) *Plan {
	next := *p
	next.Items = slices.Clone(p.Items)
	for i, standing := range standings {
		if !standing.State.Pending() && !p.Items[i].Done {
			next.Items[i] = new(*p.Items[i])
			next.Items[i].Done = true
		}
	}
	return &next
}

// before returns the items that item i may have to wait for.
func (p *Plan) before(i int) []int {
	return slices.Concat(p.graph.after[i], p.graph.routeSources[i], p.graph.signalSources[i])
}

// depths returns, for each item, how many open items lie on the longest path that ends with it,
// and the item before it on that path.
func (p *Plan) depths() (depth, previous []int) {
	depth = make([]int, len(p.Items))
	previous = slices.Repeat([]int{none}, len(p.Items))
	for _, i := range p.graph.order {
		done := p.Items[i].Done
		if done && !p.orderInferred {
			continue
		}

		for _, earlier := range p.before(i) {
			if depth[earlier] > depth[i] {
				depth[i] = depth[earlier]
				previous[i] = earlier
			}
		}
		if !done {
			depth[i]++
		}
	}
	return depth, previous
}

// Waves groups the open items so that each waits only for items of earlier waves.
func (p *Plan) Waves() [][]*Item {
	depth, _ := p.depths()
	waves := make([][]*Item, slices.Max(append(depth, 0)))
	for i, item := range p.Items {
		if !item.Done && depth[i] > 0 {
			waves[depth[i]-1] = append(waves[depth[i]-1], item)
		}
	}
	return waves
}

// CriticalPath returns the longest chain of open items, which no number of lanes can shorten.
func (p *Plan) CriticalPath() []*Item {
	depth, previous := p.depths()
	last := slices.Index(depth, slices.Max(append(depth, 1))) // none if no item is open

	var path []*Item
	for i := last; i != none; i = previous[i] {
		if !p.Items[i].Done {
			path = append(path, p.Items[i])
		}
	}
	slices.Reverse(path)
	return path
}

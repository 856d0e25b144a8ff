package plan

import (
	"cmp"
	"math/big"
	"slices"
)

// A State says where an item stands in a run.
type State string

// The states of an item.
const (
	Done     State = "done"     // ticked
	Bypassed State = "bypassed" // on a branch that a route went around
	Settled  State = "settled"  // it failed and its route was taken
	Ready    State = "ready"
	Waiting  State = "waiting"
)

// Pending reports whether the item keeps the plan from being complete.
func (s State) Pending() bool { return s == Ready || s == Waiting }

// A Standing is an item's place in a run.
type Standing struct {
	Item  *Item
	State State
	// WaitsFor is the pending items, and MissingSignals the signals, that a Waiting item waits for.
	WaitsFor       []ID
	MissingSignals []string
	// Routed marks the target of a route that was taken. It runs first.
	Routed bool
	// Height counts the pending items on the longest path that starts with this one.
	Height int
}

// Standings returns the standing of each item, in file order. A nil flow is an empty one.
func (p *Plan) Standings(f *Flow) []Standing {
	e := &evaluation{
		Plan:          p,
		standings:     make([]Standing, len(p.Items)),
		branches:      make([]branch, len(p.Items)),
		spentEmitters: map[string]int{},
		spentBy:       map[string]forkSet{},
	}
	e.endings, e.signals = cmp.Or(f, &Flow{}).replay(p)
	for i, item := range p.Items {
		e.standings[i] = Standing{Item: item, State: Waiting}
	}

	for _, i := range p.graph.order {
		e.visit(i)
	}
	e.measureHeights()
	return e.standings
}

// A forkSet is a set of forks, which are the items that took a route, with a bit for each.
// Nil is empty, and a set never changes once made.
type forkSet = *big.Int

func union(a, b forkSet) forkSet {
	if a == nil || b == nil || a == b {
		return cmp.Or(a, b)
	}
	return new(big.Int).Or(a, b)
}

func overlap(a, b forkSet) bool { return a != nil && b != nil && new(big.Int).And(a, b).Sign() != 0 }

// A branch says where an item lies among the routes that were taken.
type branch struct {
	fork     forkSet // the item itself, if it took a route
	taken    forkSet // the forks whose route leads to it, or to what it comes after
	bypassed forkSet // the forks that went around it
	waitsFor ID      // in an inferred order, a pending item that this finished one came after
}

// An evaluation works out the standings of a plan's items, in the order of its graph.
type evaluation struct {
	*Plan
	standings []Standing
	branches  []branch
	endings   map[ID]Ending
	signals   map[string]string
	forkCount int
	// spentEmitters counts, for each signal, the emitters that are no longer pending and so cannot set it any more.
	spentEmitters map[string]int
	// spentBy has, for each signal, the forks that kept one of its emitters from finishing.
	spentBy map[string]forkSet
}

// visit works out an item's standing from those of the items before it.
func (e *evaluation) visit(i int) {
	item := e.Items[i]
	standing := &e.standings[i]
	branch := &e.branches[i]
	for _, earlier := range e.graph.after[i] {
		branch.taken = union(branch.taken, e.branches[earlier].taken)
	}

	ending, ended := e.endings[item.ID]
	switch {
	case item.Done:
		standing.State = Done
	case ended:
		standing.State = Settled
	default:
		e.placeOpenItem(i)
	}
	if len(ending.Taken) > 0 {
		e.addFork(i, ending)
	}
	if standing.State.Pending() {
		return
	}

	standing.Routed = false
	if waits := e.pending(e.graph.after[i]); e.orderInferred && len(waits) > 0 {
		branch.waitsFor = waits[0]
	}
	for _, key := range item.signalKeys() {
		e.spentEmitters[key]++
		if !item.Done {
			e.spentBy[key] = union(e.spentBy[key], cmp.Or(branch.bypassed, branch.fork))
		}
	}
}

// addFork records that item i took a route, and marks the targets.
func (e *evaluation) addFork(i int, ending Ending) {
	branch := &e.branches[i]
	branch.fork = new(big.Int).SetBit(new(big.Int), e.forkCount, 1)
	e.forkCount++

	for _, target := range ending.targets(e.Items[i], e.Plan) {
		t := e.index[target.ID]
		e.standings[t].Routed = true
		e.branches[t].taken = union(e.branches[t].taken, union(branch.taken, branch.fork))
	}
}

// placeOpenItem decides whether an open item is ready, waiting or bypassed.
func (e *evaluation) placeOpenItem(i int) {
	standing := &e.standings[i]
	missing := missingSignals(standing.Item, e.signals)

	var waits []ID
	if !standing.Routed {
		waits = e.pending(e.graph.routeSources[i])
		// While an item with a route to this one is pending, that route may yet be taken.
		if len(waits) == 0 {
			e.branches[i].bypassed = e.bypassedBy(i, missing)
		}
		waits = append(e.pending(e.graph.after[i]), waits...)
	}

	switch {
	case e.branches[i].bypassed != nil:
		standing.State = Bypassed
	case len(waits) == 0 && len(missing) == 0:
		standing.State = Ready
	default:
		slices.SortFunc(waits, func(a, b ID) int { return e.index[a] - e.index[b] })
		standing.WaitsFor = slices.Compact(waits)
		standing.MissingSignals = missing
	}
}

// pending returns those of the items that are pending.
// In an inferred order, a finished item is replaced by the pending one that it came after.
func (e *evaluation) pending(items []int) []ID {
	var ids []ID
	for _, i := range items {
		if e.standings[i].State.Pending() {
			ids = append(ids, e.Items[i].ID)
		} else if waitsFor := e.branches[i].waitsFor; waitsFor != "" {
			ids = append(ids, waitsFor)
		}
	}
	return ids
}

// bypassedBy returns the forks that went around an item to which no route was taken.
func (e *evaluation) bypassedBy(i int, missing []string) forkSet {
	var by forkSet
	if e.orderInferred || len(e.graph.after[i]) == 0 {
		by = e.bypassedThroughRoutes(i)
	} else {
		by = e.bypassedThroughDependencies(i)
	}

	for _, key := range missing {
		if e.spentEmitters[key] == e.graph.emitters[key] {
			by = union(by, e.spentBy[key])
		}
	}
	return by
}

// bypassedThroughDependencies returns the forks that went around an item with dependencies.
// It is bypassed if one of them routed elsewhere, or is itself bypassed,
// unless the item joins that branch to the one that was taken instead.
func (e *evaluation) bypassedThroughDependencies(i int) forkSet {
	var by forkSet
	for _, earlier := range e.graph.after[i] {
		branch := e.branches[earlier]
		by = union(by, branch.fork)
		if !overlap(branch.bypassed, e.branches[i].taken) {
			by = union(by, branch.bypassed)
		}
	}
	return by
}

// bypassedThroughRoutes returns the forks that went around an item with no dependencies.
// It is bypassed if one of the items with a route to it routed elsewhere, or if none of them ran.
func (e *evaluation) bypassedThroughRoutes(i int) forkSet {
	var elsewhere, around forkSet
	ran := false
	for _, source := range e.graph.routeSources[i] {
		branch := e.branches[source]
		elsewhere = union(elsewhere, branch.fork)
		around = union(around, branch.bypassed)
		ran = ran || branch.bypassed == nil
	}

	if ran {
		return elsewhere
	}
	return around
}

func (e *evaluation) measureHeights() {
	above := make([]int, len(e.Items)) // the greatest height among the items that wait for each one
	for _, i := range slices.Backward(e.graph.order) {
		if standing := &e.standings[i]; standing.State.Pending() {
			above[i]++
			standing.Height = above[i]
		} else if !e.orderInferred {
			continue
		}

		for _, earlier := range e.before(i) {
			above[earlier] = max(above[earlier], above[i])
		}
	}
}

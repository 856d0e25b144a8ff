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
	s := &survey{Plan: p, standings: make([]Standing, len(p.Items)), silenced: map[string]int{}, silencers: map[string]forks{}}
	s.endings, s.signals = cmp.Or(f, &Flow{}).replay(p)
	s.places = make([]place, len(p.Items))
	for i, item := range p.Items {
		s.standings[i] = Standing{Item: item, State: Waiting}
	}
	for _, i := range p.graph.order {
		s.visit(i)
	}
	s.measureHeights()
	return s.standings
}

// forks is a set of the items that took a route, a bit for each. Nil is empty, and a set never changes once made.
type forks = *big.Int

func union(a, b forks) forks {
	if a == nil || b == nil || a == b {
		return cmp.Or(a, b)
	}
	return new(big.Int).Or(a, b)
}

func overlap(a, b forks) bool { return a != nil && b != nil && new(big.Int).And(a, b).Sign() != 0 }

// A place says where an item lies among the branches of a plan.
type place struct {
	fork     forks // the item itself, if it took a route
	taken    forks // those whose taken branch it lies on
	bypassed forks // those that went around it
	holder   ID    // in an implied order, a pending item that this finished one came after
}

type survey struct {
	*Plan
	standings []Standing
	places    []place
	endings   map[ID]Ending
	signals   map[string]string
	forks     int
	// For each signal: how many of its emitters can no longer set it, and the forks that saw to that.
	silenced  map[string]int
	silencers map[string]forks
}

// visit works out an item's standing from those of the items before it.
func (s *survey) visit(i int) {
	standing, place, item := &s.standings[i], &s.places[i], s.Items[i]
	for _, earlier := range s.graph.after[i] {
		place.taken = union(place.taken, s.places[earlier].taken)
	}
	ending, ended := s.endings[item.ID]
	switch {
	case item.Done:
		standing.State = Done
	case ended:
		standing.State = Settled
	default:
		s.judge(i)
	}
	if len(ending.Taken) > 0 {
		s.fork(i, ending)
	}
	if standing.State.Pending() {
		return
	}
	standing.Routed = false
	if waits := s.pending(s.graph.after[i]); s.implied && len(waits) > 0 {
		place.holder = waits[0]
	}
	for _, key := range item.signalKeys() {
		s.silenced[key]++
		if !item.Done {
			s.silencers[key] = union(s.silencers[key], cmp.Or(place.bypassed, place.fork))
		}
	}
}

func (s *survey) fork(i int, ending Ending) {
	place := &s.places[i]
	place.fork = new(big.Int).SetBit(new(big.Int), s.forks, 1)
	s.forks++
	for _, target := range ending.targets(s.Items[i], s.Plan) {
		t := s.index[target.ID]
		s.standings[t].Routed = true
		s.places[t].taken = union(s.places[t].taken, union(place.taken, place.fork))
	}
}

// judge decides whether an open item is ready, waiting or bypassed.
func (s *survey) judge(i int) {
	standing := &s.standings[i]
	lacks := lacking(standing.Item, s.signals)
	var waits []ID
	if !standing.Routed {
		waits = s.pending(s.graph.routers[i])
		// While a router is pending, its route may yet lead here.
		if len(waits) == 0 {
			s.places[i].bypassed = s.bypassedBy(i, lacks)
		}
		waits = append(s.pending(s.graph.after[i]), waits...)
	}
	switch {
	case s.places[i].bypassed != nil:
		standing.State = Bypassed
	case len(waits) == 0 && len(lacks) == 0:
		standing.State = Ready
	default:
		slices.SortFunc(waits, func(a, b ID) int { return s.index[a] - s.index[b] })
		standing.WaitsFor, standing.MissingSignals = slices.Compact(waits), lacks
	}
}

// pending returns those of the items that are pending. In an implied order a finished item stands for what it came after.
func (s *survey) pending(items []int) []ID {
	var ids []ID
	for _, i := range items {
		if s.standings[i].State.Pending() {
			ids = append(ids, s.Items[i].ID)
		} else if holder := s.places[i].holder; holder != "" {
			ids = append(ids, holder)
		}
	}
	return ids
}

// bypassedBy returns the forks that went around an item to which no route was taken.
func (s *survey) bypassedBy(i int, lacks []string) forks {
	var by forks
	if s.implied || len(s.graph.after[i]) == 0 {
		by = s.passedOver(i)
	} else {
		by = s.cutOff(i)
	}
	for _, key := range lacks {
		if s.silenced[key] == s.graph.emitters[key] {
			by = union(by, s.silencers[key])
		}
	}
	return by
}

// cutOff judges an item by its dependencies. It is bypassed if one of them routed elsewhere, or is itself bypassed,
// unless the item joins that branch to the one that was taken instead.
func (s *survey) cutOff(i int) forks {
	var by forks
	for _, earlier := range s.graph.after[i] {
		place := s.places[earlier]
		by = union(by, place.fork)
		if !overlap(place.bypassed, s.places[i].taken) {
			by = union(by, place.bypassed)
		}
	}
	return by
}

// passedOver judges an item with no dependencies by its routers: one of them routed elsewhere, or none of them ran.
func (s *survey) passedOver(i int) forks {
	var elsewhere, around forks
	ran := false
	for _, router := range s.graph.routers[i] {
		place := s.places[router]
		elsewhere, around = union(elsewhere, place.fork), union(around, place.bypassed)
		ran = ran || place.bypassed == nil
	}
	if ran {
		return elsewhere
	}
	return around
}

func (s *survey) measureHeights() {
	above := make([]int, len(s.Items))
	for _, i := range slices.Backward(s.graph.order) {
		if standing := &s.standings[i]; standing.State.Pending() {
			above[i]++
			standing.Height = above[i]
		} else if !s.implied {
			continue
		}
		for _, earlier := range s.before(i) {
			above[earlier] = max(above[earlier], above[i])
		}
	}
}

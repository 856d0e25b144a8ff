package plan

import (
	"slices"
	"strconv"
	"strings"
)

// A graph holds a plan's edges, as positions in Items. Ticking leaves it as it is.
type graph struct {
	// order has each item after all that it waits for. Items that could never start are missing from it.
	order []int
	// For each item: what it comes after, the items with a route to it, and an emitter of each signal it needs.
	after, routers, feeders [][]int
	// emitters counts the items that may set each signal.
	emitters map[string]int
}

// A patience says when sorting lets go of the items that need a signal.
type patience bool

const (
	eager   patience = false // after its first emitter, which keeps closest to file order
	patient patience = true  // after as many of its emitters as can come first
)

// A sorter is Kahn's algorithm, with signals as edges that any one emitter satisfies.
type sorter struct {
	graph
	items      []*Item
	patience   patience
	blockers   []int
	dependents [][]int
	needers    map[string][]int
	sorted     map[string][]int // each signal's emitters so far
	emitted    []string
	reached    int // items past this one wait their turn in the file
}

func (p *Plan) sort(patience patience) graph {
	n := len(p.Items)
	s := &sorter{
		graph: graph{after: make([][]int, n), routers: make([][]int, n), feeders: make([][]int, n), emitters: map[string]int{}},
		items: p.Items, patience: patience, blockers: make([]int, n), dependents: make([][]int, n),
		needers: map[string][]int{}, sorted: map[string][]int{},
	}
	for i := range p.Items {
		s.addEdges(i, p.index)
	}
	for i, item := range p.Items {
		for _, key := range item.Needs {
			if s.emitters[key] > 0 && !item.Done {
				s.needers[key] = append(s.needers[key], i)
				s.blockers[i]++
			}
		}
	}
	for ; s.reached < n; s.reached++ {
		if s.blockers[s.reached] == 0 {
			s.drain([]int{s.reached})
		}
	}
	for i := 0; i < len(s.emitted); i++ {
		s.drain(s.release(s.emitted[i], nil))
	}
	return s.graph
}

func (s *sorter) addEdges(i int, index map[ID]int) {
	edge := func(edges [][]int, from, to int) {
		edges[to], s.dependents[from] = append(edges[to], from), append(s.dependents[from], to)
		s.blockers[to]++
	}
	item := s.items[i]
	for _, id := range item.After {
		edge(s.after, index[id], i)
	}
	for _, route := range item.Routes {
		if target, ok := index[route.Target]; ok {
			edge(s.routers, i, target)
		}
	}
	for _, key := range item.signalKeys() {
		s.emitters[key]++
	}
}

// drain sorts the items in queue, and then the earlier items that were waiting for them.
func (s *sorter) drain(queue []int) {
	for ; len(queue) > 0; queue = queue[1:] {
		i := queue[0]
		s.order = append(s.order, i)
		queue = s.unblock(s.dependents[i], queue)
		for _, key := range s.items[i].signalKeys() {
			s.sorted[key], s.emitted = append(s.sorted[key], i), append(s.emitted, key)
			if s.patience == eager || len(s.sorted[key]) == s.emitters[key] {
				queue = s.release(key, queue)
			}
		}
	}
}

func (s *sorter) release(key string, queue []int) []int {
	needers := s.needers[key]
	delete(s.needers, key)
	for _, i := range needers {
		s.feeders[i] = append(s.feeders[i], s.sorted[key][len(s.sorted[key])-1])
	}
	return s.unblock(needers, queue)
}

func (s *sorter) unblock(items, queue []int) []int {
	for _, i := range items {
		if s.blockers[i]--; s.blockers[i] == 0 && i < s.reached {
			queue = append(queue, i)
		}
	}
	return queue
}

func (d *draft) validate() {
	stuck := slices.Repeat([]bool{true}, len(d.Items))
	for _, i := range d.graph.order {
		stuck[i] = false
	}
	cyclic := d.reportCycles(stuck)
	for i, item := range d.Items {
		for _, key := range item.Needs {
			if d.graph.emitters[key] == 0 && !item.Done {
				d.report(Error, item.Line, "unmet-need: %s needs the signal %q, which no item emits; add `@emit %s` to one", item, key, key)
			}
		}
		for r, route := range item.Routes {
			if route.Key != "" && d.graph.emitters[route.Key] == 0 {
				d.report(Warning, item.targets[r].line,
					"unroutable-signal: %s routes on %q, which no item emits; the outcomes are `ok` and `fail`", item, route.Key)
			}
		}
		if stuck[i] && !cyclic && len(d.graph.feeders[i]) < len(item.Needs) {
			d.report(Error, item.Line, "unreachable: %s needs a signal that only it, or items that wait for it, can emit", item)
		}
	}
}

// reportCycles searches the stuck items depth first, and reports the cycles that share no item.
func (d *draft) reportCycles(stuck []bool) (found bool) {
	visited, depth := make([]bool, len(stuck)), make([]int, len(stuck))
	var path []int
	var visit func(i int) bool
	visit = func(i int) bool {
		if depth[i] > 0 {
			d.reportCycle(path[depth[i]-1:])
			return true
		}
		if visited[i] || !stuck[i] {
			return false
		}
		path = append(path, i)
		visited[i], depth[i] = true, len(path)
		cyclic := slices.ContainsFunc(d.graph.after[i], visit) || slices.ContainsFunc(d.graph.routers[i], visit)
		path, depth[i] = path[:len(path)-1], 0
		return cyclic
	}
	for i := range stuck {
		found = visit(i) || found
	}
	return found
}

func (d *draft) reportCycle(cycle []int) {
	const shown = 12
	first := d.Items[cycle[0]]
	var numbers []string
	for _, i := range cycle[:min(len(cycle), shown)] {
		numbers = append(numbers, strconv.Itoa(d.Items[i].Number))
	}
	if len(cycle) > shown {
		numbers = append(numbers, "…")
	}
	d.report(Error, first.Line, "cycle: %s waits for itself (%s after %d); remove one of these dependencies or routes",
		first, strings.Join(numbers, " after "), first.Number)
}

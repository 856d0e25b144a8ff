package plan

// A graph holds a plan's edges, as positions in Items. Ticking leaves it as it is.
type graph struct {
	// order has each item after all that it waits for. Items that could never start are missing from it.
	order []int
	// after has, for each item, those that it comes after.
	after [][]int
	// routeSources has, for each item, those with a route to it.
	routeSources [][]int
	// signalSources has, for each item, one emitter of each signal that it needs.
	signalSources [][]int
	// emitters counts the items that may set each signal.
	emitters map[string]int
}

// A signalOrder says where sorting puts the items that need a signal.
type signalOrder int

const (
	afterFirstEmitter signalOrder = iota // which keeps closest to file order
	afterAllEmitters                     // or after as many of them as can come first
)

// A sorter is Kahn's algorithm, with signals as edges that any one emitter satisfies.
type sorter struct {
	graph
	items       []*Item
	signalOrder signalOrder
	blockers    []int            // how many items and signals each item still waits for
	dependents  [][]int          // the items that wait for each item
	waitingFor  map[string][]int // the items that wait for each signal
	sorted      map[string][]int // each signal's emitters so far
	emitted     []string         // a signal for each time that an emitter was sorted
	reached     int              // items past this one wait their turn in the file
}

// sort builds the plan's graph, with its items in an order that keeps as close to the file's as their edges allow.
func (p *Plan) sort(order signalOrder) graph {
	s := newSorter(p.Items, order)
	for i := range p.Items {
		s.addEdges(i, p.index)
	}
	for i, item := range p.Items {
		for _, key := range item.Needs {
			if s.emitters[key] > 0 && !item.Done {
				s.waitingFor[key] = append(s.waitingFor[key], i)
				s.blockers[i]++
			}
		}
	}

	for ; s.reached < len(p.Items); s.reached++ {
		if s.blockers[s.reached] == 0 {
			s.drain([]int{s.reached})
		}
	}

	// An emitter may itself wait for an item that needs its signal. Then the emitters so far have to do.
	// Draining adds to s.emitted.
	for i := 0; i < len(s.emitted); i++ {
		s.drain(s.release(s.emitted[i], nil))
	}
	return s.graph
}

func newSorter(items []*Item, order signalOrder) *sorter {
	n := len(items)
	return &sorter{
		graph: graph{
			after:         make([][]int, n),
			routeSources:  make([][]int, n),
			signalSources: make([][]int, n),
			emitters:      map[string]int{},
		},
		items:       items,
		signalOrder: order,
		blockers:    make([]int, n),
		dependents:  make([][]int, n),
		waitingFor:  map[string][]int{},
		sorted:      map[string][]int{},
	}
}

func (s *sorter) addEdges(i int, index map[ID]int) {
	edge := func(edges [][]int, from, to int) {
		edges[to] = append(edges[to], from)
		s.dependents[from] = append(s.dependents[from], to)
		s.blockers[to]++
	}

	item := s.items[i]
	for _, id := range item.After {
		edge(s.after, index[id], i)
	}
	for _, route := range item.Routes {
		if target, ok := index[route.Target]; ok {
			edge(s.routeSources, i, target)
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
			s.sorted[key] = append(s.sorted[key], i)
			s.emitted = append(s.emitted, key)
			if s.signalOrder == afterFirstEmitter || len(s.sorted[key]) == s.emitters[key] {
				queue = s.release(key, queue)
			}
		}
	}
}

// release stops items from waiting for a signal, and returns queue with those that are now free.
func (s *sorter) release(key string, queue []int) []int {
	waiting := s.waitingFor[key]
	delete(s.waitingFor, key)
	for _, i := range waiting {
		s.signalSources[i] = append(s.signalSources[i], s.sorted[key][len(s.sorted[key])-1])
	}
	return s.unblock(waiting, queue)
}

// unblock takes one blocker from each of the items, and returns queue with those that are now free.
func (s *sorter) unblock(items, queue []int) []int {
	for _, i := range items {
		s.blockers[i]--
		if s.blockers[i] == 0 && i < s.reached {
			queue = append(queue, i)
		}
	}
	return queue
}

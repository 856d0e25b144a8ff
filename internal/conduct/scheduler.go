package conduct

import (
	"maps"
	"slices"
	"sync"

	"leopold/internal/journal"
	"leopold/internal/plan"
)

// A scheduler knows which items are running, which of them have a worker, and which have given up for this launch.
// It is safe for concurrent use.
type scheduler struct {
	books *books
	queue *queue
	// workers is how many items may be worked on at once. Those that are being checked or reviewed do not count.
	workers int

	mu      sync.Mutex
	running map[plan.ID]*item
	// atWork has the running items that hold one of the workers' places, and wanting those that wait for one.
	atWork  map[plan.ID]bool
	wanting map[plan.ID]bool
	parked  map[plan.ID]*journal.StopError
}

func newScheduler(books *books, queue *queue, workers int) *scheduler {
	return &scheduler{
		books:   books,
		queue:   queue,
		workers: workers,
		running: map[plan.ID]*item{},
		atWork:  map[plan.ID]bool{},
		wanting: map[plan.ID]bool{},
		parked:  map[plan.ID]*journal.StopError{},
	}
}

// look calls see with the board as it is now, which holds still until see returns.
func (s *scheduler) look(see func(*board)) {
	s.mu.Lock()
	defer s.mu.Unlock()

	b := &board{
		running: make(map[plan.ID]bool, len(s.running)),
		offers:  s.queue.offers(),
		parked:  s.parked,
		workers: s.workers,
		room:    s.room(),
	}
	for id := range s.running {
		b.running[id] = true
	}

	s.books.update(func(state *journal.State) {
		graph, inOrder := state.Graph(s.books.plan.Plan())
		b.standings = graph.Standings(&state.Flow)
		b.inOrder = inOrder
		b.state = state
		see(b)
	})
}

// room returns how many more items may start.
func (s *scheduler) room() int {
	if s.workers == 1 {
		return 1 - len(s.running) // The next item may use the checkout, which nothing else may then touch.
	}
	// Each running item has a lane, so their number is bounded too.
	return min(s.workers-len(s.atWork)-len(s.wanting), s.workers+s.queue.deepest-len(s.running))
}

// add makes an item one of those running. The caller is looking at the board.
func (s *scheduler) add(it *item) {
	s.running[it.ID] = it
	s.atWork[it.ID] = true
}

// remove takes an item from those running. With a reason to park it, it does not start again in this launch.
func (s *scheduler) remove(id plan.ID, parked *journal.StopError) {
	defer s.books.changed.ring()
	s.mu.Lock()
	defer s.mu.Unlock()

	delete(s.running, id)
	delete(s.atWork, id)
	delete(s.wanting, id)
	delete(s.parked, id)
	if parked != nil {
		s.parked[id] = parked
	}
}

// takeWorker gives an item one of the workers' places. If none is free, the item gets the next before any new one.
func (s *scheduler) takeWorker(id plan.ID) bool {
	s.mu.Lock()
	defer s.mu.Unlock()

	if !s.atWork[id] && len(s.atWork) >= s.workers {
		s.wanting[id] = true
		return false
	}
	delete(s.wanting, id)
	s.atWork[id] = true
	return true
}

func (s *scheduler) freeWorker(id plan.ID) {
	s.mu.Lock()
	defer s.mu.Unlock()

	if s.atWork[id] {
		delete(s.atWork, id)
		s.books.changed.ring()
	}
}

func (s *scheduler) nothingPending() (complete bool) {
	s.look(func(b *board) { complete = b.impasse() == nil })
	return complete
}

func (s *scheduler) isRunning(id plan.ID) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.running[id] != nil
}

func (s *scheduler) items() []*item {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Collect(maps.Values(s.running))
}

// predecessors returns the items that an item waits for, and whether it waits for anything that no running item brings.
func (s *scheduler) predecessors(id plan.ID) (ids []plan.ID, hopeless bool) {
	s.look(func(b *board) { ids, hopeless = b.predecessors(id) })
	return ids, hopeless
}

// offersUnder returns the work of all that an item waits for, directly or not, earliest first.
// It reports false if one of them has none to offer.
func (s *scheduler) offersUnder(id plan.ID) (offers []change, ok bool) {
	s.look(func(b *board) {
		ok = true
		for _, predecessor := range b.pendingBefore(id) {
			work, offered := b.offers[predecessor]
			ok = ok && offered
			offers = append(offers, work)
		}
	})
	return offers, ok
}

package conduct

import (
	"maps"
	"slices"
	"sync"

	"leopold/internal/journal"
	"leopold/internal/plan"
	"leopold/internal/workspace"
)

// A scheduler knows which items are running, and which have given up for this launch. It is safe for concurrent use.
type scheduler struct {
	books *books
	lanes int

	mu      sync.Mutex
	running map[plan.ID]*item
	parked  map[plan.ID]*journal.StopError
	// offers has the running items whose work is green and awaits only its review.
	offers map[plan.ID]offer
}

// An offer is green work, still in review, for dependents to start on.
type offer struct {
	from, to workspace.Tree
}

func newScheduler(books *books, lanes int) *scheduler {
	return &scheduler{
		books:   books,
		lanes:   lanes,
		running: map[plan.ID]*item{},
		parked:  map[plan.ID]*journal.StopError{},
		offers:  map[plan.ID]offer{},
	}
}

// look calls see with the board as it is now, which holds still until see returns.
func (s *scheduler) look(see func(board)) {
	s.mu.Lock()
	defer s.mu.Unlock()

	running := make(map[plan.ID]bool, len(s.running))
	for id := range s.running {
		_, running[id] = s.offers[id]
	}

	s.books.update(func(state *journal.State) {
		graph, inOrder := state.Graph(s.books.plan.Plan())
		see(board{
			standings: graph.Standings(&state.Flow),
			state:     state,
			running:   running,
			parked:    s.parked,
			lanes:     s.lanes,
			inOrder:   inOrder,
		})
	})
}

func (s *scheduler) nothingPending() (complete bool) {
	s.look(func(b board) { complete = b.impasse() == nil })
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

// remove takes an item from those running. With a reason to park it, it does not start again in this launch.
func (s *scheduler) remove(id plan.ID, parked *journal.StopError) {
	defer s.books.changed.ring()
	s.mu.Lock()
	defer s.mu.Unlock()

	delete(s.running, id)
	delete(s.parked, id)
	if parked != nil {
		s.parked[id] = parked
	}
}

func (s *scheduler) offer(id plan.ID, work offer) {
	defer s.books.changed.ring()
	s.mu.Lock()
	defer s.mu.Unlock()
	s.offers[id] = work
}

func (s *scheduler) withdraw(id plan.ID) {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.offers, id)
}

// offersUnder returns the offers of all that an item waits for, directly or not, earliest first.
// It reports false if one of them has none.
func (s *scheduler) offersUnder(id plan.ID) (offers []offer, ok bool) {
	s.look(func(b board) {
		ok = true
		for _, predecessor := range b.pendingBefore(id) {
			work, offered := s.offers[predecessor]
			ok = ok && offered
			offers = append(offers, work)
		}
	})
	return offers, ok
}

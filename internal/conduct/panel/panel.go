// Package panel puts questions to the roles other than the worker. Each question gets a fresh session that cannot
// change the project, and each reply is typed.
package panel

import (
	"sync"

	"leopold/internal/agent"
	"leopold/internal/conduct/crew"
	"leopold/internal/role"
)

// A Panel asks questions about one item, or about the whole run. It is safe for concurrent use.
type Panel struct {
	crew *crew.Crew
	post crew.Post

	mu sync.Mutex
	// warm has the sessions that were started ahead of their question.
	warm map[role.Seat][]agent.Session
}

// New returns a panel whose sessions work at post. The caller closes it.
func New(c *crew.Crew, post crew.Post) *Panel {
	post.Site.ReadOnly = true
	return &Panel{crew: c, post: post, warm: map[role.Seat][]agent.Session{}}
}

// Warm starts sessions for a seat until n are waiting, so that they answer at once when they are asked.
func Warm[R role.Reply](p *Panel, seat role.Seat, n int) {
	p.mu.Lock()
	defer p.mu.Unlock()

	for len(p.warm[seat]) < n {
		p.warm[seat] = append(p.warm[seat], start[R](p, seat))
	}
}

// Close ends the sessions that were never asked.
func (p *Panel) Close() {
	p.mu.Lock()
	defer p.mu.Unlock()

	for _, sessions := range p.warm {
		for _, session := range sessions {
			p.crew.Release(session)
		}
	}
	clear(p.warm)
}

// take returns a warm session for the seat, or else a new one.
func take[R role.Reply](p *Panel, seat role.Seat) agent.Session {
	p.mu.Lock()
	waiting := p.warm[seat]
	if len(waiting) > 0 {
		p.warm[seat] = waiting[1:]
	}
	p.mu.Unlock()

	if len(waiting) > 0 {
		return waiting[0]
	}
	return start[R](p, seat)
}

func start[R role.Reply](p *Panel, seat role.Seat) agent.Session {
	return p.crew.Start(seat.Role, p.post, agent.Spec{Access: seat.Access, Effort: seat.Effort, Schema: role.Schema[R]()})
}

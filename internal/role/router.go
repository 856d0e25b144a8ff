package role

import (
	"errors"
	"slices"

	"leopold/internal/agent"
	"leopold/internal/risk"
)

var efforts = []agent.Effort{agent.Low, agent.Medium, agent.High, agent.XHigh, agent.Max}

// A Routing is the router's reply.
type Routing struct {
	Effort   agent.Effort `json:"effort"`
	Critical bool         `json:"critical"`
	Files    []string     `json:"files"`
	Why      string       `json:"why"`
}

func (r Routing) check() error {
	if !slices.Contains(efforts, r.Effort) {
		return errors.New("its effort is not one of the levels")
	}
	return nil
}

// Revise applies the routing to the rating that an item's words gave it.
// A critical item stays critical, is never lowered, and has high effort at the least.
func (r Routing) Revise(rating risk.Rating) risk.Rating {
	floors := []agent.Effort{r.Effort}
	if rating.Critical {
		floors = append(floors, rating.Effort)
	}
	if rating.Critical = rating.Critical || r.Critical; rating.Critical {
		floors = append(floors, agent.High)
	}
	rating.Effort = slices.MaxFunc(floors, func(a, b agent.Effort) int { return slices.Index(efforts, a) - slices.Index(efforts, b) })
	return rating
}

// Route asks how far an item reaches.
func Route(d Dossier) Question[Routing] {
	return Question[Routing]{Seat{Role: Router, Access: agent.ReadOnly, Effort: agent.Low, Calls: 6}, render("route", d)}
}

package role

import (
	"errors"
	"slices"

	"leopold/internal/agent"
	"leopold/internal/risk"
)

var efforts = []agent.Effort{agent.Low, agent.Medium, agent.High, agent.XHigh, agent.Max}

// A Reach is the router's reply.
type Reach struct {
	Effort   agent.Effort `json:"effort"`
	Critical bool         `json:"critical"`
	Files    []string     `json:"files"`
	Why      string       `json:"why"`
}

func (r Reach) check() error {
	if !slices.Contains(efforts, r.Effort) {
		return errors.New("its effort is not one of the levels")
	}
	return nil
}

// Revise applies the reach to the rating that an item's words gave it.
// A critical item stays critical, is never lowered, and has high effort at the least.
func (r Reach) Revise(rating risk.Rating) risk.Rating {
	floors := []agent.Effort{r.Effort}
	if rating.Critical {
		floors = append(floors, rating.Effort)
	}
	rating.Critical = rating.Critical || r.Critical
	if rating.Critical {
		floors = append(floors, agent.High)
	}

	rating.Effort = slices.MaxFunc(floors, func(a, b agent.Effort) int {
		return slices.Index(efforts, a) - slices.Index(efforts, b)
	})
	return rating
}

// Gauge asks how far an item reaches.
func Gauge(d Dossier) Question[Reach] {
	return Question[Reach]{Seat{Role: Router, Access: agent.ReadOnly, Effort: agent.Low, Calls: 6}, render("route", d)}
}

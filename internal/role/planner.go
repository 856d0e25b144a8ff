package role

import (
	"fmt"

	"leopold/internal/agent"
	"leopold/internal/plan"
)

// An Ordering is the planner's reply.
type Ordering struct {
	Items []Placement `json:"items"`
}

// A Placement names the items that one item needs, by their numbers.
type Placement struct {
	Item  int   `json:"item"`
	After []int `json:"after"`
}

func (Ordering) check() error { return nil }

// Dependencies returns the ordering in terms of p's items. It must place every open item, and name no other number.
func (o Ordering) Dependencies(p *plan.Plan) (map[plan.ID][]plan.ID, error) {
	ids := make(map[int]plan.ID, len(p.Items))
	for _, item := range p.Items {
		ids[item.Number] = item.ID
	}

	after := map[plan.ID][]plan.ID{}
	for _, placement := range o.Items {
		id, known := ids[placement.Item]
		if !known {
			return nil, fmt.Errorf("it placed item %d, which is not in the plan", placement.Item)
		}
		needs := after[id]
		for _, number := range placement.After {
			if _, known := ids[number]; !known {
				return nil, fmt.Errorf("it put item %d after item %d, which is not in the plan", placement.Item, number)
			}
			needs = append(needs, ids[number])
		}
		after[id] = needs
	}

	for _, item := range p.Items {
		if _, placed := after[item.ID]; !placed && !item.Done {
			return nil, fmt.Errorf("it left out item %d", item.Number)
		}
	}
	return after, nil
}

// Order asks which of a plain list's items depend on which.
func Order(p *plan.Plan) Question[Ordering] {
	var open []*plan.Item
	for _, item := range p.Items {
		if !item.Done {
			open = append(open, item)
		}
	}

	// The items share the prompt's room, down to a least that still says what each is.
	const room = 200 << 10
	const leastEach = 200
	seat := Seat{Role: Planner, Access: agent.ReadOnly, Effort: agent.Medium, Calls: 12}
	return Question[Ordering]{seat, render("order", struct {
		Items []*plan.Item
		Each  int
	}{open, max(room/max(len(open), 1), leastEach)})}
}

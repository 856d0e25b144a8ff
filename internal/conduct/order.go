package conduct

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"leopold/internal/journal"
	"leopold/internal/plan"
	"leopold/internal/role"
)

// plannerLimit is the most open items that fit in one planner's prompt and reply.
const plannerLimit = 500

// graph returns the plan with the dependencies that it is run by. The caller holds r.mu.
func (r *Run) graph() (graph *plan.Plan, inOrder bool) {
	if r.settings.Parallel == 1 || !r.plan.Ordered() {
		return r.plan, r.plan.Ordered()
	}
	if len(r.State.Order) > 0 {
		// An edit may have made the proposal impossible.
		if ordered, err := r.plan.WithOrder(r.State.Order); err == nil {
			return ordered, false
		}
	}
	return r.plan.InFileOrder(), false
}

// order has the planner find which items of a plain list can run side by side.
func (r *Run) order(ctx context.Context) error {
	p := r.plan
	if r.State.Planned || !p.Ordered() || r.settings.Parallel == 1 || p.Open() < 2 {
		return nil
	}
	after, err := r.askPlanner(ctx, p)
	if _, noReply := errors.AsType[*silence](err); noReply {
		r.record(journal.Event{Name: journal.Planned, Outcome: journal.Failed, Text: "The items run in file order. " + err.Error()})
	} else if err != nil {
		return err
	} else {
		r.record(journal.Event{Name: journal.Planned, Text: describeOrder(p, after)})
	}
	return r.save(func(s *journal.State) { s.Order, s.Planned = after, true })
}

func (r *Run) askPlanner(ctx context.Context, p *plan.Plan) (map[plan.ID][]plan.ID, error) {
	if p.Open() > plannerLimit {
		return nil, &silence{role.Planner, fmt.Errorf("it takes at most %d open items; write (after: N) markers instead", plannerLimit)}
	}
	ordering, err := ask(ctx, r, nil, role.Order(p))
	if err != nil {
		return nil, err
	}
	after, err := ordering.Dependencies(p)
	if err == nil {
		_, err = p.WithOrder(after)
	}
	if err != nil {
		return nil, &silence{role.Planner, err}
	}
	return after, nil
}

func describeOrder(p *plan.Plan, after map[plan.ID][]plan.ID) string {
	var parts []string
	for _, item := range p.Items {
		var numbers []string
		for _, id := range after[item.ID] {
			numbers = append(numbers, fmt.Sprint(p.Item(id).Number))
		}
		if len(numbers) > 0 {
			parts = append(parts, fmt.Sprintf("%d after %s", item.Number, strings.Join(numbers, ", ")))
		}
	}
	if len(parts) == 0 {
		return "The items are independent."
	}
	return "Item " + strings.Join(parts, "; ") + "."
}

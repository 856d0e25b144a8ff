package conduct

import (
	"context"
	"fmt"
	"strconv"
	"strings"

	"leopold/internal/conduct/panel"
	"leopold/internal/journal"
	"leopold/internal/journal/event"
	"leopold/internal/plan"
	"leopold/internal/role"
)

// plannerLimit is the most open items that fit in one planner's prompt and reply.
const plannerLimit = 500

// orderList has the planner find which items of a plain list can run side by side.
func (r *Run) orderList(ctx context.Context) error {
	p := r.books.plan.Plan()
	if r.State().Planned || !p.Ordered() || r.settings.Parallel == 1 || p.Open() < 2 {
		return nil
	}

	answer, err := r.askPlanner(ctx, p)
	if err != nil {
		return err
	}
	after, problem := dependencies(answer, p)
	if problem != "" {
		r.books.Record(event.NotPlanned("The items run in file order. " + problem))
	} else {
		r.books.Record(event.Planned(describeOrder(p, after)))
	}

	return r.books.save(func(s *journal.State) {
		s.Order = after
		s.Planned = true
	})
}

func (r *Run) askPlanner(ctx context.Context, p *plan.Plan) (panel.Answer[role.Ordering], error) {
	if p.Open() > plannerLimit {
		tooMany := fmt.Errorf("it takes at most %d open items; write (after: N) markers instead", plannerLimit)
		return panel.Missing[role.Ordering](role.Planner, tooMany), nil
	}
	return panel.Ask(ctx, r.newPanel(), role.Order(p))
}

// dependencies returns what each item comes after, or why the planner's answer cannot be used.
func dependencies(answer panel.Answer[role.Ordering], p *plan.Plan) (after map[plan.ID][]plan.ID, problem string) {
	if answer.Missing != "" {
		return nil, answer.Missing
	}

	after, err := answer.Reply.Dependencies(p)
	if err == nil {
		_, err = p.WithOrder(after)
	}
	if err != nil {
		return nil, panel.Missing[role.Ordering](role.Planner, err).Missing
	}
	return after, ""
}

func describeOrder(p *plan.Plan, after map[plan.ID][]plan.ID) string {
	var parts []string
	for _, item := range p.Items {
		var numbers []string
		for _, id := range after[item.ID] {
			numbers = append(numbers, strconv.Itoa(p.Item(id).Number))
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

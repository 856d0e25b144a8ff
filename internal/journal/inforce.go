package journal

import (
	"bytes"

	"leopold/internal/markdown"
	"leopold/internal/plan"
	"leopold/internal/project"
)

// This file is the one place that works out which plan a run goes by. Each method takes a nil state for no run.

// Continues reports whether a launch would go on with this run.
func (s *State) Continues(fresh bool) bool {
	return s != nil && !fresh && s.StoppedReason != PlanComplete
}

// Bind returns a reading of PLAN.md in which references mean what they meant to the run.
// Edits that the run has followed may have left numbers that no longer read right by themselves.
func (s *State) Bind(file *plan.Plan) *plan.Plan {
	if s == nil || s.Bindings.IsZero() {
		return file
	}
	return plan.Resume(file.Name, file.Source(), s.Bindings)
}

// InForce returns the plan whose ticks count, given the bound file, the copy that Leopold kept, and the ledger.
//
// While a run is active, even one that has crashed, the ticks are Leopold's own and not the file's.
// After a clean stop the person's count too, but the run's own still stand.
func (s *State) InForce(file *plan.Plan, kept []byte, finished []Finished) *plan.Plan {
	if !s.Continues(false) {
		return file
	}
	if s.Active {
		if own := plan.Resume(file.Name, kept, s.Bindings); own.Err() == nil {
			return own
		}
	}

	for _, entry := range finished {
		if entry.Run == s.Run {
			file = file.Tick(entry.ID)
		}
	}
	return file
}

// Graph returns the plan with the dependencies that the run goes by.
// With inOrder it has none: it is a list that one worker takes from the top, finishing what it has begun first.
func (s *State) Graph(p *plan.Plan) (graph *plan.Plan, inOrder bool) {
	if !p.Ordered() || s == nil || s.Parallel <= 1 {
		return p, p.Ordered()
	}

	// An edit may have made the planner's proposal impossible.
	if ordered, err := p.WithOrder(s.Order); err == nil && len(s.Order) > 0 {
		return ordered, false
	}
	return p.InFileOrder(), false
}

// ReadPlan returns PLAN.md as the run in s will take it when it next looks, whatever is wrong with it.
func ReadPlan(p project.Project, s *State) (*plan.Plan, error) {
	source, err := markdown.ReadFile(p.Path(project.Plan))
	if err != nil {
		return nil, err
	}
	file := s.Bind(plan.Parse(project.Plan.Name(), source))

	kept := KeptPlan(p)
	valid := file.Err() == nil
	if !s.Continues(false) || !valid || bytes.Equal(kept, source) {
		return file, nil
	}
	finished, err := ReadLedger(p)
	if err != nil {
		return nil, err
	}

	inForce := s.InForce(file, kept, finished)
	if followed, _, err := inForce.Follow(source); s.Active && err == nil {
		return followed, nil
	}
	return inForce, nil
}

package report

import (
	"fmt"
	"strings"

	"leopold/internal/journal"
	"leopold/internal/plan"
	"leopold/internal/project"
	"leopold/internal/text"
)

// A Survey is the plan as the run sees it: in the run's order, and with the routes that it took.
type Survey struct {
	Standings []plan.Standing
	Progress  Progress
	// Problem says why the plan could not run as it is now.
	Problem string
}

// Progress counts the plan's items. Open ones keep it from being complete; bypassed and settled ones do not.
type Progress struct {
	Total    int `json:"total"`
	Done     int `json:"done"`
	Open     int `json:"open"`
	Bypassed int `json:"bypassed"`
	Settled  int `json:"settled"`
}

// ReadSurvey reads PLAN.md. One that is missing or wrong is part of the picture, not a failure to draw it.
func ReadSurvey(p project.Project, state *journal.State) *Survey {
	read, err := journal.ReadPlan(p, state)
	if err != nil {
		return &Survey{Problem: text.Safe(strings.ReplaceAll(err.Error(), p.Root+"/", ""))}
	}
	if read.Err() != nil {
		return surveyOf(read, state, p)
	}

	graph, inOrder := state.Graph(read)
	if inOrder {
		graph = graph.InFileOrder() // A list is shown as a chain.
	}
	return surveyOf(graph, state, p)
}

func surveyOf(read *plan.Plan, state *journal.State, p project.Project) *Survey {
	s := &Survey{Standings: read.Standings(&state.Flow)}
	if err := read.Err(); err != nil {
		s.Problem = text.Clip(text.Safe(strings.ReplaceAll(err.Error(), p.Root+"/", "")), 2000)
	}

	s.Progress.Total = len(s.Standings)
	for _, standing := range s.Standings {
		switch standing.State {
		case plan.Done:
			s.Progress.Done++
		case plan.Bypassed:
			s.Progress.Bypassed++
		case plan.Settled:
			s.Progress.Settled++
		default:
			s.Progress.Open++
		}
	}
	return s
}

func (s *Survey) items() []*plan.Item {
	items := make([]*plan.Item, len(s.Standings))
	for i, standing := range s.Standings {
		items[i] = standing.Item
	}
	return items
}

func (p Progress) String() string {
	s := fmt.Sprintf("%d of %s done", p.Done, text.Count(p.Total, "item"))
	if p.Bypassed > 0 {
		s += fmt.Sprintf(", %d bypassed", p.Bypassed)
	}
	if p.Settled > 0 {
		s += fmt.Sprintf(", %d settled by a route", p.Settled)
	}
	return s
}

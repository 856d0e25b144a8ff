package dashboard

import (
	"net/http"

	"leopold/internal/view/report"
)

// An otherRun is the latest run of another of the person's projects or worktrees.
type otherRun struct {
	Place   string         `json:"place"`
	Verdict report.Verdict `json:"verdict"`
	Figures string         `json:"figures"`
}

func (d *Dashboard) otherRuns(*http.Request) ([]otherRun, error) {
	runs, err := report.ReadRuns()

	others := []otherRun{}
	for _, run := range runs {
		if run.Project != d.project.Root {
			others = append(others, otherRun{Place: run.Place(), Verdict: run.Verdict(), Figures: run.Figures()})
		}
	}
	return others, err
}

package dashboard

import (
	"net/http"

	"leopold/internal/plan"
	"leopold/internal/text"
	"leopold/internal/view/report"
)

// details are what a page asks for when an item is opened.
type details struct {
	// Text is what the plan says of it beyond its title.
	Text      string          `json:"text"`
	Scenarios []string        `json:"scenarios,omitempty"`
	Account   *report.Account `json:"account,omitempty"`
}

func (d *Dashboard) item(r *http.Request) (details, error) {
	mission := d.hub.mission()
	item, found := mission.Item(plan.ID(r.PathValue("id")))
	if !found {
		return details{}, errNoSuchItem
	}

	told := details{Text: item.Body()}
	if item.Planned != nil {
		for _, scenario := range item.Planned.Scenarios {
			told.Scenarios = append(told.Scenarios, text.Safe(scenario))
		}
	}
	if item.Finish != nil {
		told.Account = new(mission.Account(*item.Finish.Entry))
	}
	return told, nil
}

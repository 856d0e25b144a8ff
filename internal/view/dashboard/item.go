package dashboard

import (
	"fmt"
	"net/http"
	"slices"

	"leopold/internal/journal"
	"leopold/internal/plan"
	"leopold/internal/text"
	"leopold/internal/workspace"
)

// details are what a page asks for when an item is opened.
type details struct {
	Text      string            `json:"text"`
	Scenarios []string          `json:"scenarios,omitempty"`
	Finished  *journal.Finished `json:"finished,omitempty"`
}

func (d *Dashboard) item(r *http.Request) (details, error) {
	it, err := d.hub.item(plan.ID(r.PathValue("id")))
	if err != nil {
		return details{}, err
	}

	found := details{Text: text.Clip(text.Safe(it.Text), 16<<10)}
	for _, scenario := range it.Scenarios {
		found.Scenarios = append(found.Scenarios, text.Safe(scenario))
	}

	found.Finished, err = d.finished(it)
	if found.Finished != nil {
		found.Finished.Summary = text.Safe(found.Finished.Summary)
	}
	return found, err
}

// finished returns nil unless Leopold ticked the item.
func (d *Dashboard) finished(it *plan.Item) (*journal.Finished, error) {
	if !it.Done {
		return nil, nil
	}
	ledger, err := journal.ReadLedger(d.project)
	for _, f := range slices.Backward(ledger) {
		if f.ID == it.ID {
			return &f, err
		}
	}
	return nil, err
}

// A change is an item's own diff: all of it once it is finished, and before that as of its latest checkpoint.
type change struct {
	Files   int    `json:"files"`
	Added   int    `json:"added"`
	Removed int    `json:"removed"`
	Patch   string `json:"patch"`
	Cut     bool   `json:"cut"`
}

func (d *Dashboard) diff(r *http.Request) (change, error) {
	const limit = 256 << 10
	from, to, err := d.trees(plan.ID(r.PathValue("id")))
	if err != nil || from == "" || to == "" {
		return change{}, err
	}

	repo, err := workspace.Open(r.Context(), d.project)
	if err != nil {
		return change{}, fmt.Errorf("open the repository: %w", err)
	}
	diff, err := repo.Diff(r.Context(), from, to, limit)
	if err != nil {
		return change{}, fmt.Errorf("read the item's change: %w", err)
	}

	found := change{Files: len(diff.Files), Patch: text.Safe(diff.Patch), Cut: diff.Cut}
	for _, file := range diff.Files {
		found.Added += file.Added
		found.Removed += file.Removed
	}
	return found, nil
}

// trees returns the checkpoints that an item's change lies between. They are empty if it has none.
func (d *Dashboard) trees(id plan.ID) (from, to workspace.Tree, err error) {
	it, err := d.hub.item(id)
	if err != nil {
		return "", "", err
	}

	// A state that cannot be read is no obstacle, since the ledger may have the item.
	if state, _ := journal.ReadState(d.project); state != nil && state.Items[id] != nil {
		return state.Items[id].Start.Tree, state.Items[id].Latest, nil
	}

	f, err := d.finished(it)
	if f == nil {
		return "", "", err
	}
	return f.Before, f.After, err
}

package journal

import "leopold/internal/plan"

// FinishedItems returns the ledger's entry for each item of the plan that has one.
// A ticked item that has been reworded since has the entry that had its number, if no other item has that.
func FinishedItems(items []*plan.Item, ledger []Finished) map[plan.ID]*Finished {
	planned := make(map[plan.ID]bool, len(items))
	for _, item := range items {
		planned[item.ID] = true
	}

	finishes := map[plan.ID]*Finished{}
	orphans := map[int]*Finished{}
	for i := range ledger {
		switch f := &ledger[i]; {
		case f.Archived:
		case planned[f.ID]:
			finishes[f.ID] = f
		default:
			orphans[f.Number] = f
		}
	}

	for _, item := range items {
		if item.Done && finishes[item.ID] == nil && orphans[item.Number] != nil {
			finishes[item.ID] = orphans[item.Number]
		}
	}
	return finishes
}

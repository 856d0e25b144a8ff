package dashboard

import (
	"leopold/internal/journal"
	"leopold/internal/text"
)

// A meter is what the run has spent in one unit.
type meter struct {
	Label string `json:"label"`
	Used  string `json:"used"`
	// Limit is empty where there is no budget, and Share is then 0.
	Limit string  `json:"limit,omitempty"`
	Share float64 `json:"share"`
	Note  string  `json:"note,omitempty"`
}

// spendMeters returns one for dollars where an agent reports them, and one for tokens where dollars do not tell all.
func spendMeters(run journal.Public) (meters []meter) {
	if run.SpentUSD > 0 || run.CountsDollars() {
		dollars := meter{Label: "Spend", Used: text.Dollars(run.SpentUSD), Note: run.SpendNote()}
		if run.BudgetUSD > 0 {
			dollars.Limit = text.Dollars(run.BudgetUSD)
			dollars.Share = run.SpentUSD / run.BudgetUSD
		}
		meters = append(meters, dollars)
	}

	switch {
	case run.BudgetTokens > 0:
		return append(meters, meter{
			Label: "Tokens",
			Used:  text.Thousands(run.SpentTokens),
			Limit: text.Thousands(run.BudgetTokens),
			Share: float64(run.SpentTokens) / float64(run.BudgetTokens),
		})
	case meters == nil:
		return []meter{{Label: "Tokens", Used: text.Thousands(run.UnpricedTokens)}}
	case run.UnpricedTokens > 0:
		return append(meters, meter{Label: "Tokens with no price", Used: text.Thousands(run.UnpricedTokens)})
	default:
		return meters
	}
}

package journal_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"leopold/internal/journal"
)

func TestSpendShowsTokensWhereThereAreNoDollars(t *testing.T) {
	onCodex := journal.Agents{Agent: "codex"}
	mixed := journal.Spending{SpentUSD: 1.2, SpentTokens: 1_260_000, UnpricedTokens: 999_600}

	for want, totals := range map[string]journal.Public{
		"$0.00":                              {},
		"0 tokens":                           {Agents: onCodex},
		"0 of 500k tokens":                   {Agents: onCodex, BudgetUSD: 5, BudgetTokens: 500_000},
		"$1.20 (estimate) + 1M tokens":       {Spending: mixed, Estimated: true},
		"$1.20 of $5.00, 1.3M of 20M tokens": {Spending: mixed, BudgetUSD: 5, BudgetTokens: 20_000_000},
	} {
		assert.Equal(t, want, totals.Spend())
	}
}

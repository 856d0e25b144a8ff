package dashboard_test

import (
	"testing"

	"leopold/internal/journal"
	"leopold/internal/journal/journaltest"
)

func TestThePageShowsTokensWhereThereAreNoDollars(t *testing.T) {
	run := journaltest.New(t, "- [ ] Add a\n")
	run.Record(
		event{Name: journal.RunStart},
		event{Name: journal.Cost, Index: 1, Role: "worker", Agent: "claude", USD: 1.2, Tokens: 10_000},
		event{Name: journal.Cost, Index: 1, Role: "reviewer", Agent: "codex", Tokens: 34_000, Unpriced: 34_000},
	)
	totals := journaltest.Live()
	totals.ReviewAgent = "codex"
	totals.Spending = journal.Spending{SpentUSD: 1.2, SpentTokens: 44_000, UnpricedTokens: 34_000}
	totals.BudgetTokens = 2_000_000
	run.Save(journal.State{Public: totals})

	page := openBrowser(t)
	page.visit(serve(t, run.Project, 0).url)
	page.see("#meters", "44k of 2M")
	page.see("#spend", "Codex Reviewer")
	page.see("#plan", "$1.20 + 34k tokens")
}

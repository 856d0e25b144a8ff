package draft

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"leopold/internal/agent"
	"leopold/internal/role"
)

func TestADraftedBudgetHoldsEveryAgentThatIsBilled(t *testing.T) {
	const priced, unpriced, subscription, key = true, false, true, false
	client := func(dollars, subscribed bool) *agent.Client {
		return &agent.Client{
			Profile: agent.Profile{ReportsDollars: dollars},
			Billing: agent.Billing{Subscription: subscribed},
		}
	}
	p, err := writePlan([]role.DraftItem{{Text: "Create a.txt"}})
	require.NoError(t, err)
	of := func(clients ...*agent.Client) budget { return budgetFor(p, clients) }

	assert.Equal(t, budget{}, of(client(priced, subscription), client(unpriced, subscription)))
	assert.Equal(t, budget{usd: 20}, of(client(priced, key)))
	assert.Equal(t, budget{tokens: 4e6}, of(client(priced, subscription), client(unpriced, key)))
	assert.Equal(t, budget{usd: 20, tokens: 4e6}, of(client(unpriced, subscription), client(priced, key)))
}

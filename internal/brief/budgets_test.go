package brief

import (
	"testing"
	"time"

	"github.com/spf13/pflag"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"leopold/internal/disk"
	"leopold/internal/project"
)

// A budgetLaunch is what the person says of the budget at one launch, and the budget that it must then have.
type budgetLaunch struct {
	flag, env, written string
	want               float64
}

func TestABudgetHoldsUntilThePersonChangesIt(t *testing.T) {
	for name, launches := range map[string][]budgetLaunch{
		"a flag":                {{flag: "5", want: 5}, {want: 5}, {want: 5}, {flag: "9", want: 9}, {want: 9}},
		"a flag that lifts it":  {{flag: "5", want: 5}, {flag: "none"}, {}},
		"a flag above the file": {{flag: "9", written: "5", want: 9}, {written: "5", want: 9}, {want: 9}},
		"a flag below the file": {{flag: "5", written: "50", want: 5}, {written: "$50", want: 5}},
		"a file that changes":   {{flag: "9", written: "5", want: 9}, {written: "7", want: 7}, {written: "none"}},
		"a file that gains one": {{flag: "none"}, {written: "7", want: 7}},
		"another terminal":      {{env: "5", written: "50", want: 5}, {written: "50", want: 5}, {env: "none"}, {}},
		"a flag over a variable": {
			{env: "5", want: 5}, {env: "5", flag: "9", want: 9}, {want: 9}, {env: "5", want: 9}, {env: "6", want: 6},
		},
		"a variable over a new file": {{env: "5", want: 5}, {env: "5", written: "50", want: 5}},
	} {
		p := project.Project{Root: t.TempDir()}
		var given GivenBudgets
		for i, launch := range launches {
			var settings Settings
			settings, given = launch.load(t, p, given)
			assert.InDelta(t, launch.want, settings.BudgetUSD, 0, "%s, launch %d", name, i+1)
		}
	}
}

func (l budgetLaunch) load(t *testing.T, p project.Project, earlier GivenBudgets) (Settings, GivenBudgets) {
	t.Helper()
	guardrails := "# Guardrails\n"
	if l.written != "" {
		guardrails += "- budget_usd: " + l.written + "\n"
	}
	require.NoError(t, disk.Replace(p.Path(project.Guardrails), []byte(guardrails), 0o644))

	flags := pflag.NewFlagSet("run", pflag.ContinueOnError)
	overrides := BindFlags(flags)
	if l.flag != "" {
		require.NoError(t, flags.Set("budget-usd", l.flag))
	}
	getenv := func(name string) string { return map[string]string{"LEOPOLD_BUDGET_USD": l.env}[name] }

	b, err := Load(p, overrides, getenv)
	require.NoError(t, err)
	given := b.Settings.HoldBudgets(earlier, p, overrides, getenv)
	return b.Settings, given
}

func TestABudgetThatAnEarlierReleaseKeptHolds(t *testing.T) {
	earlier := GivenBudgets{Values: map[string]string{"time_budget": "2h"}}
	settings, _ := budgetLaunch{}.load(t, project.Project{Root: t.TempDir()}, earlier)
	assert.Equal(t, 2*time.Hour, settings.TimeBudget)
}

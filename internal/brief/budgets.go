package brief

import (
	"cmp"

	"leopold/internal/project"
)

// GivenBudgets are the budgets that a run was given by a flag or the environment, which no file would bring back.
// Both maps go by the setting's key.
type GivenBudgets struct {
	// Values are as the person typed them, and may be "none".
	Values map[string]string `json:"budget_flags,omitempty"`
	// Others are what the other sources said at the last launch, so that a change of one shows.
	Others map[string]BudgetSources `json:"budget_sources,omitempty"`
}

// BudgetSources are what the environment and the guardrails say of one budget.
type BudgetSources struct {
	Env     string  `json:"env,omitempty"`
	Written float64 `json:"written,omitempty"`
}

// HoldBudgets applies to s, which was loaded from p, each budget that was given earlier and has not been changed since.
// It returns what the next launch must hold to.
//
// The person's latest word counts: a flag, a new value in the environment, or a new limit in the guardrails.
// A flag that is left out, a variable that is not set and a line that is gone say nothing.
func (s *Settings) HoldBudgets(
	earlier GivenBudgets, p project.Project, flags *Overrides, getenv func(string) string,
) GivenBudgets {
	written := Brief{Settings: Defaults()}
	_ = written.loadGuardrails(p) // Load has reported what is wrong with them.
	writtenTable := table(&written.Settings)

	given := GivenBudgets{Values: map[string]string{}, Others: map[string]BudgetSources{}}
	for i, budget := range table(s) {
		if budget.limit == nil {
			continue
		}
		key := budget.key
		before := earlier.Others[key]
		now := BudgetSources{Env: getenv(budget.env), Written: writtenTable[i].limit()}

		value := earlier.Values[key]
		if now.Env != "" && now.Env != before.Env || now.Written != 0 && now.Written != before.Written {
			value = now.Env // If it is empty, the guardrails are back in force.
		}
		value = cmp.Or(flags.Value(key), value)

		if value != "" && budget.set(value) == nil {
			given.Values[key] = value
			given.Others[key] = BudgetSources{Env: cmp.Or(now.Env, before.Env), Written: now.Written}
		}
	}
	return given
}

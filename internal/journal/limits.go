package journal

import (
	"cmp"
	"time"

	"leopold/internal/text"
)

// OverLimit returns why no more may be spent, or nil.
func (s Public) OverLimit() error { return cmp.Or(s.OverBudget(), s.OverTime()) }

// OverBudget returns an error once the run has spent its budget.
func (s Public) OverBudget() error {
	if s.BudgetUSD == 0 || s.SpentUSD < s.BudgetUSD {
		return nil
	}
	return BudgetExceeded.Because("The run has spent " + text.Dollars(s.SpentUSD) + " of " + text.Dollars(s.BudgetUSD) + ".")
}

// SpendNote returns what follows the amount that was spent, wherever that is shown.
func (s Public) SpendNote() string {
	switch {
	case s.ExtraUsage:
		return " (in part billed as extra usage)"
	case s.Estimated:
		return " (estimate)"
	default:
		return ""
	}
}

// OverTime returns an error once the run has worked for as long as it may.
func (s Public) OverTime() error {
	if s.TimeBudgetSeconds == 0 || s.ElapsedSeconds < s.TimeBudgetSeconds {
		return nil
	}
	budget := time.Duration(s.TimeBudgetSeconds * float64(time.Second))
	return TimeBudget.Because("The run has worked for its " + text.Duration(budget) + ".")
}

// OutOfAttempts returns why no new attempt may begin, or nil.
func (s Public) OutOfAttempts() *StopError {
	if s.Iteration < s.MaxIterations {
		return nil
	}
	return IterationBudget.Because("The run has made its " + text.Count(s.MaxIterations, "attempt") + ".")
}

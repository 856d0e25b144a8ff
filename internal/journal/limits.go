package journal

import (
	"cmp"
	"time"

	"leopold/internal/text"
)

// OverLimit returns why no more may be spent, or nil.
func (s Public) OverLimit() error { return cmp.Or(s.OverBudget(), s.OverTime()) }

// OverBudget returns an error once the run has spent either of its budgets.
func (s Public) OverBudget() error {
	switch {
	case s.overDollars():
		return BudgetExceeded.Because("The run has spent " + s.dollarsOfBudget() + ".")
	case s.overTokens():
		return BudgetExceeded.Because("The run has used " + s.tokensOfBudget() + ".")
	default:
		return nil
	}
}

func (s Public) overDollars() bool { return s.BudgetUSD > 0 && s.SpentUSD >= s.BudgetUSD }

func (s Public) overTokens() bool { return s.BudgetTokens > 0 && s.SpentTokens >= s.BudgetTokens }

// Next is a sentence that names the next command to type after the run has stopped.
func (s Public) Next() string {
	switch {
	case s.StoppedReason != BudgetExceeded || !s.overTokens():
		return s.StoppedReason.Next()
	case s.overDollars():
		return "Continue with `leopold run --budget-usd N --budget-tokens N`, each with a higher N or `none`."
	default:
		return "Continue with `leopold run --budget-tokens N` and a higher N, or `none`."
	}
}

func (s Public) dollarsOfBudget() string {
	return text.Dollars(s.SpentUSD) + " of " + text.Dollars(s.BudgetUSD)
}

func (s Public) tokensOfBudget() string {
	return text.Thousands(s.SpentTokens) + " of " + text.Tokens(s.BudgetTokens)
}

// Spend shows what the run has used against its budgets. It shows no dollars where no agent has reported any.
func (s Public) Spend() string {
	var dollars string
	switch {
	case s.SpentUSD == 0 && !s.CountsDollars():
	case s.BudgetUSD > 0:
		dollars = s.dollarsOfBudget()
	default:
		dollars = text.Dollars(s.SpentUSD)
	}

	switch {
	case dollars == "" && s.BudgetTokens > 0:
		return s.tokensOfBudget() + s.SpendNote()
	case dollars == "":
		return text.Tokens(s.UnpricedTokens) + s.SpendNote()
	case s.BudgetTokens > 0:
		// These are all the tokens, also those that the dollars pay for.
		return dollars + s.SpendNote() + ", " + s.tokensOfBudget()
	case s.UnpricedTokens > 0:
		return dollars + s.SpendNote() + " + " + text.Tokens(s.UnpricedTokens)
	default:
		return dollars + s.SpendNote()
	}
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

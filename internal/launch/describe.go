package launch

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"leopold/internal/agent/adapters"
	"leopold/internal/brief"
	"leopold/internal/conduct"
	"leopold/internal/plan"
	"leopold/internal/text"
)

// Plan returns the plan as the file has it, and the routes that earlier runs took through it.
func (l *Launch) Plan() (*plan.Plan, *plan.Flow) {
	if l.State == nil {
		return l.plan, nil
	}
	return l.plan, &l.State.Flow
}

// Describe says what the run will go by, a line each for its limits, panels, commands and tokens.
func (l *Launch) Describe() []string {
	s := l.Brief.Settings
	attempts := conduct.IterationLimit(conduct.Config{Brief: l.Brief, Plan: l.plan, State: l.State}, l.Fresh)
	limits := []string{text.Count(attempts, "attempt"), text.Count(s.MaxFailures, "failure") + " in a row", text.Count(s.MaxTurnsPerItem, "turn") + " an attempt"}
	if s.BudgetUSD > 0 {
		limits = append(limits, text.Dollars(s.BudgetUSD))
	}
	if s.TimeBudget > 0 {
		limits = append(limits, text.Duration(s.TimeBudget))
	}
	if s.Parallel > 1 {
		limits = append(limits, text.Count(s.Parallel, "lane"))
	}
	lines := []string{
		"Limits: " + strings.Join(limits, ", ") + ".",
		fmt.Sprintf("Timeouts: %s idle, %s an attempt, %s a check.", timeout(s.IdleTimeout), timeout(s.ItemTimeout), timeout(s.CheckTimeout)),
		fmt.Sprintf("Review %s, hypotheses %s, smart routing %s, learning %s, sandbox %s.",
			onOff(s.Review), onOff(s.Hypotheses), onOff(s.SmartRouting), onOff(s.LearnOnFinish), onOff(s.Sandbox)),
	}
	if s.Parallel > 1 && s.Setup != "" {
		lines = append(lines, "Setup in each lane: "+s.Setup)
	}
	if s.WorkerModel+s.ConductorModel != "" {
		own := adapters.Default().Profile().Title + "'s own"
		lines = append(lines, "Models: "+cmp.Or(s.WorkerModel, own)+" for workers, "+cmp.Or(s.ConductorModel, own)+" for the other roles.")
	}
	for _, check := range l.Brief.Checks {
		lines = append(lines, "Check: "+check)
	}
	if len(l.Tokens) == 0 {
		return append(lines, "Git is locked: no tokens.")
	}
	return append(lines, "Tokens for this run: "+l.Tokens.String()+".")
}

// Warnings are what the person should know before walking away.
func (l *Launch) Warnings() []string {
	warnings := slices.Concat(l.Brief.Warnings, l.plan.Warnings())
	if len(l.Brief.Checks) == 0 {
		warnings = append(warnings, `The brief has no checks, so nothing is run to test the work. List commands under "## Verification commands" in .leopold/GUARDRAILS.md.`)
	}
	return warnings
}

func timeout(d time.Duration) string {
	if d == brief.Forever {
		return "none"
	}
	return text.Duration(d)
}

func onOff(on bool) string {
	if on {
		return "on"
	}
	return "off"
}

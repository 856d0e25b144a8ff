package launch

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"leopold/internal/agent"
	"leopold/internal/brief"
	"leopold/internal/conduct"
	"leopold/internal/lock/guard"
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
	lines := []string{
		"Limits: " + strings.Join(l.limits(), ", ") + ".",
		fmt.Sprintf("Timeouts: %s idle, %s an attempt, %s a check.",
			timeout(s.IdleTimeout), timeout(s.ItemTimeout), timeout(s.CheckTimeout)),
		fmt.Sprintf("Review %s, hypotheses %s, smart routing %s, learning %s, sandbox %s.",
			onOff(s.Review), onOff(s.Hypotheses), onOff(s.SmartRouting), onOff(s.LearnOnFinish), s.Sandbox),
	}
	lines = append(lines, l.describeSandbox()...)

	if s.Parallel > 1 && s.Setup != "" {
		lines = append(lines, "Setup in each lane: "+s.Setup)
	}
	if s.Parallel > 1 && s.Install != "" {
		lines = append(lines, "Install when a lock file changes: "+s.Install)
	}
	lines = append(lines, l.describeAgents()...)
	for _, check := range l.Brief.Checks {
		lines = append(lines, "Check: "+check)
	}
	for _, check := range l.Brief.FinalChecks {
		lines = append(lines, "Final check: "+check)
	}
	if l.Brief.Audited() {
		lines = append(lines, "At the end, an auditor tries what the mission says that done means.")
	}

	for _, command := range l.Brief.Allowed {
		lines = append(lines, "Workers may run: "+command)
	}

	if len(l.Tokens) == 0 {
		return append(lines, "Git is locked: workers cannot commit or push.")
	}
	return append(lines, "Permission files for this run: "+l.Tokens.String()+".")
}

func (l *Launch) limits() []string {
	s := l.Brief.Settings
	limits := []string{
		text.Count(conduct.IterationLimit(s, l.plan, l.State, l.Fresh), "attempt"),
		text.Count(s.MaxFailures, "failure") + " in a row",
		text.Count(s.MaxTurnsPerItem, "turn") + " an attempt",
	}

	if s.BudgetUSD > 0 {
		limits = append(limits, text.Dollars(s.BudgetUSD))
	}
	if s.BudgetTokens > 0 {
		limits = append(limits, text.Tokens(s.BudgetTokens))
	}
	if s.TimeBudget > 0 {
		limits = append(limits, text.Duration(s.TimeBudget))
	}
	if s.Parallel > 1 {
		limits = append(limits, text.Count(s.Parallel, "lane"))
	}
	return limits
}

// Warnings are what the person should know before walking away.
func (l *Launch) Warnings() []string {
	warnings := slices.Concat(l.Brief.Warnings, l.plan.Warnings(), l.uselessAllows(), l.sandboxWarnings)
	if len(l.Brief.Checks) == 0 {
		warnings = append(warnings, `The brief has no checks, so nothing is run to test the work. `+
			`List commands under "## Verification commands" in .leopold/GUARDRAILS.md.`)
	}
	if l.Brief.Settings.FallbackAgent != l.agents().FallbackAgent {
		warnings = append(warnings, "fallback_agent is the agent that has every role already, so nothing takes over.")
	}
	return warnings
}

// uselessAllows warns of each allowed command that the lock denies all the same, such as `git push`.
func (l *Launch) uselessAllows() []string {
	var warnings []string
	g := guard.New(l.Site(time.Now()))
	for _, command := range l.Brief.Allowed {
		if denial, denied := errors.AsType[*agent.Denial](g.Command(l.Project.Root, command)); denied {
			const warning = "`allow` does not lift the lock's rule %s, so `%s` stays denied: %s."
			warnings = append(warnings, fmt.Sprintf(warning, denial.Rule, command, denial.Harm))
		}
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

package draft

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"leopold/internal/agent"
	"leopold/internal/agent/adapters"
	"leopold/internal/brief"
	"leopold/internal/evidence"
	"leopold/internal/git"
	"leopold/internal/lock/guard"
	"leopold/internal/plan"
	"leopold/internal/project"
	"leopold/internal/text"
)

const (
	// mostLanes is as many copies of a project, each with a worker and its checks, as a laptop carries well.
	mostLanes = 4
	// A drafted budget is a ceiling for a night that goes wrong, and no estimate.
	budgetUSDPerItem    = 5
	budgetTokensPerItem = 1_000_000
	// leastBudgetItems is how many items even a shorter plan is budgeted for.
	leastBudgetItems = 4
)

// terms are the checks and limits that come with a plan. Zero leaves a limit unset.
type terms struct {
	checks []string
	lanes  int
	budget budget
}

type budget struct {
	usd    int
	tokens int64
}

func (t terms) isZero() bool { return len(t.checks) == 0 && t.lanes == 0 && t.budget == budget{} }

// lanesFor returns how many of a plan's items are worth running at once.
func lanesFor(ctx context.Context, p *plan.Plan) int {
	widest := 0
	for _, wave := range p.Waves() {
		widest = max(widest, len(wave))
	}
	if widest < 2 {
		return 0
	}

	if version, err := (git.Runner{}).Version(ctx); err != nil || version.Before(2, 38) {
		return 0 // Lanes need a git that merges without a working tree.
	}
	return min(widest, mostLanes)
}

// budgetFor returns a budget for a plan that holds each agent whose calls will be billed.
func budgetFor(p *plan.Plan, clients []*agent.Client) budget {
	items := max(p.Open(), leastBudgetItems)

	var b budget
	if slices.ContainsFunc(clients, func(c *agent.Client) bool { return c.ReportsDollars && !c.Billing.Subscription }) {
		b.usd = budgetUSDPerItem * items
	}

	// Beside an agent that reports no dollars, a budget in dollars is refused without one in tokens.
	needsTokens := func(c *agent.Client) bool { return !c.ReportsDollars && (!c.Billing.Subscription || b.usd > 0) }
	if slices.ContainsFunc(clients, needsTokens) {
		b.tokens = budgetTokensPerItem * int64(items)
	}
	return b
}

// checkCommand refuses a check that cannot run here, or that a worker could not type with no token granted.
// Once it is in the brief, a check counts as the person's own word, which part of the lock leaves alone.
func checkCommand(p project.Project, command string) error {
	// What is judged here must be what will be run. Written down, "setup: make" would be a setting.
	written := terms{checks: []string{command}}.write(project.Guardrails)
	if !slices.Equal(brief.ChecksIn(written), []string{command}) {
		return fmt.Errorf("the check %q is not a plain command on one line", command)
	}
	// The person's secrets are taken out of a model's reply, which leaves a command that cannot work.
	if strings.Contains(command, "[masked]") {
		return fmt.Errorf("the check %s holds a secret, which a brief must not; "+
			"have the command read it from the environment or from the file that has it", codeSpan(command))
	}

	site := guard.Site{Project: p, Agents: adapters.Profiles()}
	call := agent.ToolCall{Tool: "check", Dir: p.Root, Actions: []agent.Action{agent.Run{Command: command}}}
	if err := guard.New(site).Tool(call); err != nil {
		return fmt.Errorf("the lock denies the check %s: %w", codeSpan(command), err)
	}
	if _, program := evidence.MissingProgram(p.Root, []string{command}); program != "" {
		return fmt.Errorf("the check %s calls %s, which is not on PATH", codeSpan(command), program)
	}
	return nil
}

// detectChecks returns those that the project's files suggest and that can run here, and a note on each of the others.
func detectChecks(r Request) (checks, notes []string) {
	for _, check := range brief.DetectChecks(r.Project, r.Dir) {
		if err := checkCommand(r.Project, check); err != nil {
			notes = append(notes, fmt.Sprintf("Left out, since %v.", err))
		} else {
			checks = append(checks, check)
		}
	}
	return checks, notes
}

// write returns the terms as the given file, GUARDRAILS.md or the mission's own.
func (t terms) write(file project.File) string {
	var out strings.Builder
	if file == project.Guardrails {
		out.WriteString("# Guardrails\n\n<!-- This file stays from one mission to the next. " +
			"Workers are given any prose that you add, such as folders to keep out of. -->\n")
	} else {
		out.WriteString("# Guardrails of this mission\n\n<!-- They add to GUARDRAILS.md, whose settings win, " +
			"and are archived with the mission. -->\n")
	}

	out.WriteString("\n## Limits\n\n<!-- One `- key: value` a line. `leopold run --help` names the most used. -->\n\n")
	if t.budget.usd > 0 {
		fmt.Fprintf(&out, "- budget_usd: $%d   # over all roles\n", t.budget.usd)
	}
	if t.budget.tokens > 0 {
		fmt.Fprintf(&out, "- budget_tokens: %s   # over all roles and agents\n", text.Thousands(t.budget.tokens))
	}
	if t.lanes > 0 {
		fmt.Fprintf(&out, "- parallel: %d   # items at once, each in a worktree of its own\n", t.lanes)
	}
	if file == project.Guardrails {
		out.WriteString("- sandbox: auto   # commands write only here, in temporary directories and in caches, " +
			"if the checks pass so\n")
	}

	out.WriteString("\n## Verification commands\n\n" +
		"<!-- Leopold runs these itself, from the project root, and ticks no item that turns one red. -->\n\n")
	for _, check := range t.checks {
		out.WriteString("- " + codeSpan(check) + "\n")
	}
	return strings.ReplaceAll(strings.TrimSpace(out.String()), "\n\n\n", "\n\n") + "\n"
}

package journal

import (
	"strings"

	"leopold/internal/plan"
)

// A Reason says why a run stopped.
type Reason string

// The reasons.
const (
	PlanComplete    Reason = "plan_complete"
	Error           Reason = "error"
	Auth            Reason = "auth"
	APIError        Reason = "api_error"
	UsageLimit      Reason = "usage_limit"
	Escalation      Reason = "escalation"
	AwaitingHuman   Reason = "awaiting_human"
	BranchChanged   Reason = "branch_changed"
	IterationBudget Reason = "iteration_budget"
	RepeatedFailure Reason = "repeated_failure"
	BudgetExceeded  Reason = "budget_exceeded"
	TimeBudget      Reason = "time_budget"
	ChecksFailing   Reason = "checks_failing"
	MissionUnmet    Reason = "mission_unmet"
	Deadlock        Reason = "deadlock"
	KillSwitch      Reason = "kill_switch"
	Interrupted     Reason = "interrupted"
)

// GitMoved is the reason of a notice, and stops no run.
const GitMoved Reason = "git_moved"

// A StopError ends a run, or holds up one item, for a reason that the person is told.
type StopError struct {
	Reason Reason
	Detail string
	// Output is what a tool or a model wrote that bears Detail out.
	Output string
}

func (e *StopError) Error() string {
	return strings.TrimSpace(e.Reason.Headline() + ". " + e.Cause().String())
}

// Cause returns what there is to say beyond the reason.
func (e *StopError) Cause() Cause { return Cause{Why: e.Detail, Output: e.Output} }

// Showing returns the stop with an output.
func (e *StopError) Showing(output string) *StopError {
	return &StopError{Reason: e.Reason, Detail: e.Detail, Output: output}
}

// Because returns a stop for this reason.
func (r Reason) Because(detail string) *StopError { return &StopError{Reason: r, Detail: detail} }

// A Notice is something that the person is told while they are away.
type Notice struct {
	Title  string
	Body   string
	Reason Reason
	// Item is the one whose question this is about, if any, and Options the answers that it offers.
	Item    plan.ID
	Options []string
}

type meaning struct {
	reason   Reason
	exit     int
	headline string
	next     string
}

var meanings = [...]meaning{
	{
		PlanComplete, 0, "The plan is complete",
		"Read `leopold report`, then keep the work with `leopold commit` or `leopold pr`.",
	},
	{
		Error, 1, "Stopped by an error",
		"Fix the cause, then continue with `leopold run`.",
	},
	{
		Auth, 1, "The agent's login or credit was refused",
		"Log in again or add credit, then continue with `leopold run`.",
	},
	{
		APIError, 1, "The model has been out of reach for an hour",
		"Continue with `leopold run` when it is back.",
	},
	{
		UsageLimit, 1, "A usage limit is far from its reset",
		"Continue with `leopold run` once it has reset. `leopold run --wait` waits for any reset that is known.",
	},
	{
		Escalation, 3, "A decision needs you",
		"Reply with `leopold answer \"...\"`, then continue with `leopold run`.",
	},
	{
		AwaitingHuman, 3, "An item is yours to do",
		"When it is done, say so with `leopold answer \"...\"`, then continue with `leopold run`.",
	},
	{
		BranchChanged, 3, "The checkout is on another branch",
		"Switch back if you did not mean it, then continue with `leopold run`.",
	},
	{
		IterationBudget, 4, "The attempts are used up",
		"Continue with `leopold run --max-iterations N` and a higher N.",
	},
	{
		RepeatedFailure, 4, "An item keeps failing",
		"Help it with `leopold steer \"...\"` or edit the plan, then continue with `leopold run`.",
	},
	{
		BudgetExceeded, 4, "The budget is spent",
		"Continue with `leopold run --budget-usd N` and a higher N, or `none`.",
	},
	{
		TimeBudget, 4, "The time is up",
		"Continue with `leopold run --time-budget D` and a longer D, or `none`.",
	},
	{
		ChecksFailing, 4, "Every item is done, but a check is red",
		"Fix it or add an item that does, then continue with `leopold run`.",
	},
	{
		MissionUnmet, 4, "Every item is done, but the mission is not met",
		"Add an item that meets it or change the mission, then continue with `leopold run`.",
	},
	{
		Deadlock, 4, "No open item can start",
		"See what they wait for with `leopold graph`, edit the plan, then continue with `leopold run`.",
	},
	{
		KillSwitch, 5, "Stopped at your request",
		"Continue with `leopold run`.",
	},
	{
		Interrupted, 130, "Interrupted",
		"Continue with `leopold run`.",
	},
}

func (r Reason) meaning() meaning {
	for _, m := range meanings {
		if m.reason == r {
			return m
		}
	}
	return meaning{r, 1, "Stopped", "Continue with `leopold run`."}
}

// ExitCode is the status with which `leopold run` ends.
func (r Reason) ExitCode() int { return r.meaning().exit }

// Headline says the reason in a few words.
func (r Reason) Headline() string { return r.meaning().headline }

// Next is a sentence that names the next command to type.
func (r Reason) Next() string { return r.meaning().next }

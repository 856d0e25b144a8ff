package journal

import (
	"time"

	"leopold/internal/agent"
	"leopold/internal/brief"
	"leopold/internal/plan"
	"leopold/internal/proc"
	"leopold/internal/workspace"
)

// An Engine is a way to run a plan.
type Engine string

// The engines: `leopold run`, and the hooks inside a Claude Code session.
const (
	Driver Engine = "driver"
	Skill  Engine = "skill"
)

// An Owner is the process that a run lives in: Leopold itself, or the Claude Code session.
type Owner struct {
	Engine Engine `json:"engine"`
	proc.Identity
}

// Public is state.json: the part of the state that other programs may rely on.
type Public struct {
	Version             int       `json:"version"`
	Run                 string    `json:"run"`
	Active              bool      `json:"active"`
	Iteration           int       `json:"iteration"`
	MaxIterations       int       `json:"max_iterations"`
	ConsecutiveFailures int       `json:"consecutive_failures"`
	MaxFailures         int       `json:"max_failures"`
	StartedAt           time.Time `json:"started_at"`
	UpdatedAt           time.Time `json:"updated_at"`
	StoppedReason       Reason    `json:"stopped_reason"`
	StoppedDetail       string    `json:"stopped_detail,omitempty"`
	Agents
	Spending
	BudgetUSD    float64 `json:"budget_usd,omitempty"`
	BudgetTokens int64   `json:"budget_tokens,omitempty"`
	// Estimated says that a subscription pays, so the dollars are what the API would have charged.
	Estimated bool `json:"estimated,omitempty"`
	// ExtraUsage says that the subscription has billed some calls of the run. The dollars are then not Estimated.
	ExtraUsage bool `json:"extra_usage,omitempty"`
	// ElapsedSeconds counts time awake and not waiting, as of UpdatedAt.
	ElapsedSeconds    float64 `json:"elapsed_seconds"`
	TimeBudgetSeconds float64 `json:"time_budget_seconds,omitempty"`
	Parallel          int     `json:"parallel"`
	Owner             Owner   `json:"owner"`
	// Wait is set while a usage limit or an outage holds the run.
	Wait *Wait `json:"wait,omitempty"`
}

// A Wait is a pause that ends by itself.
type Wait struct {
	Until time.Time `json:"until"`
	Why   string    `json:"why"`
}

// State is the public fields, and what resuming needs.
// It holds only unfinished items, so saving it does not slow down as a run goes on.
type State struct {
	Public
	brief.GivenBudgets

	// StoppedCause is StoppedDetail in its parts.
	StoppedCause Cause `json:"stopped_cause,omitzero"`
	// Mark is carried by every process that the owner started.
	Mark proc.Mark `json:"mark,omitempty"`
	// BilledUntil says until when each agent's subscription bills extra usage, so that no launch pays to find out.
	BilledUntil map[agent.Name]time.Time `json:"billed_until,omitempty"`
	// LimitedUntil says when each agent's latest usage limit resets, so that no launch takes a role back before then.
	LimitedUntil map[agent.Name]time.Time `json:"limited_until,omitempty"`
	// Origin is the checkout as the run found it.
	Origin workspace.Tree `json:"origin,omitempty"`
	// Baseline has each check's standing in the checkout: Green, or StillRed with what failed.
	Baseline CheckResults `json:"baseline,omitempty"`
	// BaselineTree is the tree that Baseline was measured on.
	BaselineTree workspace.Tree `json:"baseline_tree,omitempty"`
	// Unproven says that work which never passed the checks was left in the checkout.
	Unproven bool `json:"unproven,omitempty"`
	// SandboxTrial is how the first checks came out in the sandbox under `sandbox: auto`: Green or Red, once they have.
	SandboxTrial Outcome `json:"sandbox_trial,omitempty"`
	// Laned says that the checks have been tried in a lane.
	Laned bool `json:"laned,omitempty"`
	// LeftOut is what the person was last told that the lanes lack.
	LeftOut []string `json:"left_out,omitempty"`

	Items map[plan.ID]*Progress `json:"items,omitempty"`
	// Steering is what the person has said to the whole run, of which Steered counts all and this keeps the latest.
	Steering []string `json:"steering,omitempty"`
	Steered  int      `json:"steered,omitempty"`

	Flow     plan.Flow     `json:"flow,omitzero"`
	Bindings plan.Bindings `json:"bindings,omitzero"`
	// Order is the planner's proposal; an empty one that is Planned means file order.
	Order   map[plan.ID][]plan.ID `json:"order,omitempty"`
	Planned bool                  `json:"planned,omitempty"`
	// PersonsTools says of each @tool item's command whether it was there at a launch, and so is the person's own.
	PersonsTools map[string]bool `json:"persons_tools,omitzero"`
	// Appended counts the items that @feedback has added to the plan.
	Appended int `json:"appended,omitempty"`

	// RepairRounds counts how often the end of the run has added repairs. Repairs are on their way into the plan.
	RepairRounds int      `json:"repair_rounds,omitempty"`
	Repairs      []Repair `json:"repairs,omitempty"`
	Audit        *Audit   `json:"audit,omitempty"`
}

// Live reports whether the run is going on now. One whose owner died is not, whatever the file says.
func (s *State) Live() bool { return s != nil && s.Active && s.Owner.Alive() }

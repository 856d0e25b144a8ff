package brief

import (
	"fmt"
	"math"
	"slices"
	"time"

	"leopold/internal/agent"
)

// maxLanes is the most items that may run at once.
const maxLanes = 64

// Forever is a timeout of `none`. Unlike zero, it needs no special case where it is used.
const Forever = 100 * 365 * 24 * time.Hour

// OnFinish says what becomes of the journal when a plan is complete.
type OnFinish string

// The values of on_finish.
const (
	Keep    OnFinish = "keep"
	Archive OnFinish = "archive"
)

// Settings are a run's limits and switches. The table below says what each one means.
type Settings struct {
	// MaxIterations is 0 when it follows from the size of the plan; see IterationLimit.
	MaxIterations   int `json:"max_iterations"`
	MaxFailures     int `json:"max_failures"`
	MaxTurnsPerItem int `json:"max_turns_per_item"`
	MaxReviewRounds int `json:"max_review_rounds"`
	Parallel        int `json:"parallel"`

	// A budget of 0 is no limit.
	BudgetUSD    float64       `json:"budget_usd"`
	BudgetTokens int64         `json:"budget_tokens"`
	TimeBudget   time.Duration `json:"time_budget"`
	IdleTimeout  time.Duration `json:"idle_timeout"`
	ItemTimeout  time.Duration `json:"item_timeout"`
	CheckTimeout time.Duration `json:"check_timeout"`

	Review        bool `json:"review"`
	Audit         bool `json:"audit"`
	Hypotheses    bool `json:"hypotheses"`
	SmartRouting  bool `json:"smart_routing"`
	LearnOnFinish bool `json:"learn_on_finish"`

	// Its name in JSON is not its key, under which a run that a session owns may have stored a boolean.
	Sandbox SandboxMode `json:"sandbox_mode"`

	OnFinish OnFinish `json:"on_finish"`
	Setup    string   `json:"setup"`
	Install  string   `json:"install"`

	// Agent is empty until a launch has chosen one. ReviewAgent is empty for the same, and FallbackAgent for none.
	Agent          agent.Name `json:"agent"`
	ReviewAgent    agent.Name `json:"review_agent"`
	FallbackAgent  agent.Name `json:"fallback_agent"`
	WorkerModel    Models     `json:"worker_model"`
	ConductorModel Models     `json:"conductor_model"`
	ReviewerModel  Models     `json:"reviewer_model"`
}

// IterationLimit returns how many attempts a run may make on a plan with that many open items.
func (s Settings) IterationLimit(openItems int) int {
	if s.MaxIterations > 0 {
		return s.MaxIterations
	}
	return max(50, 3*openItems)
}

// A setting is one row of the table that drives GUARDRAILS.md, the environment, the flags and docs/settings.md.
type setting struct {
	key, flag, env string
	// initial is the default, as a person would write it.
	initial string
	form    form
	about   string
	// limit is set for a budget, which holds from launch to launch. It returns the amount, which is zero for none.
	limit func() float64
}

// table returns the settings, bound to the fields of s.
func table(s *Settings) []setting {
	const many = math.MaxInt32
	return []setting{
		{
			key: "max_iterations", flag: "max-iterations",
			initial: "auto", form: orAuto(count(&s.MaxIterations, 1, many), &s.MaxIterations),
			about: "the most attempts in a run; auto is 50, or 3 per open item if that is more",
		},
		{
			key: "max_failures", flag: "max-failures",
			initial: "3", form: count(&s.MaxFailures, 1, many),
			about: "failed attempts in a row before the run stops",
		},
		{
			key: "max_turns_per_item", env: "LEOPOLD_MAX_TURNS_PER_ITEM",
			initial: "40", form: count(&s.MaxTurnsPerItem, 1, many),
			about: "the most model calls by a worker in one attempt; its subagents share 5 times as many",
		},
		{
			key: "budget_usd", flag: "budget-usd", env: "LEOPOLD_BUDGET_USD",
			initial: "none", form: dollars(&s.BudgetUSD),
			about: "the most dollars that a run may spend",
			limit: func() float64 { return s.BudgetUSD },
		},
		{
			key: "budget_tokens", flag: "budget-tokens",
			initial: "none", form: tokens(&s.BudgetTokens),
			about: "the most tokens that a run may use: input and output, without cache reads",
			limit: func() float64 { return float64(s.BudgetTokens) },
		},
		{
			key: "time_budget", flag: "time-budget",
			initial: "none", form: duration(&s.TimeBudget, 0),
			about: "the longest that a run may work",
			limit: func() float64 { return s.TimeBudget.Seconds() },
		},
		{
			key:     "idle_timeout",
			initial: "10m", form: duration(&s.IdleTimeout, Forever),
			about: "how long an agent may be silent, with no tool running, before its session is resumed",
		},
		{
			key:     "item_timeout",
			initial: "2h", form: duration(&s.ItemTimeout, Forever),
			about: "the longest that one attempt may take",
		},
		{
			key:     "check_timeout",
			initial: "30m", form: duration(&s.CheckTimeout, Forever),
			about: "the longest that one check may take",
		},
		{
			key: "review", flag: "review", env: "LEOPOLD_REVIEW",
			initial: "on", form: toggle(&s.Review),
			about: "have independent reviewers read each item's change",
		},
		{
			key: "max_review_rounds", flag: "max-review-rounds", env: "LEOPOLD_MAX_REVIEW_ROUNDS",
			initial: "2", form: count(&s.MaxReviewRounds, 0, many),
			about: "how often one attempt may fix what a review blocks",
		},
		{
			key: "audit", flag: "audit", env: "LEOPOLD_AUDIT",
			initial: "on", form: toggle(&s.Audit),
			about: "at the end, test the mission's \"Done means\" criteria; needs review on",
		},
		{
			key: "hypotheses", flag: "hypotheses", env: "LEOPOLD_HYPOTHESES",
			initial: "on", form: toggle(&s.Hypotheses),
			about: "investigate why an attempt failed before the next one",
		},
		{
			key: "smart_routing", flag: "smart-routing", env: "LEOPOLD_SMART_ROUTING",
			initial: "off", form: toggle(&s.SmartRouting),
			about: "have a model read the code before it picks an item's reasoning effort",
		},
		{
			key: "learn_on_finish", flag: "learn-on-finish", env: "LEOPOLD_LEARN_ON_FINISH",
			initial: "off", form: toggle(&s.LearnOnFinish),
			about: "propose new charter rules when the plan is complete",
		},
		{
			key: "parallel", flag: "parallel", env: "LEOPOLD_PARALLEL",
			initial: "1", form: count(&s.Parallel, 1, maxLanes),
			about: "items to run at once, each in its own copy of the project (a lane)",
		},
		{
			key:     "setup",
			initial: "none", form: command(&s.Setup),
			about: "a command to run once in each new lane or worktree",
		},
		{
			key:     "install",
			initial: "none", form: command(&s.Install),
			about: "the command that installs dependencies in the lanes and your checkout " +
				"when an item changes a lock file; none uses the lock file's usual one",
		},
		{
			key: "sandbox", flag: "sandbox",
			initial: "off", form: sandboxMode(&s.Sandbox),
			about: "keep commands from writing outside the project; auto does so if the checks allow it",
		},
		{
			key:     "on_finish",
			initial: "keep", form: finish(&s.OnFinish),
			about: "when the plan is complete, keep its decisions and events, or move them to .leopold/runs/",
		},
		{
			key: "agent", flag: "agent", env: "LEOPOLD_AGENT",
			initial: "auto", form: agentOr(&s.Agent, "auto"),
			about: "the coding agent to use; auto is claude, or codex if only that is installed",
		},
		{
			key: "review_agent", flag: "review-agent",
			initial: "same", form: agentOr(&s.ReviewAgent, "same"),
			about: "the agent for the reviews and the final audit",
		},
		{
			key: "fallback_agent", flag: "fallback-agent",
			initial: "none", form: agentOr(&s.FallbackAgent, "none"),
			about: "the agent that takes over while the other is at its usage limit",
		},
		{
			key: "worker_model", env: "LEOPOLD_WORKER_MODEL",
			initial: "default", form: models(&s.WorkerModel),
			about: "the workers' model; default is the agent's own",
		},
		{
			key: "conductor_model", env: "LEOPOLD_CONDUCTOR_MODEL",
			initial: "default", form: models(&s.ConductorModel),
			about: "the model that plans, answers workers' questions and judges their work",
		},
		{
			key: "reviewer_model", env: "LEOPOLD_REVIEWER_MODEL",
			initial: "default", form: models(&s.ReviewerModel),
			about: "the model for the reviews and the final audit; default is that agent's conductor_model",
		},
	}
}

func lookup(settings []setting, key string) (setting, bool) {
	i := slices.IndexFunc(settings, func(s setting) bool { return s.key == key })
	if i < 0 {
		return setting{}, false
	}
	return settings[i], true
}

func (s setting) set(value string) error {
	if !s.form.read(value) {
		return fmt.Errorf("%s cannot be %q; write %s", s.key, excerpt(value), s.form.allowed)
	}
	return nil
}

// Defaults returns the settings of a brief that sets nothing.
func Defaults() Settings {
	var settings Settings
	for _, s := range table(&settings) {
		s.form.read(s.initial)
	}
	return settings
}

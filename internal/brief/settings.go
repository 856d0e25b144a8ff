package brief

import (
	"fmt"
	"math"
	"slices"
	"time"

	"leopold/internal/text"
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
	TimeBudget   time.Duration `json:"time_budget"`
	IdleTimeout  time.Duration `json:"idle_timeout"`
	ItemTimeout  time.Duration `json:"item_timeout"`
	CheckTimeout time.Duration `json:"check_timeout"`

	Review        bool `json:"review"`
	Hypotheses    bool `json:"hypotheses"`
	SmartRouting  bool `json:"smart_routing"`
	LearnOnFinish bool `json:"learn_on_finish"`
	Sandbox       bool `json:"sandbox"`

	OnFinish       OnFinish `json:"on_finish"`
	Setup          string   `json:"setup"`
	WorkerModel    string   `json:"worker_model"`
	ConductorModel string   `json:"conductor_model"`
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
}

// table returns the settings, bound to the fields of s.
func table(s *Settings) []setting {
	const many = math.MaxInt32
	return []setting{
		{
			"max_iterations", "max-iterations", "", "auto", orAuto(count(&s.MaxIterations, 1, many), &s.MaxIterations),
			"attempts in a run; auto is 50, or three for each open item if that is more",
		},
		{
			"max_failures", "max-failures", "", "3", count(&s.MaxFailures, 1, many),
			"failed attempts in a row before the run stops",
		},
		{
			"max_turns_per_item", "", "LEOPOLD_MAX_TURNS_PER_ITEM", "40", count(&s.MaxTurnsPerItem, 1, many),
			"a worker's model turns in one attempt",
		},
		{
			"budget_usd", "budget-usd", "LEOPOLD_BUDGET_USD", "none", dollars(&s.BudgetUSD),
			"the most that a run may spend, over all roles",
		},
		{
			"time_budget", "time-budget", "", "none", duration(&s.TimeBudget, 0),
			"the longest that a run may work",
		},
		{
			"idle_timeout", "", "", "10m", duration(&s.IdleTimeout, Forever),
			"how long a session may show no sign of life while no tool runs",
		},
		{
			"item_timeout", "", "", "2h", duration(&s.ItemTimeout, Forever),
			"the longest that one attempt may take",
		},
		{
			"check_timeout", "", "", "30m", duration(&s.CheckTimeout, Forever),
			"the longest that one check may take",
		},
		{
			"review", "review", "LEOPOLD_REVIEW", "on", toggle(&s.Review),
			"have independent reviewers read each item's change",
		},
		{
			"max_review_rounds", "max-review-rounds", "LEOPOLD_MAX_REVIEW_ROUNDS", "2", count(&s.MaxReviewRounds, 0, many),
			"fixes after blocking findings, in one attempt",
		},
		{
			"hypotheses", "hypotheses", "LEOPOLD_HYPOTHESES", "on", toggle(&s.Hypotheses),
			"look for the root cause before a retry",
		},
		{
			"smart_routing", "smart-routing", "LEOPOLD_SMART_ROUTING", "off", toggle(&s.SmartRouting),
			"look at what an item touches before choosing its effort",
		},
		{
			"learn_on_finish", "learn-on-finish", "LEOPOLD_LEARN_ON_FINISH", "off", toggle(&s.LearnOnFinish),
			"propose charter amendments when the plan is complete",
		},
		{
			"parallel", "parallel", "LEOPOLD_PARALLEL", "1", count(&s.Parallel, 1, maxLanes),
			"items to run at once, each in a lane of its own",
		},
		{
			"setup", "", "", "none", command(&s.Setup),
			"a command to run once in each new lane",
		},
		{
			"sandbox", "sandbox", "", "off", toggle(&s.Sandbox),
			"confine workers and checks with the system's sandbox",
		},
		{
			"on_finish", "", "", "keep", finish(&s.OnFinish),
			"leave the decisions and events in place, or move them to .leopold/runs/",
		},
		{
			"worker_model", "", "LEOPOLD_WORKER_MODEL", "default", model(&s.WorkerModel),
			"the workers' model; default is Claude Code's own",
		},
		{
			"conductor_model", "", "LEOPOLD_CONDUCTOR_MODEL", "default", model(&s.ConductorModel),
			"the model of the conductor and the panels",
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
		return fmt.Errorf("%s cannot be %q; write %s", s.key, text.Line(value, 60), s.form.allowed)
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

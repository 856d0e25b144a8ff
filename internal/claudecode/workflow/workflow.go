// Package workflow compiles a brief into the arguments of a Claude Code workflow, and holds the script that takes them.
package workflow

import (
	"bytes"
	"cmp"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"leopold/internal/agent"
	"leopold/internal/agent/adapters"
	"leopold/internal/brief"
	"leopold/internal/disk"
	"leopold/internal/plan"
	"leopold/internal/project"
	"leopold/internal/risk"
)

// ScriptPath is where Claude Code looks for the script, from the project root.
const ScriptPath = ".claude/workflows/leopold-run.js"

// maxAgents is the most agents that Claude Code lets one workflow start.
const maxAgents = 1000

//go:embed leopold-run.js
var module string

// A workflow ends by returning at its top level. No JavaScript tool parses that in a module, so it is added here.
const ending = "\nreturn result;\n"

// Args is what the script is called with.
type Args struct {
	Mission         string   `json:"mission"`
	Charter         string   `json:"charter"`
	Guardrails      string   `json:"guardrails,omitempty"`
	Checks          []string `json:"checks,omitempty"`
	Model           string   `json:"model,omitempty"`
	ReviewModel     string   `json:"reviewModel,omitempty"`
	MaxReviewRounds int      `json:"maxReviewRounds"`
	// Waves holds the open items. Each waits only for items of earlier waves.
	Waves [][]Item `json:"waves"`
}

// An Item is one open item of the plan.
type Item struct {
	// ID is "i" and the item's number.
	ID        string       `json:"id"`
	Text      string       `json:"text"`
	Effort    agent.Effort `json:"effort"`
	Critical  bool         `json:"critical"`
	Sensitive bool         `json:"sensitive"`
	Scenarios []string     `json:"scenarios,omitempty"`
	// After names the open items that it waits for, and Lenses the reviews that it must pass.
	After  []string    `json:"after"`
	Lenses []risk.Lens `json:"lenses"`
}

// Compile returns the arguments for a brief and its plan, or names what the script could not honour.
func Compile(b *brief.Brief, p *plan.Plan) (Args, error) {
	if p.Open() == 0 {
		return Args{}, fmt.Errorf("%s: every box is ticked, so there is nothing to compile", p.Name)
	}
	if err := checkMarkers(p); err != nil {
		return Args{}, err
	}

	waves, err := compileWaves(b, p.InFileOrder())
	if err != nil {
		return Args{}, err
	}
	return Args{
		Mission:         b.Mission,
		Charter:         b.Charter,
		Guardrails:      b.Guardrails,
		Checks:          b.Checks,
		Model:           ownModel(b.Settings, b.Settings.WorkerModel),
		ReviewModel:     cmp.Or(reviewerModel(b.Settings), ownModel(b.Settings, b.Settings.ConductorModel)),
		MaxReviewRounds: b.Settings.MaxReviewRounds,
		Waves:           waves,
	}, nil
}

func compileWaves(b *brief.Brief, p *plan.Plan) ([][]Item, error) {
	waitsFor := map[plan.ID][]plan.ID{}
	for _, standing := range p.Standings(nil) {
		waitsFor[standing.Item.ID] = standing.WaitsFor
	}
	rate := risk.Rater(b.Charter)

	var waves [][]Item
	agents := 0
	for _, wave := range p.Waves() {
		var items []Item
		for _, source := range wave {
			item := compileItem(source, rate(source.Text), b.Settings.Review)
			for _, id := range waitsFor[source.ID] {
				item.After = append(item.After, idOf(p.Item(id)))
			}
			items = append(items, item)

			// One agent builds the item, one runs all of the checks, and one reviews for each lens.
			agents += 1 + min(len(b.Checks), 1) + len(item.Lenses)
			if agents > maxAgents {
				return nil, fmt.Errorf("%s: its %d open items need more than the %d agents that a workflow may start; "+
					"use `leopold run`", p.Name, p.Open(), maxAgents)
			}
		}
		waves = append(waves, items)
	}
	return waves, nil
}

func idOf(item *plan.Item) string { return fmt.Sprintf("i%d", item.Number) }

func compileItem(source *plan.Item, rating risk.Rating, reviewed bool) Item {
	item := Item{
		ID:        idOf(source),
		Text:      source.Text,
		Effort:    rating.Effort,
		Critical:  rating.Critical,
		Sensitive: rating.Sensitive,
		Scenarios: source.Scenarios,
		After:     []string{},
		Lenses:    []risk.Lens{},
	}
	if reviewed {
		item.Lenses = rating.Lenses(len(source.Scenarios) > 0)
	}
	return item
}

// checkMarkers names the items whose markers a workflow cannot honour.
func checkMarkers(p *plan.Plan) error {
	const shown = 20
	var errs []error
	for _, item := range p.Items {
		if marker := unsupportedMarker(item); marker != "" && len(errs) < shown {
			errs = append(errs, fmt.Errorf("%s:%d: %s uses @%s, which a workflow cannot honour; use `leopold run`",
				p.Name, item.Line, item, marker))
		}
	}
	return errors.Join(errs...)
}

// unsupportedMarker returns a marker of the item's that needs what a workflow lacks:
// a shell with no model, a person, a read-only session, or a record of signals.
func unsupportedMarker(item *plan.Item) string {
	switch {
	case item.Kind != plan.Work && !item.Done:
		return string(item.Kind)
	case len(item.Routes) > 0: // Even a finished item's route decides which open items are to run.
		return "on"
	case len(item.Needs) > 0 && !item.Done:
		return "needs"
	case len(item.Emits) > 0 && !item.Done:
		return "emit"
	default:
		return ""
	}
}

// ownModel returns Claude Code's model in a setting, since a workflow runs on no other agent.
func ownModel(s brief.Settings, models brief.Models) string {
	return models.For(adapters.Usual, cmp.Or(s.Agent, adapters.Usual))
}

func reviewerModel(s brief.Settings) string {
	return s.ReviewerModel.For(adapters.Usual, cmp.Or(s.ReviewAgent, s.Agent, adapters.Usual))
}

// UnenforcedLimits warns of the limits that the brief sets and that a workflow does not enforce.
func UnenforcedLimits(s brief.Settings) []string {
	var keys []string
	if s.BudgetUSD > 0 {
		keys = append(keys, "budget_usd")
	}
	if s.BudgetTokens > 0 {
		keys = append(keys, "budget_tokens")
	}
	if s.TimeBudget > 0 {
		keys = append(keys, "time_budget")
	}
	if s.Sandbox == brief.SandboxOn {
		keys = append(keys, "sandbox")
	}
	if cmp.Or(s.ReviewAgent, adapters.Usual) != adapters.Usual {
		keys = append(keys, "review_agent")
	}
	if s.FallbackAgent != "" {
		keys = append(keys, "fallback_agent")
	}

	if len(keys) == 0 {
		return nil
	}
	return []string{"a workflow does not enforce " + strings.Join(keys, " or ") + "; `leopold run` does"}
}

// Encode writes the arguments as JSON.
func (a Args) Encode(w io.Writer) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(a)
}

// Write saves the arguments and the script in the project.
func Write(p project.Project, args Args) error {
	var encoded bytes.Buffer
	if err := args.Encode(&encoded); err != nil {
		return fmt.Errorf("encode the workflow's arguments: %w", err)
	}

	if err := disk.Replace(filepath.Join(p.Root, ScriptPath), []byte(module+ending), 0o644); err != nil {
		return err
	}
	return disk.Replace(p.Path(project.WorkflowArgs), encoded.Bytes(), 0o644)
}

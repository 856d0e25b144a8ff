package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"leopold/internal/journal"
	"leopold/internal/project"
	"leopold/internal/text"
	"leopold/internal/view/feed"
)

// Insights are the figures of all a project's runs, archived ones too.
type Insights struct {
	Runs []RunSummary `json:"runs"`
	Figures
	// Estimated says that a subscription paid for the latest run.
	Estimated bool        `json:"estimated"`
	Costliest []ItemTally `json:"costliest_items"`
}

// A RunSummary is one run, however often it was continued.
type RunSummary struct {
	Run       string    `json:"run"`
	StartedAt time.Time `json:"started_at"`
	Done      int       `json:"items_done"`
	journal.Spending
	Reason journal.Reason `json:"stopped_reason,omitempty"`
}

// ReadInsights adds up every event that the project has kept.
func ReadInsights(p project.Project) (*Insights, error) {
	o, err := ReadRunOverview(p)
	if err != nil {
		return nil, err
	}

	in := &Insights{Runs: []RunSummary{}, Estimated: o.State.Estimated}
	tally := NewTally()
	add := func(e journal.Event) {
		tally.Add(&e)
		in.addToRun(&e)
	}
	for _, path := range p.AllPaths(project.Events) {
		if _, err := journal.ReadEvents(path, 0, add); err != nil {
			return nil, fmt.Errorf("add up the events: %w", err)
		}
	}
	tally.CloseAll()

	in.Figures = tally.Figures
	in.Costliest = tally.costliest(5)
	return in, nil
}

func (in *Insights) addToRun(e *journal.Event) {
	if len(in.Runs) == 0 || BeginsRun(e, in.Runs[len(in.Runs)-1].Run) {
		in.Runs = append(in.Runs, RunSummary{Run: e.Run, StartedAt: e.Time})
	}

	switch run := &in.Runs[len(in.Runs)-1]; e.Name {
	case journal.RunStart:
		run.Reason = ""
	case journal.Stop:
		run.Reason = e.Reason
	case journal.ItemDone:
		run.Done++
	case journal.Cost:
		run.AddSpending(e.Spending())
	default:
	}
}

// BeginsRun reports whether e is the first event of the run after the one with that id.
// An event with no id belongs to the run around it, unless it is the original Leopold's run_start.
func BeginsRun(e *journal.Event, run string) bool {
	if e.Run == "" {
		return e.Name == journal.RunStart
	}
	return e.Run != run
}

func (t *Tally) costliest(n int) []ItemTally {
	items := []ItemTally{}
	for _, item := range t.ByItem {
		if item.Spending != (journal.Spending{}) {
			items = append(items, *item)
		}
	}

	slices.SortFunc(items, func(a, b ItemTally) int {
		return cmp.Or(
			cmp.Compare(b.SpentUSD, a.SpentUSD),
			cmp.Compare(b.UnpricedTokens, a.UnpricedTokens),
			cmp.Compare(a.Number, b.Number),
		)
	})
	items = items[:min(n, len(items))]

	for i := range items {
		items[i].Title = text.Safe(items[i].Title)
	}
	return items
}

// Text lays the insights out for a terminal.
func (in *Insights) Text(p feed.Printer) string {
	if len(in.Runs) == 0 {
		return "No run yet, so there are no figures. Start one with `leopold run`.\n"
	}

	spend := in.Cost() + journal.Public{Estimated: in.Estimated}.SpendNote()
	sections := []struct {
		title string
		rows  []row
	}{
		{"Work, over " + text.Count(len(in.Runs), "run"), in.work()},
		{"Spend: " + spend, shares(p, in.SpentByRole, text.Dollars)},
		{"Tokens: " + text.Thousands(in.SpentTokens), in.tokens(p)},
		{"Time in items", shares(p, in.PhaseSeconds, feed.Seconds)},
		{"Costliest items", in.costliest()},
		{"Latest runs", in.latestRuns()},
	}

	var parts []string
	for _, section := range sections {
		if len(section.rows) > 0 {
			parts = append(parts, p.Paint(feed.Opening, section.title)+"\n"+table(p, section.rows))
		}
	}
	return strings.Join(parts, "\n")
}

func (in *Insights) work() []row {
	items := in.Items
	attempts := fmt.Sprintf("%d, of which %d failed and %d handed over", items.Attempts, items.Failed, items.HandedOver)
	setbacks := []string{
		text.Count(in.Denials, "denial"),
		text.Count(in.Conflicts, "merge conflict"),
		text.Count(in.Waits, "wait"),
	}

	return []row{
		{"Items done", fmt.Sprintf("%d, of which %d at the first attempt", items.Done, items.FirstTry)},
		{"Attempts", attempts},
		{"Checks", counts(in.Checks)},
		{"Reviews", counts(in.Reviews)},
		{"Tool calls", counts(in.Tools)},
		{"Decisions", fmt.Sprintf("%d logged, %s put to you", in.Decisions, text.Count(in.Questions, "question"))},
		{"Setbacks", strings.Join(setbacks, ", ")},
	}
}

// tokens says which agent did what, unless dollars tell the whole story.
func (in *Insights) tokens(p feed.Printer) []row {
	if in.UnpricedTokens == 0 {
		return nil
	}

	byPart := map[string]float64{}
	for name, roles := range in.Tokens {
		for role, tokens := range roles {
			byPart[string(name)+" "+role] = float64(tokens)
		}
	}
	return shares(p, byPart, func(tokens float64) string { return text.Thousands(int64(tokens)) })
}

func (in *Insights) costliest() []row {
	var rows []row
	for _, item := range in.Costliest {
		name := fmt.Sprintf("#%d %s", item.Number, text.Line(item.Title, 64))
		rows = append(rows, row{item.Cost(), name})
	}
	return rows
}

func (in *Insights) latestRuns() []row {
	var rows []row
	for _, run := range in.Runs[max(len(in.Runs)-5, 0):] {
		reason := text.Line(cmp.Or(string(run.Reason), "not stopped"), 40)
		rows = append(rows, row{
			run.StartedAt.Local().Format("2006-01-02 15:04"),
			fmt.Sprintf("%s done, %s, %s", text.Count(run.Done, "item"), run.Cost(), reason),
		})
	}
	return rows
}

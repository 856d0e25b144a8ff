package report

import (
	"cmp"
	"fmt"
	"maps"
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
	Run       string         `json:"run"`
	StartedAt time.Time      `json:"started_at"`
	Done      int            `json:"items_done"`
	SpentUSD  float64        `json:"spent_usd"`
	Reason    journal.Reason `json:"stopped_reason,omitempty"`
}

// ReadInsights adds up every event that the project has kept.
func ReadInsights(p project.Project) (*Insights, error) {
	o, err := LookAtState(p)
	if err != nil {
		return nil, err
	}
	in := &Insights{Runs: []RunSummary{}, Estimated: o.State.Estimated}
	tally := NewTally()
	for _, path := range p.AllPaths(project.Events) {
		if _, err := journal.ReadEvents(path, 0, func(e journal.Event) { tally.Add(&e); in.addToRun(&e) }); err != nil {
			return nil, err
		}
	}
	tally.CloseAll()
	in.Figures, in.Costliest = tally.Figures, tally.costliest(5)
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
		run.SpentUSD += e.USD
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
		if item.SpentUSD > 0 {
			items = append(items, *item)
		}
	}
	slices.SortFunc(items, func(a, b ItemTally) int {
		return cmp.Or(cmp.Compare(b.SpentUSD, a.SpentUSD), cmp.Compare(a.Number, b.Number))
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
	sections := []struct {
		title string
		rows  []row
	}{
		{"Work, over " + text.Count(len(in.Runs), "run"), in.work()},
		{"Spend: " + feed.Spend(in.SpentUSD, 0, in.Estimated), shares(p, in.SpentByRole, text.Dollars)},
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
	return []row{
		{"Items done", fmt.Sprintf("%d, of which %d at the first attempt", in.Items.Done, in.Items.FirstTry)},
		{"Attempts", fmt.Sprintf("%d, of which %d failed and %d handed over", in.Items.Attempts, in.Items.Failed, in.Items.HandedOver)},
		{"Checks", counts(in.Checks)},
		{"Reviews", counts(in.Reviews)},
		{"Tool calls", counts(in.Tools)},
		{"Decisions", fmt.Sprintf("%d logged, %s put to you", in.Decisions, text.Count(in.Questions, "question"))},
		{"Setbacks", text.Count(in.Denials, "denial") + ", " + text.Count(in.Conflicts, "merge conflict") + ", " + text.Count(in.Waits, "wait")},
	}
}

func (in *Insights) costliest() []row {
	var rows []row
	for _, item := range in.Costliest {
		rows = append(rows, row{text.Dollars(item.SpentUSD), fmt.Sprintf("#%d %s", item.Number, text.Line(item.Title, 64))})
	}
	return rows
}

func (in *Insights) latestRuns() []row {
	var rows []row
	for _, run := range in.Runs[max(len(in.Runs)-5, 0):] {
		rows = append(rows, row{
			run.StartedAt.Local().Format("2006-01-02 15:04"),
			fmt.Sprintf("%s done, %s, %s", text.Count(run.Done, "item"), text.Dollars(run.SpentUSD), text.Line(cmp.Or(string(run.Reason), "not stopped"), 40)),
		})
	}
	return rows
}

// largestFirst returns the keys of m by their values.
func largestFirst[K ~string, V cmp.Ordered](m map[K]V) []K {
	return slices.SortedFunc(maps.Keys(m), func(a, b K) int { return cmp.Or(cmp.Compare(m[b], m[a]), cmp.Compare(a, b)) })
}

func counts[K ~string](m map[K]int) string {
	const most = 6
	var parts []string
	for _, key := range largestFirst(m)[:min(len(m), most)] {
		parts = append(parts, fmt.Sprintf("%d %s", m[key], strings.ReplaceAll(text.Line(string(key), 40), "still_red", "red before the run")))
	}
	if len(m) > most {
		parts = append(parts, "…")
	}
	return cmp.Or(strings.Join(parts, ", "), "none")
}

// shares draws each part of a whole as a bar.
func shares[K ~string](p feed.Printer, m map[K]float64, show func(float64) string) []row {
	var rows []row
	total := 0.0
	for _, value := range m {
		total += max(value, 0)
	}
	for _, key := range largestFirst(m) {
		if m[key] > 0 {
			share := m[key] / total
			rows = append(rows, row{text.Line(string(key), 20), fmt.Sprintf("%s %3.0f%%  %s", p.Bar(feed.Choice, share, 20), 100*share, show(m[key]))})
		}
	}
	return rows
}

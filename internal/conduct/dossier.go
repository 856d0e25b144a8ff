package conduct

import (
	"context"
	"fmt"
	"slices"
	"time"

	"leopold/internal/brief"
	"leopold/internal/journal"
	"leopold/internal/plan"
	"leopold/internal/role"
	"leopold/internal/text"
	"leopold/internal/workspace"
)

// The bounds that keep prompts from growing with the run.
const (
	diffLimit     = 96 << 10
	exchangeLimit = 32 << 10
	// The latest decisions are recalled whole, and as many more as decisionsKept by their gist.
	decisionsWhole, decisionsKept = 10, 100
	finishedKept                  = 8
	// outlineReach is how many items on each side of one the conductor is shown.
	outlineReach = 25
)

// memory is what the run recalls of itself and of earlier runs.
type memory struct {
	finished []string
	// decisions has the gist of each, and the latest of them are in whole too.
	decisions, whole []string
}

func recall(finished []journal.Finished, decisions []brief.Decision) memory {
	var m memory
	for _, d := range latest(decisionsKept, decisions) {
		m.decide(d)
	}
	for _, entry := range latest(finishedKept, finished) {
		m.finish(entry)
	}
	return m
}

func (m *memory) finish(entry journal.Finished) {
	m.finished = latest(finishedKept, m.finished, "- "+text.Line(entry.Title, 120)+": "+text.Line(entry.Summary, 240))
}

func (m *memory) decide(d brief.Decision) {
	m.decisions = latest(decisionsKept, m.decisions, "- "+text.Line(d.Title+": "+d.Decision, 160))
	m.whole = latest(decisionsWhole, m.whole,
		fmt.Sprintf("- %s: %s (Fork: %s. Why: %s)", text.Line(d.Title, 120), text.Line(d.Decision, 600), text.Line(d.Fork, 200), text.Line(d.Why, 200)))
}

func (m *memory) decisionLines() []string {
	return slices.Concat(m.decisions[:len(m.decisions)-len(m.whole)], m.whole)
}

// decide logs a decision, for the person and for every later prompt. Its event says what about says of an item.
func (r *Run) decide(d brief.Decision, about journal.Event) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.logDecision(d, about)
}

// logDecision is decide for a caller that holds r.mu.
func (r *Run) logDecision(d brief.Decision, about journal.Event) error {
	d = d.Map(func(value string) string { return clip(value, textLimit/2) })
	d.Turn, d.At = r.State.Iteration, time.Now().UTC()
	d.Item = about.ID
	d, err := r.Store.Decide(d)
	if err != nil {
		return r.must(err)
	}
	r.memory.decide(d)
	about.Name, about.Number, about.Text = journal.Decision, d.Number, d.Title+": "+d.Decision
	r.record(about)
	return nil
}

// recollect returns what is known of the item without looking at its files.
func (it *item) recollect() role.Dossier {
	r := it.run
	r.mu.Lock()
	defer r.mu.Unlock()
	p, planned := it.progress, *it.Item
	planned.Number = p.Number
	d := role.Dossier{
		Item:      &planned,
		Outline:   outline(r.plan, it.ID),
		Finished:  slices.Clone(r.memory.finished),
		Decisions: r.memory.decisionLines(),
		Steering:  slices.Clone(r.State.Steering),
		Tried:     p.Tried,
		Lead:      p.Lead,
		Files:     p.Files,
		Exchange:  slices.Clone(p.Exchange),
		Checks:    p.Checks,
	}
	for _, before := range r.State.Baseline {
		if before.Outcome == journal.StillRed {
			d.Before = append(d.Before, before)
		}
	}
	return d
}

func outline(p *plan.Plan, around plan.ID) []string {
	at := max(slices.IndexFunc(p.Items, func(item *plan.Item) bool { return item.ID == around }), 0)
	from, to := max(at-outlineReach, 0), min(at+outlineReach+1, len(p.Items))
	var lines []string
	for _, item := range p.Items[from:to] {
		mark := " "
		if item.Done {
			mark = "x"
		}
		lines = append(lines, fmt.Sprintf("%d. [%s] %s", item.Number, mark, text.Line(item.Title, 160)))
	}
	if hidden := len(p.Items) - (to - from); hidden > 0 {
		lines = append(lines, "and "+text.Count(hidden, "more item")+", further off")
	}
	return lines
}

// dossier adds the item's own change, and the worker's word on it.
func (it *item) dossier(ctx context.Context, report journal.Status) (role.Dossier, error) {
	d := it.recollect()
	d.Report, d.Omitted = report, workspace.OmittedChanges(it.progress.Start, it.now)
	return d, it.attachDiff(ctx, &d, it.progress.Start.Tree)
}

// openingDossier is what a fresh worker is given.
func (it *item) openingDossier(ctx context.Context) (d role.Dossier, err error) {
	d = it.recollect()
	switch it.Kind {
	case plan.Gate:
		err = it.attachDiff(ctx, &d, it.run.State.Origin)
	case plan.Feedback:
		d.Events = it.run.Store.Log()
	default:
	}
	return d, err
}

func (it *item) attachDiff(ctx context.Context, d *role.Dossier, from workspace.Tree) (err error) {
	if d.Diff, err = it.run.Repo.Diff(ctx, from, it.now.Tree, diffLimit); err == nil && d.Diff.Cut {
		d.PatchFile, err = it.run.Repo.Exhibit(ctx, string(it.ID), from, it.now.Tree)
	}
	return err
}

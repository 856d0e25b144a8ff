package conduct

import (
	"context"
	"fmt"
	"slices"

	"leopold/internal/journal"
	"leopold/internal/plan"
	"leopold/internal/role"
	"leopold/internal/text"
	"leopold/internal/workspace"
)

// The bounds that keep prompts from growing with the run.
const (
	diffLimit = 96 << 10
	// outlineReach is how many items on each side of one are shown with it.
	outlineReach = 25
	// logLines is how much of the run's log a @feedback item is shown.
	logLines = 150
)

// recollect returns what is known of the item without looking at its files.
func (it *item) recollect() role.Dossier {
	books := it.run.books
	planned := *it.Item
	inForce := books.plan.Plan()
	d := role.Dossier{Item: &planned, Outline: outline(inForce, it.ID), Decisions: books.memory.decisionLines()}
	d.Parent = inForce.Item(it.Parent)
	d.ParentSummary = books.memory.accountOf(it.Parent).summary
	d.Revised = it.revised(inForce)

	var builtOn []plan.ID
	unlanded := map[plan.ID]account{}
	books.update(func(s *journal.State) {
		p := it.progress
		planned.Number = p.Number
		d.Steering = slices.Clone(s.Steering)
		d.Before = slices.Clone(s.Baseline)
		d.Tried = p.Tried
		d.Lead = p.Lead
		d.Files = p.Files
		d.Exchange = slices.Clone(p.Exchange)
		d.Denied = p.Permits.DeniedCommands()
		d.Checks = p.Checks
		d.Summary = p.Summary()
		d.LastFindings = p.Blocking

		builtOn = groundwork(s, inForce, it.ID)
		for _, id := range builtOn {
			if other := s.Items[id]; other != nil {
				unlanded[id] = account{title: other.Title, summary: other.Summary()}
			}
		}
	})

	d.Finished = books.memory.summaries(builtOn, unlanded)
	return d
}

// groundwork returns the items that an item builds on, directly or not, the nearest first. It is never nil.
func groundwork(s *journal.State, p *plan.Plan, id plan.ID) []plan.ID {
	graph, inOrder := s.Graph(p)
	found := []plan.ID{id}
	if inOrder {
		for i := slices.Index(p.Items, p.Item(id)) - 1; i >= 0 && len(found) <= summariesShown; i-- {
			found = append(found, p.Items[i].ID)
		}
		return found[1:]
	}

	for i := 0; i < len(found) && len(found) <= summariesShown; i++ {
		item := graph.Item(found[i])
		if item == nil {
			continue // It has just left the plan.
		}
		for _, earlier := range item.After {
			if !slices.Contains(found, earlier) {
				found = append(found, earlier)
			}
		}
	}
	return found[1:]
}

func outline(p *plan.Plan, around plan.ID) []string {
	at := max(slices.IndexFunc(p.Items, func(item *plan.Item) bool { return item.ID == around }), 0)
	shown := p.Items[max(at-outlineReach, 0):min(at+outlineReach+1, len(p.Items))]

	var lines []string
	for _, item := range shown {
		mark := " "
		if item.Done {
			mark = "x"
		}
		lines = append(lines, fmt.Sprintf("%d. [%s] %s", item.Number, mark, text.Line(item.Title, 160)))
	}
	if hidden := len(p.Items) - len(shown); hidden > 0 {
		lines = append(lines, "and "+text.Count(hidden, "more item")+", further off")
	}
	return lines
}

// dossier adds the item's own change, and the worker's word on it.
func (it *item) dossier(ctx context.Context, report journal.Status) (role.Dossier, error) {
	d := it.recollect()
	d.Report = report
	d.Omitted = workspace.OmittedChanges(it.progress.Start, it.now)
	d.Ignored = it.progress.Ignored
	d.Shared = it.progress.Shared
	return d, it.attachDiff(ctx, &d, it.progress.Start.Tree)
}

// openingDossier is what a fresh worker is given.
func (it *item) openingDossier(ctx context.Context) (d role.Dossier, err error) {
	d = it.recollect()
	d.LeftOut = leftOutOf(it.space)
	switch it.Kind {
	case plan.Gate:
		var origin workspace.Tree
		if origin, err = it.withoutRunsWork(ctx); err == nil {
			err = it.attachDiff(ctx, &d, origin)
		}
	case plan.Feedback:
		d.Events = summarize(it.run.books.store.LatestEvents())
	default:
		it.attachRevisedDiff(ctx, d.Revised)
	}
	return d, err
}

// withoutRunsWork returns the item's tree with each file that the run's items have changed as the run found it.
// What the person has done in other files is in both.
func (it *item) withoutRunsWork(ctx context.Context) (workspace.Tree, error) {
	books := it.run.books
	accounts := books.memory.accountsOf(books.runID)
	var origin workspace.Tree
	books.update(func(s *journal.State) {
		origin = s.Origin
		for _, unfinished := range s.Items {
			if unfinished.UsesCheckout() {
				accounts = append(accounts, account{before: unfinished.Start.Tree, after: unfinished.Latest})
			}
		}
	})

	repo := it.run.config.Repo
	var files []string
	for _, a := range accounts {
		if a.before == "" || a.after == "" {
			continue
		}
		changed, err := repo.Changed(ctx, a.before, a.after)
		if err != nil {
			return "", fmt.Errorf("see what the run has changed: %w", err)
		}
		files = append(files, changed...)
	}
	return repo.Graft(ctx, it.now.Tree, origin, workspace.OneOf(files))
}

func (it *item) attachDiff(ctx context.Context, d *role.Dossier, from workspace.Tree) (err error) {
	repo := it.run.config.Repo
	d.Diff, err = repo.Diff(ctx, from, it.now.Tree, diffLimit)
	if err == nil && d.Diff.Cut {
		d.PatchFile, err = repo.WriteReviewDiff(ctx, string(it.ID), from, it.now.Tree)
	}
	if err != nil {
		return fmt.Errorf("read the change of item %d: %w", d.Item.Number, err)
	}
	return nil
}

// summarize returns a line for each of the latest events that tell the run's story.
func summarize(events []journal.Event) []string {
	routine := []journal.Name{journal.Cost, journal.Activity, journal.PhaseChange, journal.Instruction}

	var lines []string
	for _, e := range events {
		if !slices.Contains(routine, e.Name) {
			told := fmt.Sprintln(e.Name, e.Item, e.Outcome, e.Command, e.Text, e.Findings)
			lines = append(lines, text.Line(told, 400))
		}
	}
	return latest(logLines, lines)
}

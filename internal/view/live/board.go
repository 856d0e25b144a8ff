package live

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	"leopold/internal/journal"
	"leopold/internal/plan"
	"leopold/internal/project"
	"leopold/internal/text"
	"leopold/internal/view/feed"
	"leopold/internal/view/report"

	"github.com/charmbracelet/x/ansi"
)

// A board is the part of the view that changes in place: each item in progress, and the run's totals.
type board struct {
	project project.Project
	hidden  bool

	running map[plan.ID]*row
	// preparing says that the run has begun and no item has.
	preparing bool

	// finished holds what this process finished, since the tick may reach the plan after the event.
	finished   map[plan.ID]bool
	open       map[plan.ID]bool
	total      int
	planReadAt time.Time

	overview    report.Overview
	stateReadAt time.Time
}

type row struct {
	number        int
	title, action string
	phase         journal.Phase
	began         time.Time
}

func newBoard(p project.Project) *board {
	return &board{project: p, hidden: true, running: map[plan.ID]*row{}, finished: map[plan.ID]bool{}}
}

func (b *board) observe(e journal.Event, entry feed.Entry) {
	switch e.Name {
	case journal.RunStart:
		b.hidden = false
		b.preparing = true
	case journal.ItemStart, journal.PhaseChange:
		if b.running[e.ID] == nil {
			b.running[e.ID] = &row{began: e.Time}
		}
		r := b.running[e.ID]
		r.number = e.Index
		r.title = text.Line(text.Safe(e.Item), 200)
		r.phase = cmp.Or(e.Phase, b.resumedPhase(e), journal.Preparing)
		r.action = ""
		b.preparing = false
	case journal.Activity:
		if r := b.running[e.ID]; r != nil {
			r.action = entry.Headline
		}
	case journal.ItemDone:
		b.finished[e.ID] = true
		delete(b.open, e.ID)
		delete(b.running, e.ID)
	case journal.ItemIncomplete, journal.ItemLeft, journal.RouteTaken:
		delete(b.running, e.ID)
	case journal.Stop:
		b.readState()
		b.readPlan()
		// The event is right even if the state could not be saved.
		b.overview.Condition = report.Stopped
		b.overview.State.Spending = e.Spending()
		b.overview.State.ElapsedSeconds = e.Seconds
	default:
	}
}

// resumedPhase returns the phase that an item takes up again. No event announces one that has not changed.
func (b *board) resumedPhase(e journal.Event) journal.Phase {
	if e.Outcome != journal.Resumed {
		return ""
	}

	b.readState()
	if progress := b.overview.State.Items[e.ID]; progress != nil {
		return progress.Phase
	}
	return ""
}

// readPlan counts the plan's items again, since the person may have edited it. If that fails, the last count stays.
func (b *board) readPlan() {
	b.planReadAt = time.Now()
	p, err := plan.Read(b.project.Path(project.Plan))
	if err != nil || len(p.Items) == 0 {
		return
	}

	b.total = len(p.Items)
	b.open = map[plan.ID]bool{}
	for _, item := range p.Items {
		if !item.Done && !b.finished[item.ID] {
			b.open[item.ID] = true
		}
	}
}

func (b *board) readState() {
	b.stateReadAt = time.Now()
	b.overview, _ = report.ReadRunOverview(b.project) // The run itself reports a state that it cannot keep.
}

func (b *board) totals(now time.Time) string {
	return fmt.Sprintf("%d of %s done · %s · %s", b.total-len(b.open), text.Count(b.total, "item"),
		b.overview.Spend(), feed.Seconds(b.overview.Elapsed(now)))
}

// rows returns at most height lines, none wider than width.
func (b *board) rows(p feed.Printer, width, height int, now time.Time) []string {
	const stateInterval, planInterval = time.Second, 15 * time.Second
	if b.hidden || height < 1 {
		return nil
	}

	if now.Sub(b.stateReadAt) > stateInterval {
		b.readState()
	}
	if now.Sub(b.planReadAt) > planInterval {
		b.readPlan()
	}

	rows := b.itemRows(p, height-2, now)
	if wait := b.overview.State.Wait; wait != nil && height > 1 {
		left := text.Duration(max(wait.Until.Sub(now).Round(time.Second), 0))
		why := text.Line(text.Safe(wait.Why), width)
		rows = append(rows, p.Paint(feed.Caution, "! Continues in "+left+", held up by "+why))
	} else if b.preparing && height > 1 {
		rows = append(rows, p.Paint(feed.Choice, spinner(now))+" Getting ready")
	}
	rows = append(rows, b.progress(p, width, now))

	for i, row := range rows {
		rows[i] = ansi.Truncate(row, width, "…")
	}
	return rows
}

// progress is the totals, after a bar if they leave room for one.
func (b *board) progress(p feed.Printer, width int, now time.Time) string {
	totals := b.totals(now)
	columns := min(width/4, 24)
	if columns+1+ansi.StringWidth(totals) > width {
		return totals
	}
	return p.Bar(feed.Good, float64(b.total-len(b.open))/float64(max(b.total, 1)), columns) + " " + totals
}

// itemRows gives each item two lines, or one where they would not fit.
func (b *board) itemRows(p feed.Printer, height int, now time.Time) []string {
	running := slices.SortedFunc(maps.Values(b.running), func(a, b *row) int { return cmp.Compare(a.number, b.number) })
	twoLinesEach := 2*len(running) <= height

	var rows []string
	for i, r := range running {
		// If more than one item is left for the last line, it only counts them.
		if left := len(running) - i; len(rows) >= height-1 && left > 1 || height < 1 {
			rows = append(rows, p.Paint(feed.Faint, fmt.Sprintf("  and %d more", left)))
			return rows[:max(height, 0)]
		}

		phase := b.overview.ShownPhase(r.phase)
		mark := p.Paint(feed.Choice, spinner(now))
		if phase == journal.Waiting {
			mark = p.Paint(feed.Caution, "‖")
		}
		doing := p.Paint(feed.Faint, r.activity(phase, now))

		if twoLinesEach {
			rows = append(rows, fmt.Sprintf("%s #%d %s", mark, r.number, p.Paint(feed.Opening, r.title)), "  "+doing)
		} else {
			rows = append(rows, fmt.Sprintf("%s #%d %s  %s", mark, r.number, text.Line(r.title, 32), doing))
		}
	}
	return rows
}

// activity is the item's phase, how long it has run, and the latest thing that its worker did.
func (r *row) activity(phase journal.Phase, now time.Time) string {
	elapsed := max(now.Sub(r.began).Truncate(time.Second), time.Second)
	activity := string(phase) + " · " + text.Duration(elapsed)
	if r.action != "" {
		activity += " · " + r.action
	}
	return activity
}

func spinner(now time.Time) string {
	frames := []rune("⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏")
	return string(frames[now.UnixMilli()/frameInterval.Milliseconds()%int64(len(frames))])
}

package authorship

import (
	"context"
	"maps"
	"slices"
	"time"

	"leopold/internal/workspace"
)

// longSpan is how long a command must run for the person to be likely to save a file meanwhile.
const longSpan = time.Second

// unclearKept bounds Record.Unclear.
const unclearKept = 200

// A Step is the trees on either side of a change.
type Step struct {
	From workspace.Tree `json:"from"`
	To   workspace.Tree `json:"to"`
}

// A Removal is the item's taking back of a change that may have been the person's. Its Step brings that back.
type Removal struct {
	Step
	Files []string
}

// isLong reports whether a span is a check or a command in which the person had time to save a file.
func (s Span) isLong() bool {
	return len(s.Files) == 0 && (s.Routine || s.To.IsZero() || s.To.Sub(s.From) >= longSpan)
}

// noteUnclear notes those of the item's latest changes that may as well be the person's.
func (r *Record) noteUnclear(ctx context.Context, c Checkout, spans []Span, step Step, changed []string) error {
	long := slices.DeleteFunc(slices.Clone(spans), func(s Span) bool { return !s.isLong() })
	others := slices.DeleteFunc(slices.Clone(spans), func(s Span) bool { return s.Routine })

	var duringChecks []string
	for _, file := range changed {
		if !r.CouldHaveMade(c, long, file) || r.isRemoved(file, step.To) {
			continue
		}
		if !r.CouldHaveMade(c, others, file) {
			duringChecks = append(duringChecks, file)
		}

		if _, known := r.Unclear[file]; known || len(r.Unclear) < unclearKept {
			r.setUnclear(file, step)
		}
	}
	if len(duringChecks) == 0 {
		return nil
	}

	// A check that rewrites a file of the item's own is most likely a formatter.
	own, err := c.Changed(ctx, r.Start.Tree, step.From)
	r.DuringChecks = withNames(r.DuringChecks, slices.DeleteFunc(duringChecks, workspace.OneOf(own)))
	return err
}

func (r *Record) isRemoved(file string, now workspace.Tree) bool {
	return slices.ContainsFunc(r.Removals, func(removal Removal) bool {
		return removal.From == now && slices.Contains(removal.Files, file)
	})
}

// setUnclear extends a file's unclear change by a step, or begins one. A copy of the record keeps its own.
func (r *Record) setUnclear(file string, step Step) {
	if earlier, known := r.Unclear[file]; known {
		step.From = earlier.From
	}
	unclear := map[string]Step{}
	maps.Copy(unclear, r.Unclear)
	unclear[file] = step
	r.Unclear = unclear
}

// noteRemovals finds the unclear changes that the item's latest ones have taken back.
func (r *Record) noteRemovals(ctx context.Context, c Checkout, now workspace.Tree, changed []string) error {
	var steps []Step
	filesOf := map[Step][]string{}
	for _, file := range changed {
		if step, isUnclear := r.Unclear[file]; isUnclear {
			if filesOf[step] == nil {
				steps = append(steps, step)
			}
			filesOf[step] = append(filesOf[step], file)
		}
	}

	for _, step := range steps {
		removal, err := removalOf(ctx, c, step, filesOf[step], now)
		if err != nil {
			return err
		}
		if len(removal.Files) == 0 {
			continue
		}

		r.Removals = append(r.Removals, removal)
		isRemoved := workspace.OneOf(removal.Files)
		r.Unclear = maps.Clone(r.Unclear)
		maps.DeleteFunc(r.Unclear, func(file string, _ Step) bool { return isRemoved(file) })
		r.DuringChecks = slices.DeleteFunc(slices.Clone(r.DuringChecks), isRemoved)
	}
	return nil
}

// removalOf returns what now lacks of the change that a step made to files. A file that is gone lacks all of it.
// Lines that have been rewritten since are no removal, or every lock file and snapshot would raise an alarm.
func removalOf(ctx context.Context, c Checkout, step Step, files []string, now workspace.Tree) (Removal, error) {
	changed, err := c.Graft(ctx, step.From, step.To, workspace.OneOf(files))
	if err != nil {
		return Removal{}, err
	}
	merged, err := c.Merge(ctx, step.From, now, changed)
	if err != nil {
		merged = workspace.Merged{Tree: now, Conflicts: files} // This git is too old to merge.
	}

	isConflict := workspace.OneOf(merged.Conflicts)
	isChosen := workspace.OneOf(files)
	back, err := c.Graft(ctx, now, merged.Tree, func(file string) bool { return isChosen(file) && !isConflict(file) })
	if err != nil {
		return Removal{}, err
	}
	gone := slices.DeleteFunc(slices.Clone(files), func(file string) bool {
		return !isConflict(file) || !c.ChangedAt(file).IsZero()
	})
	if back, err = c.Graft(ctx, back, step.To, workspace.OneOf(gone)); err != nil {
		return Removal{}, err
	}

	removed, err := c.Changed(ctx, now, back)
	return Removal{Step: Step{From: now, To: back}, Files: removed}, err
}

package dashboard

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"leopold/internal/changes"
	"leopold/internal/plan"
	"leopold/internal/text"
	"leopold/internal/view/report"
)

// A finish names one finishing of an item, so that a page which is out of date acts on no other.
type finish struct {
	Item plan.ID `json:"id"`
	Key  string  `json:"key"`
}

// numberOf returns the number by which the commands know a finished item.
func (d *Dashboard) numberOf(f finish) (int, error) {
	item, found := d.hub.mission().Item(f.Item)
	switch {
	case !found || item.State == report.Gone:
		return 0, errNoSuchItem
	case f.Key == "":
		return 0, errors.New("that item is not finished")
	case item.Finish == nil || item.Finish.Key != f.Key:
		return 0, errors.New("that item has been undone since you opened it")
	default:
		return item.Number, nil
	}
}

func (d *Dashboard) seen(_ context.Context, f finish) (string, error) {
	hasKey := func(item report.Item) bool { return item.Finish != nil && item.Finish.Key == f.Key }
	if !slices.ContainsFunc(d.hub.mission().Items, hasKey) {
		return "", errNoSuchItem
	}
	return "", d.hub.markSeen(f.Key)
}

// A revision is what the person wants changed in an item: as a whole, and line by line.
type revision struct {
	finish
	Text     string    `json:"text"`
	Comments []comment `json:"comments"`
}

type comment struct {
	Path string `json:"path"`
	Line int    `json:"line"`
	// Removed says that the item took the line out, so that its number is the one that it had.
	Removed bool   `json:"removed"`
	Code    string `json:"code"`
	Text    string `json:"text"`
}

// feedback returns the revision as the person would have typed it.
// It quotes each line, since later items may have moved it.
func (r revision) feedback() string {
	paragraphs := []string{strings.TrimSpace(r.Text)}
	for _, c := range r.Comments {
		place := fmt.Sprintf("%s:%d", text.Line(c.Path, 1000), c.Line)
		if c.Removed {
			place += " (a line that was removed)"
		}
		paragraphs = append(paragraphs, place+": "+strings.TrimSpace(c.Text)+"\n> "+text.Line(c.Code, 200))
	}
	return strings.TrimSpace(strings.Join(paragraphs, "\n\n"))
}

func (d *Dashboard) revise(_ context.Context, r revision) (string, error) {
	number, err := d.numberOf(r.finish)
	if err != nil {
		return "", err
	}
	if r.feedback() == "" {
		return "", errors.New("say what should change, here or in a comment on a line")
	}
	added, err := changes.Revise(d.project, number, r.feedback())
	if err != nil {
		return "", err
	}

	if added.Live {
		return "Sent to the run, which adds it to the plan.", nil
	}
	receipt := fmt.Sprintf("Added to the plan as item %d. Have it done with `leopold run`.", added.Item.Number)
	return d.project.Worktree.Advise(receipt), nil
}

func (d *Dashboard) undo(ctx context.Context, f finish) (string, error) {
	number, err := d.numberOf(f)
	if err != nil {
		return "", err
	}
	undone, err := changes.UndoOnly(ctx, d.project, number)
	if err != nil {
		return "", err
	}

	files := text.Count(len(undone.Files), "file")
	lines := []string{fmt.Sprintf("Item %d is undone, in %s, and open again.", number, files)}
	lines = slices.Concat(lines, undone.Notes, undone.Installs)
	if undone.ReverseCommand != "" {
		lines = append(lines, "To bring its work back: `"+undone.ReverseCommand+"`")
	}
	return strings.Join(lines, "\n"), nil
}

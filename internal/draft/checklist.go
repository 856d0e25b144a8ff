package draft

import (
	"slices"
	"strings"

	"leopold/internal/markdown"
	"leopold/internal/plan"
)

// maxSteps is about as many steps as one item's workers get through.
const maxSteps = 12

// A rewrite lays out another tool's checklist so that Leopold's items are what that tool means.
// It changes lines in place, and returns a note for the person on each thing that it did.
type rewrite func(doc *markdown.Document, lines []string) (notes []string)

// Adopt returns a checklist as it is to be run, and says how that differs from the file.
// Most checklists come back as they are, byte for byte.
func Adopt(checklist *plan.Plan) (adopted *plan.Plan, notes []string) {
	// A marker counts boxes, which a rewrite may add. Whoever wrote one has laid the file out for Leopold.
	hasRoutes := slices.ContainsFunc(checklist.Items, func(item *plan.Item) bool { return len(item.Routes) > 0 })
	if !checklist.Ordered() || hasRoutes {
		return checklist, nil
	}

	for _, change := range []rewrite{nestByNumber, readKirosMarks, layOutTestsFirst} {
		// Odd indentation can turn a box into code, and then the file is better left alone.
		if next, done := change.apply(checklist); len(done) > 0 && countBoxes(next) >= countBoxes(checklist) {
			checklist = next
			notes = append(notes, done...)
		}
	}

	adopted, done := rewrite(dropSelfCheck).apply(checklist)
	return adopted, append(notes, done...)
}

// apply returns the checklist as it is, and no notes, unless the change makes another that can run.
func (change rewrite) apply(checklist *plan.Plan) (*plan.Plan, []string) {
	doc, err := markdown.Parse(checklist.Source())
	if err != nil {
		return checklist, nil
	}
	lines := strings.Split(markdown.Decode(checklist.Source()), "\n")
	notes := change(doc, lines)
	if len(notes) == 0 {
		return checklist, nil
	}

	next := plan.Parse(checklist.Name, []byte(strings.Join(lines, "\n")))
	if next.Err() != nil {
		return checklist, nil
	}
	return next, notes
}

// countBoxes counts the boxes that are run.
func countBoxes(p *plan.Plan) int {
	boxes := 0
	for number := 1; number <= plan.MaxBoxes; number++ {
		if p.Numbered(number) != nil {
			boxes++
		}
	}
	return boxes
}

// indent moves lines to the right, but for the blank ones.
func indent(lines []string, columns int) {
	for i, line := range lines {
		if strings.TrimSpace(line) != "" {
			lines[i] = strings.Repeat(" ", columns) + line
		}
	}
}

func indentation(line string) int { return len(line) - len(strings.TrimLeft(line, " \t")) }

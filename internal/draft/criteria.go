package draft

import (
	"slices"

	"leopold/internal/lazy"
	"leopold/internal/markdown"
	"leopold/internal/plan"
)

// criteriaHeading opens a section that says how to tell that the work is done.
var criteriaHeading = lazy.Regexp(`(?i)^[\W\d]*(?:(?:manual |automated )?verification(?: steps| plan)?|` +
	`test(?:ing)? plan|(?:acceptance|success) criteria|definition of done|done means|` +
	`(?:testing|verification|validation|(?:review & )?acceptance) checklist)\W*$`)

// hasOnlyCriteria reports whether a document describes its work in prose, and has boxes only for how to try it.
// Agents write plans so. Taken as a checklist, it would have items such as "Tests pass", and none that do the work.
func hasOnlyCriteria(checklist *plan.Plan) bool {
	doc, err := markdown.Parse(checklist.Source())
	if err != nil {
		return false
	}

	isCriterion := make([]bool, len(doc.Lines))
	isHeading := make([]bool, len(doc.Lines))
	for _, heading := range doc.Headings {
		mark(isHeading[heading.Start:heading.Body])
		if criteriaHeading().MatchString(heading.Text) {
			mark(isCriterion[heading.Start:heading.End])
		}
	}
	if slices.ContainsFunc(checklist.Items, func(item *plan.Item) bool { return !isCriterion[item.Line-1] }) {
		return false
	}

	for i, line := range doc.Lines {
		if line.IsContent() && !line.Blank() && !isHeading[i] && !isCriterion[i] {
			return true
		}
	}
	return false
}

func mark(lines []bool) {
	for i := range lines {
		lines[i] = true
	}
}

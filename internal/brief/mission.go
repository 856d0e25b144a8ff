package brief

import (
	"slices"
	"strings"

	"leopold/internal/lazy"
	"leopold/internal/markdown"
)

const doneWords = `(?i)^[^\pL]*(?:(?:what\s+)?"?done"?\s+means|definition\s+of\s+"?done)\b`

var (
	doneHeading = lazy.Regexp(doneWords)
	// doneLabel matches a line that does a heading's job, such as "**Done means:**".
	doneLabel = lazy.Regexp(doneWords + `[^\pL\d]*$`)
)

// doneMeans returns what a mission says under "Done means" or "Definition of done", less its comments.
func doneMeans(mission string) string {
	doc, err := markdown.Parse([]byte(mission))
	if err != nil {
		return "" // Reading the mission has reported it.
	}

	var criteria []string
	for _, section := range doneSections(doc) {
		for _, line := range doc.Lines[section.Start:section.End] {
			if line.IsContent() || line.Role == markdown.Fenced {
				criteria = append(criteria, line.Text)
			}
		}
	}
	return strings.TrimSpace(strings.Join(criteria, "\n"))
}

// doneSections returns the lines under each such heading, or else those from such a label to the next heading.
func doneSections(doc *markdown.Document) []markdown.Span {
	var sections []markdown.Span
	end := 0
	for _, heading := range doc.Headings {
		if heading.Start >= end && doneHeading().MatchString(heading.Text) {
			end = heading.End
			sections = append(sections, markdown.Span{Start: heading.Body, End: end})
		}
	}
	if len(sections) > 0 {
		return sections
	}

	isLabel := func(line markdown.Line) bool { return line.IsContent() && doneLabel().MatchString(line.Text) }
	label := slices.IndexFunc(doc.Lines, isLabel)
	if label < 0 {
		return nil
	}

	end = len(doc.Lines)
	if next := slices.IndexFunc(doc.Headings, func(h markdown.Heading) bool { return h.Start > label }); next >= 0 {
		end = doc.Headings[next].Start
	}
	return []markdown.Span{{Start: label + 1, End: end}}
}

// Audited reports whether a run has its mission tried at the end.
func (b *Brief) Audited() bool { return b.DoneMeans != "" && b.Settings.Audit && b.Settings.Review }

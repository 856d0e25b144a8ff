package draft

import (
	"strings"

	"leopold/internal/markdown"
	"leopold/internal/project"
)

// An Origin is what a mission says of why it exists. Any part may be missing.
type Origin struct {
	// Goal is the first paragraph under that heading.
	Goal string
	// Asked is the sentence that it was drafted from, and Issue the address or number of the issue.
	Asked, Issue string
}

// ReadOrigin reads MISSION.md, which the person may have edited since it was drafted, or written themselves.
func ReadOrigin(p project.Project) (origin Origin) {
	source, _ := markdown.ReadFile(p.Path(project.Mission)) // A project needs no mission.
	doc, err := markdown.Parse(source)
	if err != nil {
		return origin
	}

	for _, heading := range doc.Headings {
		lines := doc.Lines[heading.Body:heading.End]
		switch "## " + heading.Text {
		case goalHeading:
			origin.Goal = firstParagraph(lines)
		case sourceHeading:
			origin.Asked = after(askedLead, lines)
			origin.Issue = after(issueLead, lines)
		}
	}

	if issueIn(origin.Issue) == "" || strings.ContainsAny(origin.Issue, " \t") {
		origin.Issue = ""
	}
	return origin
}

func firstParagraph(lines []markdown.Line) string {
	var words []string
	for _, line := range lines {
		if line.Blank() && len(words) > 0 {
			break
		}
		if line.IsContent() {
			words = append(words, strings.Fields(line.Text)...)
		}
	}

	if paragraph := strings.Join(words, " "); paragraph != "..." { // The template has that.
		return paragraph
	}
	return ""
}

// after returns the rest of the first line that opens with lead, less the backslash that paragraph may have added.
func after(lead string, lines []markdown.Line) string {
	for _, line := range lines {
		if rest, found := strings.CutPrefix(line.Text, lead); found && line.IsContent() {
			return strings.TrimPrefix(strings.TrimSpace(rest), `\`)
		}
	}
	return ""
}

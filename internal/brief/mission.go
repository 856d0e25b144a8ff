package brief

import (
	"strings"

	"leopold/internal/lazy"
	"leopold/internal/markdown"
)

var doneHeading = lazy.Regexp(`(?i)^[^\pL]*(?:(?:what\s+)?"?done"?\s+means|definition\s+of\s+"?done)\b`)

// doneMeans returns what a mission says under "Done means" or "Definition of done", less its comments.
func doneMeans(mission string) string {
	doc, err := markdown.Parse([]byte(mission))
	if err != nil {
		return "" // Reading the mission has reported it.
	}

	var criteria []string
	end := 0
	for _, heading := range doc.Headings {
		if heading.Start < end || !doneHeading().MatchString(heading.Text) {
			continue
		}
		end = heading.End
		for _, line := range doc.Lines[heading.Body:end] {
			if line.IsContent() || line.Role == markdown.Fenced {
				criteria = append(criteria, line.Text)
			}
		}
	}
	return strings.TrimSpace(strings.Join(criteria, "\n"))
}

// Audited reports whether a run has its mission tried at the end.
func (b *Brief) Audited() bool { return b.DoneMeans != "" && b.Settings.Audit && b.Settings.Review }

package brief

import (
	"fmt"
	"slices"
	"strings"

	"leopold/internal/lazy"
	"leopold/internal/markdown"
	"leopold/internal/plan"
)

// placeholder matches "...", alone or after a label. Our templates and the original Leopold's both leave them.
var placeholder = lazy.Regexp(`^(?:[-*+]|\d+\.)?\s*(?:\[ \] )?(?:(?:[\w >-]+:| because)? ?(?:\.\.\.|…))+$`)

// checkProseFilledIn refuses a file that has placeholders,
// and otherwise only headings and guidance in quotes or comments.
func checkProseFilledIn(name string, doc *markdown.Document) error {
	headings := map[int]bool{}
	for _, heading := range doc.Headings {
		headings[heading.Start] = true
	}

	first := 0 // the line of the first placeholder, from 1
	for i, line := range slices.Backward(doc.Lines) {
		switch text := strings.TrimSpace(line.Text); {
		case text == "" || headings[i] || line.Role == markdown.Quoted && strings.HasPrefix(text, ">"):
		case placeholder().MatchString(text):
			first = i + 1
		default:
			return nil
		}
	}

	if first == 0 {
		return nil
	}
	return fmt.Errorf(
		"%s:%d: this is still the template; replace the `...` with your own words, outside any quote or comment, "+
			"or delete the file",
		name, first)
}

// CheckFilledIn refuses a plan that would hand a template's sample item to a worker.
func CheckFilledIn(p *plan.Plan) error {
	var titles []string
	for _, item := range p.Items {
		titles = append(titles, item.Title)
	}
	// The original Leopold's first template had three samples. They count as such only under its quoted guidance.
	samples := slices.Equal(titles, []string{"First item", "Second item", "Third item"}) &&
		strings.Contains(markdown.Decode(p.Source()), "\n> ")

	for _, item := range p.Items {
		unfilled := samples || placeholder().MatchString(item.Title) ||
			strings.HasSuffix(item.Title, "<observable check>")
		if unfilled && !item.Done {
			return fmt.Errorf("%s:%d: %s is still the template's; write your own or delete it", p.Name, item.Line, item)
		}
	}
	return nil
}

package chart

import (
	"fmt"
	"strings"

	"leopold/internal/plan"
	"leopold/internal/text"
	"leopold/internal/view/feed"
)

// InFull lists the items with every word that a worker will get, for a person who is to approve them.
func InFull(printer feed.Printer, p *plan.Plan) string {
	const margin = 5
	var out strings.Builder
	out.WriteString(printer.Block(feed.Choice, "Plan", 0))
	for i, item := range p.Items {
		if i > 0 {
			out.WriteString("\n")
		}
		title := fmt.Sprintf("%d. %s", item.Number, text.Safe(headline(item)))
		if len(item.After) > 0 {
			title += " (after " + list(dependencies(p, item), ", ") + ")"
		}
		out.WriteString(printer.Block(feed.Opening, title, 2))

		if _, body, _ := strings.Cut(item.Text, "\n"); body != "" {
			out.WriteString(printer.Block(feed.Neutral, text.Safe(strings.Trim(body, "\n")), margin))
		}
		for _, scenario := range item.Scenarios {
			out.WriteString(printer.Block(feed.Faint, "· "+text.Safe(scenario), margin))
		}
	}
	return out.String()
}

// Prose lays out the headings and paragraphs of a mission, to stand above InFull.
func Prose(printer feed.Printer, markdown string) string {
	var out strings.Builder
	for line := range strings.Lines(text.Safe(markdown)) {
		line = strings.TrimSpace(line)
		switch heading, isHeading := strings.CutPrefix(line, "## "); {
		case isHeading && out.Len() > 0:
			out.WriteString("\n" + printer.Block(feed.Choice, heading, 0))
		case isHeading:
			out.WriteString(printer.Block(feed.Choice, heading, 0))
		case strings.HasPrefix(line, "- "):
			out.WriteString("  - " + strings.TrimLeft(printer.Block(feed.Neutral, line[len("- "):], 4), " "))
		case line != "":
			out.WriteString(printer.Block(feed.Neutral, line, 2))
		}
	}
	return out.String()
}

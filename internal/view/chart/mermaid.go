package chart

import (
	"fmt"
	"strings"
	"unicode"

	"leopold/internal/plan"
	"leopold/internal/text"
)

// Mermaid returns the plan as a flowchart: solid arrows for order, dotted ones for routes. flow may be nil.
func Mermaid(p *plan.Plan, flow *plan.Flow) string {
	p = p.InFileOrder()
	var nodes, edges strings.Builder
	for _, standing := range p.Standings(flow) {
		item := standing.Item
		class := ""
		if !standing.State.Pending() {
			class = ":::" + string(standing.State)
		}
		fmt.Fprintf(&nodes, "  n%d[\"%d: %s\"]%s\n", item.Number, item.Number, label(headline(item)), class)

		for _, number := range dependencies(p, item) {
			fmt.Fprintf(&edges, "  n%d --> n%d\n", number, item.Number)
		}
		for _, route := range item.Routes {
			if target := p.Item(route.Target); target != nil {
				fmt.Fprintf(&edges, "  n%d -.->|\"%s\"| n%d\n", item.Number, label(route.When), target.Number)
			}
		}
	}

	return "flowchart TD\n" + nodes.String() + edges.String() +
		"  classDef done stroke:#2da44e,stroke-width:2px\n  classDef bypassed,settled stroke-dasharray:4\n"
}

// label writes as entities whatever Mermaid could take for its own syntax, for Markdown or for HTML.
func label(s string) string {
	var out strings.Builder
	for _, r := range text.Line(s, 60) {
		if r > unicode.MaxASCII || unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune(" .,/-=!?'", r) {
			out.WriteRune(r)
		} else {
			fmt.Fprintf(&out, "#%d;", r)
		}
	}
	return out.String()
}

// Package chart shows a plan as Leopold reads it: as text for a person, as JSON and as a Mermaid flowchart.
package chart

import (
	"fmt"
	"strconv"
	"strings"

	"leopold/internal/plan"
	"leopold/internal/text"
)

const (
	titleWidth = 100
	// shownNumbers is how many item numbers a list of them gives before it trails off.
	shownNumbers = 20
)

// Text lists the items with their markers, then the critical path and the speed-up that the plan allows.
// flow may be nil. With more than one lane, it also says what that many can do.
func Text(p *plan.Plan, flow *plan.Flow, lanes int) string {
	var out strings.Builder
	standings := p.Standings(flow)
	fmt.Fprintf(&out, "%s: %s\n\n", text.Line(p.Name, 200), countStates(standings))

	width := 0 // of the last item's number, which is the widest
	for _, item := range p.Items {
		width = len(strconv.Itoa(item.Number))
	}
	for _, standing := range standings {
		item := standing.Item
		mark := "[ ]"
		if item.Done {
			mark = "[x]"
		}
		fmt.Fprintf(&out, "  %*d %s %s\n", width, item.Number, mark, text.Line(headline(item), titleWidth))
		for _, detail := range details(p, standing) {
			fmt.Fprintf(&out, "  %*s     · %s\n", width, "", text.Line(detail, titleWidth))
		}
	}
	return out.String() + outlook(p, standings, lanes)
}

func countStates(standings []plan.Standing) string {
	counts := map[plan.State]int{}
	for _, standing := range standings {
		counts[standing.State]++
	}
	open := counts[plan.Ready] + counts[plan.Waiting]
	parts := []string{text.Count(len(standings), "item"), fmt.Sprintf("%d done, %d open", counts[plan.Done], open)}
	for _, state := range []plan.State{plan.Bypassed, plan.Settled} {
		if counts[state] > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", counts[state], state))
		}
	}
	return strings.Join(parts, ", ")
}

func headline(item *plan.Item) string {
	if item.Kind == plan.Work {
		return item.Title
	}
	return "@" + string(item.Kind) + " " + item.Title
}

func details(p *plan.Plan, standing plan.Standing) []string {
	item := standing.Item
	switch standing.State {
	case plan.Done:
		return nil
	case plan.Bypassed:
		return []string{"bypassed: a route went around it"}
	case plan.Settled:
		return []string{"settled: it failed, and its route was taken"}
	default:
	}

	var lines []string
	if facts := markerFacts(p, item); len(facts) > 0 {
		lines = append(lines, strings.Join(facts, "; "))
	}
	if item.Kind == plan.Tool && item.Command != strings.Trim(item.Title, "`") {
		lines = append(lines, "runs "+item.Command)
	}
	for _, route := range item.Routes {
		if target := p.Item(route.Target); target != nil {
			lines = append(lines, fmt.Sprintf("on %s → %d", route.When, target.Number))
		}
	}
	return lines
}

// markerFacts says in a few words each what an item waits for, holds and emits.
func markerFacts(p *plan.Plan, item *plan.Item) []string {
	var facts []string
	if len(item.After) > 0 {
		facts = append(facts, "after "+list(dependencies(p, item), ", "))
	}
	if len(item.Needs) > 0 {
		facts = append(facts, "needs "+strings.Join(item.Needs, ", "))
	}

	if item.Steps > 0 {
		facts = append(facts, text.Count(item.Steps, "step"))
	}
	if len(item.Scenarios) > 0 {
		facts = append(facts, text.Count(len(item.Scenarios), "scenario"))
	}
	for _, emit := range item.Emits {
		facts = append(facts, "emits "+emit.Key+"="+emit.Value)
	}
	return facts
}

// outlook gives the critical path and the speed-up.
// It takes every item to last as long as any other, since nothing better is known before a run.
func outlook(p *plan.Plan, standings []plan.Standing, lanes int) string {
	pending := 0
	for _, standing := range standings {
		if standing.State.Pending() {
			pending++
		}
	}
	left := p.InFileOrder().Remaining(standings)
	path := left.CriticalPath()
	if pending < 2 || len(path) == 0 {
		return ""
	}

	var numbers []int
	for _, item := range path {
		numbers = append(numbers, item.Number)
	}
	line := fmt.Sprintf("\nCritical path: %s (%d of %s).\n",
		list(numbers, " → "), len(path), text.Count(pending, "open item"))

	if p.Ordered() {
		return line + "Speed-up: not known yet. With no (after:) markers the items run in file order,\n" +
			"and a parallel run first has a planner propose what waits for what.\n"
	}
	if len(path) == pending {
		return line + "Speed-up: none, because no two items can run at once.\n"
	}
	return line + speedUp(left.Waves(), pending, lanes)
}

func speedUp(waves [][]*plan.Item, pending, lanes int) string {
	widest := 0
	for _, wave := range waves {
		widest = max(widest, len(wave))
	}

	best := float64(pending) / float64(len(waves))
	if lanes > 1 && lanes < widest {
		rounds := max(len(waves), (pending+lanes-1)/lanes)
		return fmt.Sprintf("Speed-up: up to %.1fx with %d lanes and %.1fx with %d, if items take equally long.\n",
			float64(pending)/float64(rounds), lanes, best, widest)
	}
	return fmt.Sprintf("Speed-up: up to %.1fx with %d lanes, if items take equally long.\n", best, widest)
}

func dependencies(p *plan.Plan, item *plan.Item) []int {
	numbers := make([]int, len(item.After))
	for i, id := range item.After {
		numbers[i] = p.Item(id).Number
	}
	return numbers
}

// list joins the numbers. Of a long list it gives the first few and the last.
func list(numbers []int, separator string) string {
	var words []string
	for i, number := range numbers {
		if i < shownNumbers || i == len(numbers)-1 {
			words = append(words, strconv.Itoa(number))
		} else if i == shownNumbers {
			words = append(words, "…")
		}
	}
	return strings.Join(words, separator)
}

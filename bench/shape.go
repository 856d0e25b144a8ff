package main

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// A shape is a plan, its check, and the number of lanes that it is given.
type shape struct {
	name  string
	lanes int
	items []item
	check checkKind
	// rival, if it is set, is the one peer to race. With a slow check, racing them all would take an hour.
	rival string
	// onCodex gives every role, and the loop, to Codex.
	onCodex bool
}

// An item takes so many model turns, after the items with these numbers, which come before it in the plan.
type item struct {
	turns int
	after []int
	// red says that its first version fails the check.
	red bool
}

func of(turns int, after ...int) item { return item{turns: turns, after: after} }

func shapes() []shape {
	return []shape{
		{name: "codex-serial", lanes: 1, items: chain(4, 10), onCodex: true},
		{name: "codex-layered", lanes: 4, items: layered(), onCodex: true},
		{name: "checks-layered", lanes: 4, items: layered(), check: waiting, rival: loopName},
		{name: "checks-chain", lanes: 4, items: chain(12, 10), check: waiting, rival: loopName},
		{name: "checks-uneven", lanes: 4, items: longUneven(), check: waiting, rival: yamlName},
		{name: "checks-burning", lanes: 4, items: layered(), check: burning, rival: loopName},
		{name: "checks-red", lanes: 4, items: fifthRed(), check: waiting, rival: loopName},

		{name: "serial", lanes: 1, items: chain(4, 10)},
		{name: "independent", lanes: 4, items: slices.Repeat([]item{of(10)}, 8)},
		{name: "layered", lanes: 4, items: layered()},
		{name: "uneven", lanes: 4, items: uneven()},
		{name: "chain", lanes: 4, items: chain(4, 6)},
	}
}

func layered() []item {
	return []item{
		of(10), of(10), of(10), of(10),
		of(10, 1, 2), of(10, 2), of(10, 3), of(10, 3, 4),
		of(10, 5), of(10, 5, 7), of(10, 6), of(10, 8),
	}
}

func uneven() []item {
	return []item{
		of(4), of(18), of(6), of(9),
		of(14, 1), of(4, 2), of(5, 3), of(7, 3, 4),
		of(6, 5), of(4, 6, 7), of(13, 7), of(6, 8),
	}
}

// longUneven is uneven twice over. Each item that begins the second half follows one that ends the first.
func longUneven() []item {
	items := uneven()
	half := len(items)
	for i, it := range uneven() {
		for j := range it.after {
			it.after[j] += half
		}
		if len(it.after) == 0 {
			it.after = []int{half - 3 + i}
		}
		items = append(items, it)
	}
	return items
}

// fifthRed is layered with three more items, so that a fifth of them is a whole number: one in each of three layers.
func fifthRed() []item {
	items := append(layered(), of(10, 9), of(10, 10, 11), of(10, 12))
	for i := 1; i < len(items); i += 5 {
		items[i].red = true
	}
	return items
}

func chain(length, turns int) []item {
	items := []item{of(turns)}
	for number := 1; number < length; number++ {
		items = append(items, of(turns, number))
	}
	return items
}

func file(number int) string { return fmt.Sprintf("f%d.txt", number) }

func title(number int) string { return "Create " + file(number) }

// prompt is the line by which the scripted model knows an item.
// Leopold writes it itself; a peer is given it as the task.
func prompt(number int) string { return fmt.Sprintf("Leopold item %d: %s", number, title(number)) }

func (s shape) hasDependencies() bool {
	return slices.ContainsFunc(s.items, func(it item) bool { return len(it.after) > 0 })
}

// longestPaths returns, for each item, the weight of the heaviest chain that ends with it.
func (s shape) longestPaths(weight func(item) int) []int {
	paths := make([]int, len(s.items))
	for i, it := range s.items {
		for _, number := range it.after {
			paths[i] = max(paths[i], paths[number-1])
		}
		paths[i] += weight(it)
	}
	return paths
}

func (s shape) turns() (total int) {
	for _, it := range s.items {
		total += it.turns
	}
	return total
}

// boundInTurns is the least that the work can take: its critical path, or all of it shared evenly among the lanes.
func (s shape) boundInTurns() float64 {
	criticalPath := slices.Max(s.longestPaths(func(it item) int { return it.turns }))
	return max(float64(criticalPath), float64(s.turns())/float64(s.lanes))
}

// lines returns a line for each item.
func (s shape) lines(format func(number int, it item) string) string {
	var text strings.Builder
	for i, it := range s.items {
		text.WriteString(format(i+1, it) + "\n")
	}
	return text.String()
}

func (s shape) leopoldPlan() string {
	return s.lines(func(number int, it item) string {
		if len(it.after) == 0 {
			return "- [ ] " + title(number)
		}
		numbers := make([]string, len(it.after))
		for i, n := range it.after {
			numbers[i] = strconv.Itoa(n)
		}
		return "- [ ] (after: " + strings.Join(numbers, ", ") + ") " + title(number)
	})
}

func (s shape) ralphyMarkdown() string {
	return s.lines(func(number int, _ item) string { return "- [ ] " + prompt(number) })
}

// ralphyYAML puts each item in the earliest group that its dependencies allow.
func (s shape) ralphyYAML() string {
	groups := s.longestPaths(func(item) int { return 1 })
	return "tasks:\n" + s.lines(func(number int, _ item) string {
		return fmt.Sprintf("  - {title: %q, completed: false, parallel_group: %d}", prompt(number), groups[number-1])
	})
}

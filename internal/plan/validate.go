package plan

import (
	"slices"
	"strconv"
	"strings"
)

// validate reports the items that could never start, and the routes that could never be taken.
func (d *draft) validate() {
	stuck := slices.Repeat([]bool{true}, len(d.Items))
	for _, i := range d.graph.order {
		stuck[i] = false
	}
	cyclic := d.reportCycles(stuck)

	for i, item := range d.Items {
		for _, key := range item.Needs {
			if d.graph.emitters[key] == 0 && !item.Done {
				d.report(Error, item.Line,
					"unmet-need: %s needs the signal %q, which no item emits; add `@emit %s` to one", item, key, key)
			}
		}

		for r, route := range item.Routes {
			if route.Key != "" && d.graph.emitters[route.Key] == 0 {
				d.report(Warning, item.routeRefs[r].line,
					"unroutable-signal: %s routes on %q, which no item emits; the outcomes are `ok` and `fail`",
					item, route.Key)
			}
		}

		if stuck[i] && !cyclic && len(d.graph.signalSources[i]) < len(item.Needs) {
			d.report(Error, item.Line,
				"unreachable: %s needs a signal that only it, or items that wait for it, can emit", item)
		}
	}
}

// reportCycles searches the stuck items depth first, and reports the cycles that share no item.
func (d *draft) reportCycles(stuck []bool) (found bool) {
	visited := make([]bool, len(stuck))
	depth := make([]int, len(stuck)) // each item's place on the path, from 1, or 0 if it is not on it
	var path []int

	var visit func(i int) bool
	visit = func(i int) bool {
		if depth[i] > 0 {
			d.reportCycle(path[depth[i]-1:])
			return true
		}
		if visited[i] || !stuck[i] {
			return false
		}

		path = append(path, i)
		visited[i] = true
		depth[i] = len(path)
		cyclic := slices.ContainsFunc(d.graph.after[i], visit) || slices.ContainsFunc(d.graph.routeSources[i], visit)
		path = path[:len(path)-1]
		depth[i] = 0
		return cyclic
	}

	for i := range stuck {
		found = visit(i) || found
	}
	return found
}

func (d *draft) reportCycle(cycle []int) {
	const shown = 12
	var numbers []string
	for _, i := range cycle[:min(len(cycle), shown)] {
		numbers = append(numbers, strconv.Itoa(d.Items[i].Number))
	}
	if len(cycle) > shown {
		numbers = append(numbers, "…")
	}

	first := d.Items[cycle[0]]
	d.report(Error, first.Line, "cycle: %s waits for itself (%s after %d); remove one of these dependencies or routes",
		first, strings.Join(numbers, " after "), first.Number)
}

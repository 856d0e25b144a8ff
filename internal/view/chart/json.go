package chart

import "leopold/internal/plan"

// A Graph is the JSON form of a plan. Items are named by their numbers.
type Graph struct {
	Nodes        []Node            `json:"nodes"`
	Diagnostics  []plan.Diagnostic `json:"diagnostics"`
	CriticalPath []int             `json:"critical_path"`
}

// A Node is one item.
type Node struct {
	Index     int        `json:"index"`
	Line      int        `json:"line"`
	Text      string     `json:"text"`
	Done      bool       `json:"done"`
	State     plan.State `json:"state"`
	Deps      []int      `json:"deps"`
	Kind      plan.Kind  `json:"kind"`
	Label     string     `json:"label,omitempty"`
	Command   string     `json:"command,omitempty"`
	Scenarios []string   `json:"scenarios,omitempty"`
	Needs     []string   `json:"needs,omitempty"`
	Emits     []Emit     `json:"emits,omitempty"`
	Routes    []Route    `json:"routes,omitempty"`
}

// An Emit is a signal that an item may set.
type Emit struct {
	Key   string `json:"key"`
	Value string `json:"value"`
}

// A Route leads to Target when its condition holds.
type Route struct {
	When   string `json:"when"`
	Target int    `json:"target"`
}

// JSON returns the plan's graph, errors and all. flow may be nil.
func JSON(p *plan.Plan, flow *plan.Flow) Graph {
	// Empty lists are [] in JSON, never null.
	graph := Graph{Nodes: []Node{}, Diagnostics: append([]plan.Diagnostic{}, p.Diagnostics...), CriticalPath: []int{}}

	ordered := p.InFileOrder()
	standings := ordered.Standings(flow)
	for i, item := range p.Items {
		graph.Nodes = append(graph.Nodes, nodeOf(p, item, standings[i].State))
	}
	for _, item := range ordered.Remaining(standings).CriticalPath() {
		graph.CriticalPath = append(graph.CriticalPath, item.Number)
	}
	return graph
}

func nodeOf(p *plan.Plan, item *plan.Item, state plan.State) Node {
	node := Node{
		Index:     item.Number,
		Line:      item.Line,
		Text:      item.Text,
		Done:      item.Done,
		State:     state,
		Deps:      dependencies(p, item),
		Kind:      item.Kind,
		Label:     item.Label,
		Command:   item.Command,
		Scenarios: item.Scenarios,
		Needs:     item.Needs,
	}

	for _, emit := range item.Emits {
		node.Emits = append(node.Emits, Emit(emit))
	}
	for _, route := range item.Routes {
		if target := p.Item(route.Target); target != nil {
			node.Routes = append(node.Routes, Route{route.When, target.Number})
		}
	}
	return node
}

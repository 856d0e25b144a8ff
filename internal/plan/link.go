package plan

import (
	"cmp"
	"slices"
	"strconv"
)

// A reference is a box number in a marker, and the item that it means.
type reference struct {
	number, line int
	step         bool // a step made it, and steps may wait for each other
	target       ID
}

// Bindings are what a plan remembers of the edits that it followed, and that its file no longer shows.
// They are empty for a plan that reads the same afresh.
type Bindings struct {
	// IDs maps the ID that an item would get afresh to the one that it keeps.
	IDs map[ID]ID `json:"ids,omitempty"`
	// After and Routes hold, for an item, the references that no longer mean the box with their number.
	After  map[ID][]Binding `json:"after,omitempty"`
	Routes map[ID][]Binding `json:"routes,omitempty"`
	// Apart names the nested boxes that are items of their own, and stay so once ticked.
	Apart []ID `json:"apart,omitempty"`
}

// A Binding is a number in a marker and the item that it first meant.
type Binding struct {
	Number int `json:"number"`
	Item   ID  `json:"item"`
}

// A namer hands out IDs: the digest for the first occurrence of a text, then digest-2, digest-3.
type namer map[string]int

func (n namer) next(digest string) ID {
	n[digest]++
	if n[digest] == 1 {
		return ID(digest)
	}
	return ID(digest + "-" + strconv.Itoa(n[digest]))
}

// Bindings returns what Resume needs to read the plan's file as p does.
func (p *Plan) Bindings() Bindings {
	var b Bindings
	items, boxes := namer{}, namer{}
	for _, item := range p.Items {
		if fresh := items.next(item.digest); fresh != item.ID {
			b.IDs = put(b.IDs, fresh, item.ID)
		}
		if p.drifted(item.after) {
			b.After = put(b.After, item.ID, bindingsOf(item.after))
		}
		if p.drifted(item.targets) {
			b.Routes = put(b.Routes, item.ID, bindingsOf(item.targets))
		}
	}
	for i, box := range p.boxes {
		if id := boxes.next(box.digest); p.standsApart(i) {
			b.Apart = append(b.Apart, id)
		}
	}
	return b
}

func put[V any](m map[ID]V, key ID, value V) map[ID]V {
	if m == nil {
		m = map[ID]V{}
	}
	m[key] = value
	return m
}

func (p *Plan) standsApart(box int) bool {
	b := p.boxes[box]
	return b.parent != none && b.item != p.boxes[b.parent].item
}

func (p *Plan) drifted(references []reference) bool {
	return slices.ContainsFunc(references, func(r reference) bool {
		numbered := p.Numbered(r.number)
		return r.target != "" && (numbered == nil || numbered.ID != r.target)
	})
}

func bindingsOf(references []reference) []Binding {
	bindings := make([]Binding, len(references))
	for i, r := range references {
		bindings[i] = Binding{r.number, r.target}
	}
	return bindings
}

// rebind gives references their earlier meaning, unless the person has changed the numbers: then those count.
func rebind(references []reference, earlier []Binding) {
	if slices.EqualFunc(references, earlier, func(r reference, b Binding) bool { return r.number == b.Number }) {
		for i := range references {
			references[i].target = earlier[i].Item
		}
	}
}

// Resume is Parse for a plan that an earlier process followed through edits.
func Resume(name string, source []byte, b Bindings) *Plan {
	d := scan(name, source)
	named := map[ID]bool{}
	for _, id := range b.Apart {
		named[id] = true
	}
	apart, boxes, items := map[int]bool{}, namer{}, namer{}
	for i, box := range d.boxes {
		apart[i] = named[boxes.next(box.digest)]
	}
	d.gather(apart)
	for _, item := range d.Items {
		item.ID = b.IDs[items.next(item.digest)]
	}
	d.name()
	for _, item := range d.Items {
		rebind(item.after, b.After[item.ID])
		rebind(item.targets, b.Routes[item.ID])
	}
	d.link()
	return d.Plan
}

// name gives an ID to each item that has kept none, and indexes them all.
func (p *Plan) name() {
	p.index = make(map[ID]int, len(p.Items))
	var nameless []int
	for i, item := range p.Items {
		if item.ID == "" || p.Item(item.ID) != nil {
			nameless = append(nameless, i)
		} else {
			p.index[item.ID] = i
		}
	}
	names := namer{}
	for _, i := range nameless {
		item := p.Items[i]
		for item.ID = names.next(item.digest); p.Item(item.ID) != nil; {
			item.ID = names.next(item.digest)
		}
		p.index[item.ID] = i
	}
}

// link turns references into edges, and checks the graph that they make.
func (d *draft) link() {
	for _, item := range d.Items {
		seen := map[ID]bool{}
		for i := range item.after {
			r := &item.after[i]
			if target := d.resolve(item, r); target != "" && !seen[target] && (target != item.ID || !r.step) {
				item.After, seen[target] = append(item.After, target), true
			}
		}
		for i := range item.targets {
			item.Routes[i].Target = d.resolve(item, &item.targets[i])
		}
		slices.Sort(item.Needs)
		item.Needs = slices.Compact(item.Needs)
	}
	d.graph = d.sort(patient)
	d.validate()
	slices.SortStableFunc(d.Diagnostics, func(a, b Diagnostic) int { return cmp.Compare(a.Line, b.Line) })
}

// resolve returns the item that r means, or nothing if there is none or it has left the plan.
func (d *draft) resolve(from *Item, r *reference) ID {
	if r.target != "" {
		if d.Item(r.target) == nil {
			return ""
		}
		return r.target
	}
	target := d.Numbered(r.number)
	switch {
	case target == nil && r.number >= 1 && r.number <= len(d.boxes):
		d.report(Error, r.line, "dangling-edge: %s refers to box %d, which is outside the Task sections", from, r.number)
	case target == nil:
		d.report(Error, r.line, "dangling-edge: %s refers to item %d, but the boxes run from 1 to %d", from, r.number, len(d.boxes))
	default:
		r.target = target.ID
	}
	if target != nil && d.taskLevel > 0 && !r.step && target.Number != r.number && r.number <= len(d.Items) {
		d.report(Warning, r.line, "%d counts boxes, not tasks, so it means %s", r.number, target)
	}
	return r.target
}

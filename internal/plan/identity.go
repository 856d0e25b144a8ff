package plan

import (
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strconv"
	"strings"
)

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

// IsZero reports whether the file alone says all that there is to know.
func (b Bindings) IsZero() bool { return len(b.IDs)+len(b.After)+len(b.Routes)+len(b.Apart) == 0 }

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
	items := namer{}
	for _, item := range p.Items {
		if fresh := items.next(item.digest); fresh != item.ID {
			b.IDs = put(b.IDs, fresh, item.ID)
		}
		if p.renumbered(item.afterRefs) {
			b.After = put(b.After, item.ID, bindingsOf(item.afterRefs))
		}
		if p.renumbered(item.routeRefs) {
			b.Routes = put(b.Routes, item.ID, bindingsOf(item.routeRefs))
		}
	}

	boxes := namer{}
	for i, box := range p.boxes {
		if id := boxes.next(box.digest); p.standsApart(i) {
			b.Apart = append(b.Apart, id)
		}
	}
	return b
}

// put sets a key in a map that may be nil.
func put[V any](m map[ID]V, key ID, value V) map[ID]V {
	if m == nil {
		m = map[ID]V{}
	}
	m[key] = value
	return m
}

// standsApart reports whether a box is nested in another and yet is not one of its steps.
func (p *Plan) standsApart(box int) bool {
	b := p.boxes[box]
	return b.parent != none && b.item != p.boxes[b.parent].item
}

// renumbered reports whether any of the references means another item than the box that now has its number.
func (p *Plan) renumbered(references []reference) bool {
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

// rebind gives references their earlier targets. If the person has changed the numbers, the new ones count instead.
func rebind(references []reference, earlier []Binding) {
	sameNumber := func(r reference, b Binding) bool { return r.number == b.Number }
	if slices.EqualFunc(references, earlier, sameNumber) {
		for i := range references {
			references[i].target = earlier[i].Item
		}
	}
}

// Resume is Parse for a plan that an earlier process followed through edits.
func Resume(name string, source []byte, b Bindings) *Plan {
	d := scan(name, source)

	apartIDs := map[ID]bool{}
	for _, id := range b.Apart {
		apartIDs[id] = true
	}
	apart := map[int]bool{}
	boxes := namer{}
	for i, box := range d.boxes {
		apart[i] = apartIDs[boxes.next(box.digest)]
	}
	d.gather(apart)

	items := namer{}
	for _, item := range d.Items {
		item.ID = b.IDs[items.next(item.digest)]
	}
	d.assignIDs()

	for _, item := range d.Items {
		rebind(item.afterRefs, b.After[item.ID])
		rebind(item.routeRefs, b.Routes[item.ID])
	}
	d.link()
	return d.Plan
}

// assignIDs gives an ID to each item that has kept none, and indexes them all.
func (p *Plan) assignIDs() {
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
		item.ID = names.next(item.digest)
		for p.Item(item.ID) != nil {
			item.ID = names.next(item.digest)
		}
		p.index[item.ID] = i
	}
}

// identityText returns the part of a line that IDs are made from: the words that ticking and renumbering leave alone.
// A dependency marker at the end of the line stays in, because the IDs in stored runs were made with it.
func (d *draft) identityText(line int) string {
	content := d.content(line)
	if before, _, after, found := cutAfter(content); found {
		content = before + " " + after
	}
	if word, rest := cutMarker(content); word == "on" {
		condition, _, _ := cutArrow(rest)
		content = "@on " + condition
	}
	return content
}

// A phrase is words with one space between them, however they were wrapped.
type phrase []byte

func (p phrase) add(s string) phrase {
	for word := range strings.FieldsSeq(s) {
		if len(p) > 0 {
			p = append(p, ' ')
		}
		p = append(p, word...)
	}
	return p
}

func (p phrase) digest() string {
	sum := sha256.Sum256(p)
	return hex.EncodeToString(sum[:6])
}

package plan

import (
	"bytes"
	"maps"
	"slices"
	"strings"
)

// Edits says how a plan's file changed under a run.
type Edits struct {
	// Restored had a tick put back, and Forged had one taken out.
	Restored, Forged []*Item
	// A reworded open item is in both Added and Removed.
	Added, Removed []*Item
}

// Follow reads the plan's file as edited during a run. The ticks of p are put back and ticks from elsewhere taken out,
// so the result's Source may differ from source. References keep the items that they first meant.
// With an error, p stays in force. An order from InFileOrder or WithOrder is not carried over.
func (p *Plan) Follow(source []byte) (*Plan, Edits, error) {
	if bytes.Equal(source, p.source) {
		return p, Edits{}, nil
	}
	d := scan(p.Name, source)
	boxes := align(p.boxEntries(), d.boxEntries())
	restored, forged := d.keepMarks(p, boxes)
	apart := map[int]bool{}
	for i, old := range boxes {
		apart[i] = old != none && p.standsApart(old)
	}
	d.gather(apart)
	d.keepIdentities(p)
	d.link()
	if err := d.Err(); err != nil {
		return p, Edits{}, err
	}
	return d.Plan, Edits{d.itemsOf(restored), d.itemsOf(forged), d.itemsNotIn(p), p.itemsNotIn(d.Plan)}, nil
}

// ApplyTicks returns source with the ticks of p and no others, as far as its boxes can be found.
// Unlike Follow it also serves a file that is invalid.
func (p *Plan) ApplyTicks(source []byte) []byte {
	d := scan(p.Name, source)
	d.keepMarks(p, align(p.boxEntries(), d.boxEntries()))
	return d.source
}

func (p *Plan) boxEntries() []entry {
	entries := make([]entry, len(p.boxes))
	for i, b := range p.boxes {
		entries[i] = entry{b.digest, b.title, p.ticked(i)}
	}
	return entries
}

func (p *Plan) itemEntries() []entry {
	entries := make([]entry, len(p.Items))
	for i, item := range p.Items {
		entries[i] = entry{item.digest, strings.Join(strings.Fields(item.Title), " "), item.Done}
	}
	return entries
}

// keepMarks gives each box the mark that it had in p, and returns the boxes that it ticked and those that it opened.
func (d *draft) keepMarks(p *Plan, pairs []int) (restored, forged []int) {
	lostOpen := d.noteDepartures(p, pairs)
	for i, old := range pairs {
		b, done := d.boxes[i], d.ticked(i)
		switch {
		case len(d.sections) > 0 && d.lines[b.line].section == none:
			// No run does this box, so its mark is the person's business.
		case old != none && p.boxes[old].digest == b.digest:
			done = p.ticked(old)
		case done && d.departed[b.digest] > 0:
			d.departed[b.digest]--
		default:
			// A finished box may be reworded and stay finished, unless it could be an open one in disguise.
			done = done && old != none && p.ticked(old) && (!lostOpen || p.boxes[old].title == b.title)
		}
		if done == d.ticked(i) {
			continue
		}
		if d.setMark(i, done); done {
			restored = append(restored, i)
		} else {
			forged = append(forged, i)
		}
	}
	return restored, forged
}

// noteDepartures remembers the ticked boxes that are gone, since a cut may be pasted back or a file read half saved.
// It reports whether an open box is gone too.
func (d *draft) noteDepartures(p *Plan, pairs []int) (lostOpen bool) {
	stayed := make([]bool, len(p.boxes))
	for i, old := range pairs {
		if old != none {
			stayed[old] = p.boxes[old].digest == d.boxes[i].digest
		}
	}
	d.departed = map[string]int{}
	maps.Copy(d.departed, p.departed)
	for i, b := range p.boxes {
		if !stayed[i] && p.ticked(i) {
			d.departed[b.digest]++
		}
		lostOpen = lostOpen || !stayed[i] && !p.ticked(i)
	}
	return lostOpen
}

// keepIdentities carries IDs and the meaning of references over from p.
func (d *draft) keepIdentities(p *Plan) {
	pairs := align(p.itemEntries(), d.itemEntries())
	for i, old := range pairs {
		if item := d.Items[i]; old != none && (p.Items[old].digest == item.digest || p.Items[old].Done && item.Done) {
			item.ID = p.Items[old].ID
		}
	}
	d.name()
	became := map[ID]ID{}
	for i, old := range pairs {
		if old != none {
			became[p.Items[old].ID] = d.Items[i].ID
		}
	}
	meant := func(references []reference) []Binding {
		bindings := bindingsOf(references)
		for i, b := range bindings {
			if id, ok := became[b.Item]; ok {
				bindings[i].Item = id
			}
		}
		return bindings
	}
	for i, old := range pairs {
		if old != none {
			rebind(d.Items[i].after, meant(p.Items[old].after))
			rebind(d.Items[i].targets, meant(p.Items[old].targets))
		}
	}
}

func (p *Plan) itemsOf(boxes []int) []*Item {
	var items []*Item
	for _, b := range boxes {
		items = append(items, p.Items[p.boxes[b].item])
	}
	slices.SortFunc(items, func(a, b *Item) int { return a.Number - b.Number })
	return slices.Compact(items)
}

func (p *Plan) itemsNotIn(other *Plan) []*Item {
	var items []*Item
	for _, item := range p.Items {
		if other.Item(item.ID) == nil {
			items = append(items, item)
		}
	}
	return items
}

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

// Follow reads the plan's file as edited during a run.
// The ticks of p are put back and ticks from elsewhere taken out, so the result's Source may differ from source.
// References keep the items that they first meant. With an error, p stays in force.
// An order from InFileOrder or WithOrder is not carried over.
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

	edits := Edits{
		Restored: d.itemsOf(restored),
		Forged:   d.itemsOf(forged),
		Added:    d.itemsNotIn(p),
		Removed:  p.itemsNotIn(d.Plan),
	}
	return d.Plan, edits, nil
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
// pairs has each box's position in p, from align.
func (d *draft) keepMarks(p *Plan, pairs []int) (restored, forged []int) {
	openRemoved := d.noteRemovals(p, pairs)
	for i, old := range pairs {
		b := d.boxes[i]
		done := d.ticked(i)
		switch {
		case len(d.sections) > 0 && d.lines[b.line].section == none:
			// No run does this box, so its mark is the person's business.
		case old != none && p.boxes[old].digest == b.digest:
			done = p.ticked(old)
		case done && d.removedTicks[b.digest] > 0:
			d.removedTicks[b.digest]--
		default:
			// A finished box may be reworded and stay finished. But if an open box is gone too,
			// this could be that one, reworded and ticked, so its title must be unchanged.
			done = done && old != none && p.ticked(old) && (!openRemoved || p.boxes[old].title == b.title)
		}
		if done == d.ticked(i) {
			continue
		}

		d.setMark(i, done)
		if done {
			restored = append(restored, i)
		} else {
			forged = append(forged, i)
		}
	}
	return restored, forged
}

// noteRemovals remembers the ticked boxes that are gone, since a cut may be pasted back or a file read half saved.
// It reports whether an open box is gone too.
func (d *draft) noteRemovals(p *Plan, pairs []int) (openRemoved bool) {
	stayed := make([]bool, len(p.boxes))
	for i, old := range pairs {
		if old != none {
			stayed[old] = p.boxes[old].digest == d.boxes[i].digest
		}
	}

	d.removedTicks = map[string]int{}
	maps.Copy(d.removedTicks, p.removedTicks)
	for i, b := range p.boxes {
		if !stayed[i] && p.ticked(i) {
			d.removedTicks[b.digest]++
		}
		openRemoved = openRemoved || !stayed[i] && !p.ticked(i)
	}
	return openRemoved
}

// keepIdentities carries IDs and the meaning of references over from p.
func (d *draft) keepIdentities(p *Plan) {
	pairs := align(p.itemEntries(), d.itemEntries())
	for i, old := range pairs {
		if old == none {
			continue
		}
		// An open item that was reworded is other work, and gets a new ID.
		was := p.Items[old]
		item := d.Items[i]
		if was.digest == item.digest || was.Done && item.Done {
			item.ID = was.ID
		}
	}
	d.assignIDs()

	became := map[ID]ID{}
	for i, old := range pairs {
		if old != none {
			became[p.Items[old].ID] = d.Items[i].ID
		}
	}
	rebound := func(references []reference) []Binding {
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
			rebind(d.Items[i].afterRefs, rebound(p.Items[old].afterRefs))
			rebind(d.Items[i].routeRefs, rebound(p.Items[old].routeRefs))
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

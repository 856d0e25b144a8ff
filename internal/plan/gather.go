package plan

import (
	"sort"

	"leopold/internal/markdown"
)

// gather makes items of the boxes. Those in apart are items even where their marks would make them steps.
func (d *draft) gather(apart map[int]bool) {
	if len(d.sections) > 0 {
		d.groupBySection()
	} else {
		d.groupByNesting(apart)
	}
	for i, lines := range d.linesByItem() {
		reader := &itemReader{draft: d, item: d.Items[i]}
		reader.read(lines)
	}
}

func (d *draft) addItem(firstBox, line int) {
	d.Items = append(d.Items, &Item{Number: firstBox + 1, Line: line + 1, Kind: Work, Done: true})
}

func (d *draft) addBox(box, index int) {
	item := d.Items[index]
	d.boxes[box].item = index
	item.boxes = append(item.boxes, box)
	item.Done = item.Done && d.ticked(box)
}

// groupBySection makes an item of each Task section, with its boxes as steps.
func (d *draft) groupBySection() {
	for i, b := range d.boxes {
		section := d.lines[b.line].section
		if section == none {
			d.report(Warning, b.line+1, "%q is outside the Task sections, so it is not run", excerpt(b.title))
			continue
		}

		if section == len(d.Items) {
			d.addItem(i, d.sections[section].Start)
		}
		d.addBox(i, section)
		d.Items[section].Steps++
	}
}

// groupByNesting makes an item of each outer box, with those nested in it as steps.
// An open box under a finished item is new work, so it is an item of its own.
func (d *draft) groupByNesting(apart map[int]bool) {
	for i, b := range d.boxes {
		if b.parent != none && !apart[i] {
			if above := d.boxes[b.parent].item; !d.Items[above].Done || d.ticked(i) {
				d.addBox(i, above)
				d.Items[above].Steps++
				continue
			}
		}

		d.addItem(i, b.line)
		d.addBox(i, len(d.Items)-1)
	}
}

// linesByItem returns each item's lines: its own, and the marker lines below it that are in no box.
// Of a run of blank lines it keeps only the first.
func (d *draft) linesByItem() [][]int {
	lines := make([][]int, len(d.Items))
	above := none     // the item that a marker in no box would belong to
	skipping := false // what is above is not run, so neither are its markers
	for i, info := range d.lines {
		line := d.doc.Lines[i]
		if i > 0 && line.Role == markdown.Prose && line.Blank() && d.doc.Lines[i-1].Blank() {
			continue
		}

		item := info.section
		if item == none && info.box != none {
			item = d.boxes[info.box].item
		}

		if item != none || info.box != none || info.skipped {
			above = item
			skipping = info.skipped || item == none
		} else if word, _ := cutMarker(d.content(i)); word != "" && line.IsContent() && !skipping {
			item = above
			if item == none {
				d.report(Error, i+1, "@%s has no box above it; move it under its item", word)
			} else if d.headingBetween(lines[item][0], i) {
				d.report(Warning, i+1, "@%s belongs to item %d, although a heading comes between them",
					word, d.Items[item].Number)
			}
		}

		if item != none {
			lines[item] = append(lines[item], i)
		}
	}
	return lines
}

func (d *draft) headingBetween(first, last int) bool {
	headings := d.doc.Headings
	next := sort.Search(len(headings), func(i int) bool { return headings[i].Start > first })
	return next < len(headings) && headings[next].Start < last
}

package plan

import (
	"cmp"
	"sort"
	"strings"

	"leopold/internal/lazy"
	"leopold/internal/markdown"
	"leopold/internal/text"
)

// gather makes items of the boxes. Those in apart are items even where their marks would make them steps.
func (d *draft) gather(apart map[int]bool) {
	if len(d.sections) > 0 {
		d.groupBySection()
	} else {
		d.groupByNesting(apart)
	}
	for i, lines := range d.linesByItem() {
		w := &wording{draft: d, item: d.Items[i]}
		w.read(lines)
	}
}

func (d *draft) addItem(firstBox, line int) {
	d.Items = append(d.Items, &Item{Number: firstBox + 1, Line: line + 1, Kind: Work, Done: true})
}

func (d *draft) join(box, index int) {
	item := d.Items[index]
	d.boxes[box].item, item.boxes = index, append(item.boxes, box)
	item.Done = item.Done && d.ticked(box)
}

func (d *draft) groupBySection() {
	for i, b := range d.boxes {
		section := d.lines[b.line].section
		if section == none {
			d.report(Warning, b.line+1, "%q is outside the Task sections, so it is not run", text.Line(b.title, 60))
			continue
		}
		if section == len(d.Items) {
			d.addItem(i, d.sections[section].Start)
		}
		d.join(i, section)
		d.Items[section].Steps++
	}
}

func (d *draft) groupByNesting(apart map[int]bool) {
	for i, b := range d.boxes {
		if b.parent != none && !apart[i] {
			if above := d.boxes[b.parent].item; !d.Items[above].Done || d.ticked(i) {
				d.join(i, above)
				d.Items[above].Steps++
				continue
			}
		}
		d.addItem(i, b.line)
		d.join(i, len(d.Items)-1)
	}
}

// linesByItem gives each item its own lines, with one for a run of blank ones, and the marker lines that stand loose below it.
func (d *draft) linesByItem() [][]int {
	lines := make([][]int, len(d.Items))
	above, skipping := none, false
	for i, info := range d.lines {
		if line := d.doc.Lines[i]; i > 0 && line.Role == markdown.Prose && line.Blank() && d.doc.Lines[i-1].Blank() {
			continue
		}
		item := info.section
		if item == none && info.box != none {
			item = d.boxes[info.box].item
		}
		if item != none || info.box != none || info.skipped {
			above, skipping = item, info.skipped || item == none
		} else if word, _ := cutMarker(d.content(i)); word != "" && d.doc.Lines[i].Live() && !skipping {
			if item = above; item == none {
				d.report(Error, i+1, "@%s has no box above it; move it under its item", word)
			} else if d.headingBetween(lines[item][0], i) {
				d.report(Warning, i+1, "@%s belongs to item %d, although a heading comes between them", word, d.Items[item].Number)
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

// A wording sorts the lines of one item into text and markers.
type wording struct {
	*draft
	item   *Item
	indent int             // of the item's own box, which its text does without
	text   strings.Builder // what a worker reads
	prose  strings.Builder // the same without code fences, for a command
	fence  string          // what its first code fence holds
	inline string          // the command on a @tool marker line
}

func (w *wording) read(lines []int) {
	var words phrase
	for _, line := range lines {
		words = words.add(w.essence(line))
	}
	w.item.digest = words.digest()
	w.readFirst(lines[0])
	for _, line := range lines[1:] {
		w.readLine(line)
	}
	w.item.Text = strings.TrimSpace(w.text.String())
	first, _, _ := strings.Cut(w.item.Text, "\n")
	if strings.HasPrefix(w.text.String(), "\n") && looksLikeBox(first) {
		// A box with no words of its own is known by its first step.
		_, first, _ = strings.Cut(first, "]")
	}
	w.item.Title = strings.TrimSpace(first)
	switch {
	case w.item.Kind == Tool:
		w.readCommand()
	case w.item.Text == "" && w.item.Kind == Work:
		w.report(Error, w.item.Line, "item %d has no text; say what is to be done", w.item.Number)
	case w.item.Text == "":
		w.item.Title = cmp.Or(w.item.Label, string(w.item.Kind))
		w.item.Text = w.item.Title
	}
}

func (w *wording) readFirst(line int) {
	info := w.lines[line]
	title := w.readOpening(line, false)
	w.prose.WriteString(title)
	w.indent = info.column
	if info.section != none {
		heading := w.sections[info.section].Text
		if title == w.content(line) {
			title = heading
		} else {
			title = "Task " + taskHeading().FindStringSubmatch(heading)[1] + ": " + title
		}
	}
	w.text.WriteString(title)
}

func (w *wording) readLine(line int) {
	source, info := w.doc.Lines[line], w.lines[line]
	kept := markdown.Outdent(source.Text, w.indent)
	word, rest := cutMarker(w.content(line))
	switch {
	case source.Role == markdown.Hidden:
		return
	case source.Role == markdown.Fenced:
		if fence, opens := w.doc.FenceAt(line); opens && w.fence == "" {
			w.fence = w.doc.Code(fence)
		}
	case info.opens:
		mark := string(w.source[w.boxes[info.box].offset])
		kept = markdown.Outdent(source.Text[:info.column], w.indent) + "[" + mark + "] " + w.readOpening(line, true)
	case isKindMarker(word) && source.Role == markdown.Literal && !info.skipped:
		// It may be a decorator in a code sample, and a wrong guess would hand prose to the shell.
		w.report(Error, line+1, "@%s is indented as code; put it right under its box, or put code in a fence", word)
	case word != "" && source.Live() && !info.skipped:
		if kept = w.readMarker(line+1, word, rest); kept == "" {
			return
		}
		w.warnOfStrayMarker(line+1, kept)
	default:
		if source.Role == markdown.Prose && !info.skipped {
			w.warnOfStrayMarker(line+1, w.content(line))
		}
		w.prose.WriteString("\n" + kept)
	}
	w.text.WriteString("\n" + strings.TrimRight(kept, " \t"))
}

// A new paragraph, a bullet or a sentence, which the shell would take for arguments.
var proseBelow = lazy.Regexp(`\n[ \t]*(?:\n|[-*+]\s|\p{Lu}\p{Ll}+\s)`)

func (w *wording) readCommand() {
	item, prose := w.item, cmp.Or(w.inline, w.prose.String())
	_, span, _, _ := markdown.CutCode(prose)
	item.Command = cmp.Or(span, w.fence, markdown.Unwrap(prose))
	if prose = strings.TrimSpace(prose); prose == "" {
		item.Title = text.Line(item.Command, 200)
	}
	switch {
	case item.Command == "":
		w.report(Error, item.Line, "item %d is a @tool with no command; write it in backticks", item.Number)
	case len(item.boxes) > 1 && w.taskLevel == 0 && !item.Done:
		w.report(Error, item.Line, "%s is a @tool, which cannot have steps; make them items of their own", item)
	case span == "" && w.fence == "" && proseBelow().MatchString(prose) && !item.Done:
		w.report(Error, item.Line, "it is not clear where the command of %s ends; put it in backticks", item)
	}
}

package plan

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"leopold/internal/lazy"
	"leopold/internal/markdown"
	"leopold/internal/text"
)

// none stands for a missing index.
const none = -1

// A box is one task-list item of the file.
type box struct {
	offset int // of its mark in the source
	line   int // from 0
	parent int // the nearest box that it is nested in
	item   int // none outside the Task sections of a plan that has them
	// title is the words of its first line.
	title string
	// digest covers its own lines, and the title of the box or Task section that it is in.
	digest string
}

// A draft is a plan while it is being read, with what only reading needs.
type draft struct {
	*Plan
	doc      *markdown.Document
	lines    []lineInfo
	sections []markdown.Heading
	reported map[Severity]int
}

// maxDiagnostics bounds those of each severity: a file can hold millions of mistakes, and nobody reads that many.
const maxDiagnostics = MaxBoxes

func (d *draft) report(severity Severity, line int, format string, args ...any) {
	d.reported[severity]++
	if d.reported[severity] <= maxDiagnostics {
		d.Diagnostics = append(d.Diagnostics, Diagnostic{line, severity, fmt.Sprintf(format, args...)})
	}
}

// excerpt shortens text from the file for a message.
func excerpt(s string) string { return text.Line(s, 60) }

// A lineInfo says where one line of the file belongs. Its indexes are none where it belongs nowhere.
type lineInfo struct {
	box     int  // the innermost box that holds the line
	section int  // the Task section that holds it
	column  int  // where the brackets start, on a box's first line
	opens   bool // it is a box's first line
	skipped bool // it is, or is under, a lookalike: something that resembles a box and is not one
}

var (
	taskHeading = lazy.Regexp(`(?i)^[*_]*task\s+(\d+(?:\.\d+)*[a-z]?)[*_]*\s*[:：][*_]*`)
	// lookalike matches punctuation or a list number, then brackets that hold at most one mark and open no link.
	lookalike = lazy.Regexp(`^([^\pL\[` + "`" + `]*?)\[\s*([^\]\s]\x{FE0F}?)?\s*\](?:$|[^(\[:])`)
)

// scan finds the boxes and the Task sections of source.
func scan(name string, source []byte) *draft {
	d := &draft{
		Plan:     &Plan{Name: name, source: slices.Clone(source)},
		doc:      &markdown.Document{},
		reported: map[Severity]int{},
	}

	doc, err := markdown.Parse(source)
	if refusal, ok := errors.AsType[*markdown.Problem](err); ok {
		d.report(Error, refusal.Line, "%s", refusal.Message)
		return d
	}
	// A mark is one byte, so that ticking moves no other.
	if retyped, changed := doc.Retype(openBoxLines(doc)); changed {
		return scan(name, retyped)
	}

	d.doc = doc
	d.lines = slices.Repeat([]lineInfo{{box: none, section: none}}, len(doc.Lines))

	d.findBoxes()
	if len(d.boxes) > MaxBoxes {
		line := d.boxes[MaxBoxes].line + 1
		d.report(Error, line, "the plan has more than %d boxes; split it into several runs", MaxBoxes)
		d.boxes = nil
		d.lines = nil
		return d
	}

	for _, warning := range doc.Warnings {
		d.report(Warning, warning.Line, "%s", warning.Message)
	}
	d.findLookalikes()
	if len(d.boxes) == 0 {
		d.report(Error, 1, "the plan has no boxes; write each item as `- [ ] what to do`")
	}

	d.findSections()
	d.digestBoxes()
	return d
}

func openBoxLines(doc *markdown.Document) []int {
	var lines []int
	for _, bullet := range doc.Bullets {
		if strings.HasPrefix(doc.Opening(bullet), "[ ]") {
			lines = append(lines, bullet.Lead.Start)
		}
	}
	return lines
}

func (d *draft) findBoxes() {
	for _, bullet := range d.doc.Bullets {
		lead := d.doc.Opening(bullet)
		if lead == "" {
			continue
		}
		first := bullet.Lead.Start
		offset, isBox := d.markOf(bullet, lead)
		if !isBox && !looksLikeBox(d.doc.Lines[first].Text) {
			continue
		}

		owner := d.lines[first].box
		if isBox {
			d.boxes = append(d.boxes, box{offset: offset, line: first, parent: owner, item: none})
			owner = len(d.boxes) - 1
		}

		for i := first; i < bullet.End; i++ {
			d.lines[i].box = owner
			d.lines[i].skipped = !isBox
		}
		d.lines[first].opens = isBox
		d.lines[first].column = bullet.Column
	}
}

// markOf returns the offset of the bullet's mark if its first line, lead, makes it a box.
func (d *draft) markOf(bullet markdown.Bullet, lead string) (offset int, ok bool) {
	if len(lead) < 3 || lead[0] != '[' || lead[2] != ']' || !strings.ContainsAny(lead[1:2], " xX") {
		return 0, false
	}

	empty := len(lead) == 3 && bullet.End == bullet.Lead.Start+1
	unspaced := len(lead) > 3 && lead[3] != ' ' && lead[3] != '\t'
	if empty || unspaced {
		return 0, false
	}
	return d.doc.MarkOffset(bullet.Lead.Start, lead[1])
}

func looksLikeBox(line string) bool {
	// A word processor has boxes of its own.
	mark, _ := utf8.DecodeRuneInString(strings.TrimLeft(line, " \t-*+•0123456789.)"))
	if strings.ContainsRune("☐☑☒［", mark) {
		return true
	}

	if !strings.Contains(line, "[") {
		return false
	}
	match := lookalike().FindStringSubmatch(line)
	// With no bullet, "[1] Knuth" is a citation.
	return match != nil && (strings.TrimSpace(match[1]) != "" || strings.Trim(match[2], "xX~-") == "")
}

func (d *draft) findLookalikes() {
	for i, line := range d.doc.Lines {
		if line.IsContent() && !d.lines[i].opens && looksLikeBox(line.Text) {
			d.lines[i].skipped = true
			d.report(Warning, i+1, "%q is not a box, so it is not run; %s", excerpt(line.Text), d.remedyFor(i))
		}
	}
}

func (d *draft) remedyFor(line int) string {
	box := wellFormedBox().FindStringSubmatch(d.doc.Lines[line].Text)
	if box == nil {
		return "a box is `- [ ] text` or `- [x] text`"
	}
	if _, tickable := d.doc.MarkOffset(line, box[1][0]); !tickable {
		return "its brackets hold an invisible character, so type them again"
	}
	return "check its indentation, and that a blank line comes before its list"
}

var wellFormedBox = lazy.Regexp(`^\s*(?:[-*+]|\d+[.)])\s+\[([ xX])\]\s+\S`)

// findSections finds the outermost Task headings that have a box under them.
func (d *draft) findSections() {
	end := 0
	var boxless []markdown.Heading
	for _, heading := range d.doc.Headings {
		if heading.Start < end || !taskHeading().MatchString(heading.Text) {
			continue
		}
		end = heading.End

		lines := d.lines[heading.Start:heading.End]
		if !slices.ContainsFunc(lines, func(l lineInfo) bool { return l.opens }) {
			// Skipping its lines keeps its markers from being given to the item above.
			for i := range lines {
				lines[i].skipped = true
			}
			boxless = append(boxless, heading)
			continue
		}

		for i := range lines {
			lines[i].section = len(d.sections)
		}
		d.sections = append(d.sections, heading)
		d.taskLevel = heading.Level
	}

	if len(d.sections) == 0 {
		return
	}
	for _, heading := range boxless {
		d.report(Warning, heading.Start+1, "%q has no box, so it is not run", excerpt(heading.Text))
	}
}

// digestBoxes gives each box its title and digest.
func (d *draft) digestBoxes() {
	words := make([]phrase, len(d.boxes))
	for i, info := range d.lines {
		if info.box != none {
			words[info.box] = words[info.box].add(d.identityText(i))
		}
	}

	taskDigests := make([]string, len(d.sections))
	for i, section := range d.sections {
		taskDigests[i] = phrase{}.add(d.identityText(section.Start)).digest()
	}

	titleDigests := make([]string, len(d.boxes))
	for i := range d.boxes {
		b := &d.boxes[i]
		title := phrase{}.add(d.identityText(b.line))
		b.title = string(title)
		titleDigests[i] = title.digest()

		within := ""
		switch section := d.lines[b.line].section; {
		case b.parent != none:
			within = titleDigests[b.parent]
		case section != none:
			within = taskDigests[section]
		}
		b.digest = append(words[i], " \n "+within...).digest()
	}
}

// content returns a line without its bullet and box, or for a Task heading without its "Task 3:".
func (d *draft) content(line int) string {
	info := d.lines[line]
	content := d.doc.Lines[line].Text
	if info.opens {
		return strings.TrimSpace(content[info.column+len("[ ]"):])
	}
	if info.section != none && d.sections[info.section].Start == line {
		return strings.TrimSpace(taskHeading().ReplaceAllString(d.sections[info.section].Text, ""))
	}

	content = strings.TrimSpace(content)
	if bullet, rest, _ := strings.Cut(strings.Replace(content, "\t", " ", 1), " "); isBullet(bullet) {
		return strings.TrimSpace(rest)
	}
	return content
}

func isBullet(word string) bool {
	afterDigits := strings.TrimLeft(word, "0123456789")
	numbered := afterDigits != word && (afterDigits == "." || afterDigits == ")")
	return numbered || word == "-" || word == "*" || word == "+"
}

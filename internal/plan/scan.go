package plan

import (
	"crypto/sha256"
	"encoding/hex"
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
	// title is the words of its first line. digest covers its own lines and the title of what it belongs to.
	title, digest string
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
	if d.reported[severity]++; d.reported[severity] <= maxDiagnostics {
		d.Diagnostics = append(d.Diagnostics, Diagnostic{line, severity, fmt.Sprintf(format, args...)})
	}
}

type lineInfo struct {
	box     int  // the innermost box that holds the line
	section int  // the Task section that holds it
	column  int  // where the brackets start, on a box's first line
	opens   bool // it is a box's first line
	skipped bool // it is, or is under, a lookalike
}

var (
	taskHeading = lazy.Regexp(`(?i)^[*_]*task\s+(\d+(?:\.\d+)*[a-z]?)[*_]*\s*[:：][*_]*`)
	// Punctuation or a list number, then brackets around at most one mark, which open no link.
	lookalike = lazy.Regexp(`^([^\pL\[` + "`" + `]*?)\[\s*([^\]\s]\x{FE0F}?)?\s*\](?:$|[^(\[:])`)
)

// scan finds the boxes and the Task sections of source.
func scan(name string, source []byte) *draft {
	d := &draft{Plan: &Plan{Name: name, source: slices.Clone(source)}, doc: &markdown.Document{}, reported: map[Severity]int{}}
	doc, err := markdown.Parse(source)
	if refusal, ok := errors.AsType[*markdown.Problem](err); ok {
		d.report(Error, refusal.Line, "%s", refusal.Message)
		return d
	}
	d.doc, d.lines = doc, slices.Repeat([]lineInfo{{box: none, section: none}}, len(doc.Lines))
	d.findBoxes()
	if len(d.boxes) > MaxBoxes {
		d.report(Error, d.boxes[MaxBoxes].line+1, "the plan has more than %d boxes; split it into several runs", MaxBoxes)
		d.boxes, d.lines = nil, nil
		return d
	}
	for _, doubt := range doc.Doubts {
		d.report(Warning, doubt.Line, "%s", doubt.Message)
	}
	d.findLookalikes()
	if len(d.boxes) == 0 {
		d.report(Error, 1, "the plan has no boxes; write each item as `- [ ] what to do`")
	}
	d.findSections()
	d.digestBoxes()
	return d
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
			d.lines[i].box, d.lines[i].skipped = owner, !isBox
		}
		d.lines[first].opens, d.lines[first].column = isBox, bullet.Column
	}
}

// markOf returns the offset of the bullet's mark if its first line, lead, makes it a box.
func (d *draft) markOf(bullet markdown.Bullet, lead string) (offset int, ok bool) {
	if len(lead) < 3 || lead[0] != '[' || lead[2] != ']' || !strings.ContainsAny(lead[1:2], " xX") {
		return 0, false
	}
	if len(lead) == 3 && bullet.End == bullet.Lead.Start+1 || len(lead) > 3 && lead[3] != ' ' && lead[3] != '\t' {
		return 0, false
	}
	return d.doc.MarkOffset(bullet.Lead.Start, lead[1])
}

func looksLikeBox(line string) bool {
	// A word processor has boxes of its own.
	if mark, _ := utf8.DecodeRuneInString(strings.TrimLeft(line, " \t-*+•0123456789.)")); strings.ContainsRune("☐☑☒［", mark) {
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
		if line.Live() && !d.lines[i].opens && looksLikeBox(line.Text) {
			d.lines[i].skipped = true
			d.report(Warning, i+1, "%q is not a box, so it is not run; %s", text.Line(line.Text, 60), remedyFor(line))
		}
	}
}

func remedyFor(line markdown.Line) string {
	if wellFormedBox().MatchString(line.Text) {
		return "check its indentation, and that a blank line comes before its list"
	}
	return "a box is `- [ ] text` or `- [x] text`"
}

var wellFormedBox = lazy.Regexp(`^\s*(?:[-*+]|\d+[.)])\s+\[[ xX]\]\s+\S`)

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
			// Like a lookalike, it keeps its markers from the item above.
			for i := range lines {
				lines[i].skipped = true
			}
			boxless = append(boxless, heading)
			continue
		}
		for i := range lines {
			lines[i].section = len(d.sections)
		}
		d.sections, d.taskLevel = append(d.sections, heading), heading.Level
	}
	if len(d.sections) == 0 {
		return
	}
	for _, heading := range boxless {
		d.report(Warning, heading.Start+1, "%q has no box, so it is not run", text.Line(heading.Text, 60))
	}
}

func (d *draft) digestBoxes() {
	words := make([]phrase, len(d.boxes))
	for i, info := range d.lines {
		if info.box != none {
			words[info.box] = words[info.box].add(d.essence(i))
		}
	}
	tasks, titles := make([]string, len(d.sections)), make([]string, len(d.boxes))
	for i, section := range d.sections {
		tasks[i] = phrase{}.add(d.essence(section.Start)).digest()
	}
	for i := range d.boxes {
		b, title := &d.boxes[i], phrase{}.add(d.essence(d.boxes[i].line))
		b.title, titles[i] = string(title), title.digest()
		within := ""
		if section := d.lines[b.line].section; b.parent != none {
			within = titles[b.parent]
		} else if section != none {
			within = tasks[section]
		}
		b.digest = append(words[i], " \n "+within...).digest()
	}
}

// content returns a line without its bullet and box, or for a Task heading without its "Task 3:".
func (d *draft) content(line int) string {
	info, content := d.lines[line], d.doc.Lines[line].Text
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
	return word == "-" || word == "*" || word == "+" || afterDigits != word && (afterDigits == "." || afterDigits == ")")
}

// essence returns what of a line makes up identity: the words that ticking and renumbering leave alone.
func (d *draft) essence(line int) string {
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

package markdown

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"leopold/internal/lazy"
)

const (
	// MaxDepth is how deep lists and quotes may nest.
	MaxDepth = 64
	// maxBlocks is the most lists, bullets, paragraphs and the like in a file. Each takes some 400 bytes to parse.
	maxBlocks = 400_000
	// maxLines is the most lines that are not blank. Only lines of a few characters reach it before MaxSize.
	maxLines = 1_000_000
)

// A Role says what a line is part of.
type Role uint8

// The roles of a line.
const (
	Prose   Role = iota // paragraphs, bullets, headings and blank lines
	Literal             // indented code and HTML, which is often prose that was indented by mistake
	Fenced              // a code fence and what it holds
	Quoted              // a block quote
	Hidden              // comments and front matter
)

// A Line is one line of a document.
type Line struct {
	// Text has no line end and no comments.
	Text string
	Role Role

	bracket int32 // where the line's first '[' is in the source, or -1
}

// IsContent reports whether the line is the document's own words, and not a quote, a fenced sample or a comment.
func (l Line) IsContent() bool { return l.Role == Prose || l.Role == Literal }

// Blank reports whether the line holds nothing but white space.
func (l Line) Blank() bool { return strings.Trim(l.Text, " \t") == "" }

// A Span is the lines from Start up to, and without, End. Lines count from 0.
type Span struct{ Start, End int }

// A Bullet is a list item outside any quote. Its span covers everything indented or wrapped under it.
type Bullet struct {
	Span
	// Lead is the lines of its opening paragraph, which begins at byte Column. It is empty if there is none.
	Lead   Span
	Column int
}

// A Heading is a heading outside any list or quote. Its span runs to the next heading of its level or higher.
type Heading struct {
	Span
	// Body is the first line after the heading itself.
	Body  int
	Level int
	Text  string
}

// A Document is the outline of a Markdown file.
type Document struct {
	Lines    []Line
	Bullets  []Bullet
	Headings []Heading
	Fences   []Span
	// Warnings are the places where the file probably does not say what its author meant.
	Warnings []Problem

	source []byte
}

// A Problem is something wrong with a file.
type Problem struct {
	// Line counts from 1.
	Line    int
	Message string
}

func (p *Problem) Error() string { return fmt.Sprintf("%d: %s", p.Line, p.Message) }

// Parse outlines source as CommonMark. Its error is a *Problem.
func Parse(source []byte) (*Document, error) {
	if len(source) > MaxSize {
		return nil, &Problem{1, ErrTooBig.Error()}
	}

	decoded := Decode(source)
	if before, _, found := strings.Cut(decoded, "\x00"); found {
		line := strings.Count(before, "\n") + 1
		return nil, &Problem{line, "the file holds NUL bytes; save it as plain text in UTF-8"}
	}

	d := &Document{source: source}
	if before, _, found := strings.Cut(decoded, "\uFFFD"); found {
		d.warn(strings.Count(before, "\n"), "some characters from here on cannot be read; save the file as UTF-8")
	}

	d.splitLines(decoded)
	d.hideFrontMatter()
	if err := d.outline(); err != nil {
		return nil, err
	}
	return d, nil
}

// warn adds a warning about a line, which counts from 0.
func (d *Document) warn(line int, message string) {
	d.Warnings = append(d.Warnings, Problem{line + 1, message})
}

const escape = '\x1b'

// colourCode matches the colours that text pasted from a terminal may bring along.
var colourCode = lazy.Regexp(`\x1b\[[\d;]*[mK]`)

// splitLines fills in Lines, and notes where in the source each line's first bracket is.
// Decoding neither adds nor drops a '[', so the nth in the text is the nth in the source.
func (d *Document) splitLines(decoded string) {
	units := unitsOf(d.source)
	next := units.low // how far the source has been searched for brackets
	d.Lines = make([]Line, 0, strings.Count(decoded, "\n")+1)

	for text := range strings.Lines(decoded) {
		line := Line{Text: strings.TrimSuffix(text, "\n"), bracket: -1}
		for left := strings.Count(text, "["); left > 0 && next < len(d.source); next += units.width {
			if units.holds(d.source, next, '[') {
				left--
				if line.bracket < 0 && !units.holds(d.source, next-units.width, escape) {
					line.bracket = int32(next)
				}
			}
		}
		if strings.ContainsRune(text, escape) {
			line.Text = colourCode().ReplaceAllString(line.Text, "")
		}
		d.Lines = append(d.Lines, line)
	}
}

// MarkOffset returns where in the source the mark is stored, if the line's first bracket is exactly "[mark]" there.
// Writing another ASCII character at that offset changes the mark and nothing else.
func (d *Document) MarkOffset(line int, mark byte) (offset int, ok bool) {
	units := unitsOf(d.source)
	bracket := int(d.Lines[line].bracket)
	offset = bracket + units.width
	ok = bracket >= 0 && units.holds(d.source, offset, mark) && units.holds(d.source, offset+units.width, ']')
	return offset, ok
}

// Retype returns the source with a plain space in place of a no-break one that is all of a line's first brackets,
// for each of some lines in order. It reports whether there was any.
func (d *Document) Retype(lines []int) (source []byte, changed bool) {
	units := unitsOf(d.source)
	copied := 0
	for _, line := range lines {
		inside := int(d.Lines[line].bracket) - units.low + units.width
		for _, space := range noBreakSpaces {
			if d.Lines[line].bracket >= 0 && bytes.HasPrefix(d.source[inside:], units.encode(string(space)+"]")) {
				source = append(append(source, d.source[copied:inside]...), units.encode(" ")...)
				copied = inside + len(units.encode(string(space)))
			}
		}
	}

	if copied == 0 {
		return d.source, false
	}
	return append(source, d.source[copied:]...), true
}

// hideFrontMatter hides the YAML between a "---" on the first line and the next "---" or "...".
func (d *Document) hideFrontMatter() {
	// With a blank line after it, "---" is only a horizontal rule.
	if len(d.Lines) < 2 || strings.TrimSpace(d.Lines[0].Text) != "---" || strings.TrimSpace(d.Lines[1].Text) == "" {
		return
	}

	last := slices.IndexFunc(d.Lines[1:], func(l Line) bool {
		text := strings.TrimRight(l.Text, " \t")
		return text == "---" || text == "..."
	})
	if last < 0 {
		return
	}

	held := d.Lines[1 : last+1]
	hasKey := slices.ContainsFunc(held, func(l Line) bool { return yamlKey().MatchString(l.Text) })
	// Models often put a whole plan between two rules, where its title would pass for a YAML comment.
	if strings.HasPrefix(d.Lines[1].Text, "#") && (!hasKey || slices.ContainsFunc(held, Line.Blank)) {
		return
	}

	end := last + 2
	if !hasKey {
		d.warn(0, fmt.Sprintf(
			"lines 1 to %d are read as front matter, so they do not count; if they should, remove this `---`", end))
	}
	d.setRole(Span{0, end}, Hidden)
}

var yamlKey = lazy.Regexp(`^["']?\pL[\w.-]*["']?:(?:\s|$)`)

// setRole gives the lines a role. A hidden line loses its text, and stays hidden.
func (d *Document) setRole(span Span, role Role) {
	for i := span.Start; i < span.End; i++ {
		line := &d.Lines[i]
		if role == Hidden {
			line.Role = Hidden
			line.Text = ""
		} else if line.Role != Hidden {
			line.Role = role
		}
	}
}

// Opening returns the first line of a bullet's text, or nothing if it opens with no paragraph.
func (d *Document) Opening(b Bullet) string {
	if b.Lead.Start == b.Lead.End {
		return ""
	}
	text := d.Lines[b.Lead.Start].Text
	return strings.TrimSpace(text[min(b.Column, len(text)):])
}

// FenceAt returns the fence that opens on a line, if one does.
func (d *Document) FenceAt(line int) (Span, bool) {
	compare := func(fence Span, line int) int { return fence.Start - line }
	i, opens := slices.BinarySearchFunc(d.Fences, line, compare)
	if !opens {
		return Span{}, false
	}
	return d.Fences[i], true
}

// Code returns what a fence holds, without the fence's own indentation.
func (d *Document) Code(fence Span) string {
	opening := d.Lines[fence.Start].Text
	indent := strings.IndexAny(opening, "`~")
	lines := make([]string, 0, fence.End-fence.Start)
	for _, line := range d.Lines[fence.Start+1 : fence.End] {
		lines = append(lines, Outdent(line.Text, indent))
	}

	// Drop the closing line, which a fence at the end of the file may lack.
	if last := len(lines) - 1; last >= 0 && strings.Trim(lines[last], "`~ \t") == "" {
		lines = lines[:last]
	}
	return strings.TrimSpace(strings.Join(lines, "\n"))
}

// Outdent removes up to width spaces or tabs from the start of line.
func Outdent(line string, width int) string {
	indent := len(line) - len(strings.TrimLeft(line, " \t"))
	return line[max(min(indent, width), 0):]
}

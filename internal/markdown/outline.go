package markdown

import (
	"fmt"
	"slices"
	"strings"

	"github.com/yuin/goldmark/v2/ast"
	"github.com/yuin/goldmark/v2/text"
)

// An outliner turns goldmark's tree of blocks into a Document's lines, bullets and headings.
type outliner struct {
	*Document
	source    []byte  // what goldmark reads
	starts    []int32 // the offset of each line in it
	blocks    int
	overLimit *Problem
}

func (d *Document) outline() error {
	o := &outliner{Document: d, source: make([]byte, 0, len(d.source)), starts: make([]int32, len(d.Lines))}
	if err := o.buildSource(); err != nil {
		return err
	}

	root := o.blockParser().Parse(o.source)
	if o.overLimit != nil {
		return o.overLimit
	}

	// A bullet is usually two blocks.
	o.Bullets = make([]Bullet, 0, o.blocks/2)
	o.walk(root, len(d.Lines))
	o.closeSections()
	return nil
}

// buildSource joins the lines into what goldmark reads.
func (o *outliner) buildSource() error {
	filled := 0
	for i, line := range o.Lines {
		o.starts[i] = int32(len(o.source))
		if !line.Blank() {
			filled++
		} else if i > 0 && o.Lines[i-1].Blank() {
			// Goldmark offers each blank line to every open block, which is slow, so a run of them becomes one.
			continue
		}

		if filled > maxLines {
			message := fmt.Sprintf("the file has more than %d lines of text; move some of it elsewhere", maxLines)
			return &Problem{i + 1, message}
		}
		o.source = append(append(o.source, line.Text...), '\n')
	}
	return nil
}

// lineAt returns the line that holds an offset.
// A blank line that buildSource left out starts where the next does, and is never returned.
func (o *outliner) lineAt(offset int) int {
	next, _ := slices.BinarySearch(o.starts, int32(offset+1))
	return max(next-1, 0)
}

// column returns where in its line an offset lies.
func (o *outliner) column(offset int) int { return offset - int(o.starts[o.lineAt(offset)]) }

func (o *outliner) firstLine(node ast.Node) int {
	// The position of an underlined heading is that of its underline.
	if segments := node.(ast.BlockNode).Source(); len(segments) > 0 {
		return o.lineAt(segments[0].Start)
	}
	return o.lineAt(node.Pos())
}

// walk outlines the children of container, which ends before line end.
func (o *outliner) walk(container ast.Node, end int) {
	for node := range container.Children() {
		span := Span{o.firstLine(node), end}
		if next := node.NextSibling(); next != nil {
			span.End = o.firstLine(next)
		}
		span.End = max(span.End, span.Start+1)
		for span.End > span.Start+1 && o.Lines[span.End-1].Blank() {
			span.End--
		}

		if node.Kind() == ast.KindList || o.Lines[span.Start].Role != Hidden {
			o.block(node, span)
		}
	}
}

func (o *outliner) block(node ast.Node, span Span) {
	switch node := node.(type) {
	case *ast.List:
		o.walk(node, span.End)
	case *ast.ListItem:
		o.bullet(node, span)
	case *ast.Blockquote:
		o.setRole(span, Quoted)
	case *ast.Paragraph:
		o.dropComments(span)
	case *ast.Heading:
		o.heading(node, span)
	case *ast.CodeBlock:
		o.code(node, span)
	case *ast.HTMLBlock:
		o.html(node, span)
	}
}

func (o *outliner) heading(node *ast.Heading, span Span) {
	if segments := node.Source(); node.Parent().Kind() == ast.KindDocument && len(segments) > 0 {
		title := withoutComments(string(o.source[segments[0].Start:segments[0].Stop]))
		o.Headings = append(o.Headings, Heading{span, span.End, node.Level, strings.TrimSpace(title)})
	}
}

func (o *outliner) bullet(item *ast.ListItem, span Span) {
	b := Bullet{Span: span}
	if lead := leadOf(item); len(lead) > 0 {
		start := o.lineAt(lead[0].Start)
		b.Lead = Span{start, start + len(lead)}
		b.Column = o.column(lead[0].Start)
	}
	o.Bullets = append(o.Bullets, b)
	o.walk(item, span.End)
}

// leadOf returns the lines of a bullet's opening paragraph.
func leadOf(item *ast.ListItem) []text.Segment {
	switch first := item.FirstChild().(type) {
	case *ast.Paragraph:
		return first.Source()
	case *ast.Heading:
		// CommonMark takes text for a heading if a rule or an empty bullet is right under it.
		if first.HeadingKind == ast.HeadingKindSetext {
			return first.Source()
		}
	}
	return nil
}

func (o *outliner) code(node *ast.CodeBlock, span Span) {
	if node.CodeBlockKind != ast.CodeBlockKindFenced {
		o.setRole(span, Literal)
		return
	}

	o.setRole(span, Fenced)
	o.Fences = append(o.Fences, span)
	if held := node.Value.Segments(); len(held) > 0 && held[len(held)-1].Stop == len(o.source) {
		o.warn(span.Start, "this code fence is never closed, so nothing below it counts")
	}
}

// closeSections makes each heading's span run to the next heading of its level or higher.
func (o *outliner) closeSections() {
	var open []*Heading
	for i := range o.Headings {
		heading := &o.Headings[i]
		for len(open) > 0 && open[len(open)-1].Level >= heading.Level {
			open[len(open)-1].End = heading.Start
			open = open[:len(open)-1]
		}
		heading.End = len(o.Lines)
		open = append(open, heading)
	}
}

package markdown

import (
	"fmt"
	"slices"
	"strings"

	"github.com/yuin/goldmark/v2/ast"
	"github.com/yuin/goldmark/v2/parser"
	"github.com/yuin/goldmark/v2/text"
	"github.com/yuin/goldmark/v2/util"
)

// An outliner turns goldmark's tree of blocks into a Document's lines, bullets and headings.
type outliner struct {
	*Document
	source  []byte  // what goldmark reads
	starts  []int32 // the offset of each line in it
	blocks  int
	refusal *Problem
}

func (d *Document) outline() error {
	o := &outliner{Document: d, source: make([]byte, 0, len(d.source)), starts: make([]int32, len(d.Lines))}
	if err := o.join(); err != nil {
		return err
	}
	root := o.blockParser().Parse(o.source)
	if o.refusal != nil {
		return o.refusal
	}
	// A bullet is usually two blocks.
	o.Bullets = make([]Bullet, 0, o.blocks/2)
	o.walk(root, len(d.Lines))
	o.closeSections()
	return nil
}

// join makes the source from the lines.
func (o *outliner) join() error {
	filled := 0
	for i, line := range o.Lines {
		o.starts[i] = int32(len(o.source))
		if !line.Blank() {
			filled++
		} else if i > 0 && o.Lines[i-1].Blank() {
			// Each blank line is offered to every open block, and a run of them says no more than one.
			continue
		}
		if filled > maxLines {
			return &Problem{i + 1, fmt.Sprintf("the file has more than %d lines of text; move some of it elsewhere", maxLines)}
		}
		o.source = append(append(o.source, line.Text...), '\n')
	}
	return nil
}

// blockParser is CommonMark without its inline half, which no caller needs.
func (o *outliner) blockParser() parser.Parser {
	var blocks []util.PrioritizedValue[parser.BlockParser]
	for priority, block := range []parser.BlockParser{
		parser.NewSetextHeadingParser(),
		parser.NewThematicBreakParser(),
		parser.NewListParser(),
		parser.NewListItemParser(),
		parser.NewCodeBlockParser(),
		parser.NewATXHeadingParser(),
		parser.NewFencedCodeBlockParser(),
		parser.NewBlockquoteParser(),
		parser.NewHTMLBlockParser(),
		parser.NewParagraphParser(),
	} {
		blocks = append(blocks, util.Prioritized[parser.BlockParser](limited{block, o}, priority))
	}
	return parser.New(parser.WithDefaultParsers(false), parser.WithBlockParsers(blocks...))
}

// limited stops blocks from opening past MaxDepth or maxBlocks, before they can cost time, memory or stack.
type limited struct {
	parser.BlockParser
	outliner *outliner
}

func (l limited) Open(parent ast.Node, reader text.Reader, pc parser.Context) (ast.Node, parser.State) {
	o := l.outliner
	// Goldmark relies on a list that goes on getting its next item.
	if o.refusal != nil && parent.Kind() != ast.KindList {
		return nil, parser.NoChildren
	}
	_, position := reader.Position()
	node, state := l.BlockParser.Open(parent, reader, pc)
	if node == nil || o.refusal != nil {
		return node, state
	}
	switch o.blocks++; {
	case o.blocks > maxBlocks:
		o.refuse(position, "the file has more than %d lists, bullets, paragraphs and other blocks; move some of it elsewhere", maxBlocks)
	case (node.Kind() == ast.KindList || node.Kind() == ast.KindBlockquote) && depthOf(parent) > MaxDepth:
		o.refuse(position, "nested more than %d levels deep; flatten the list", MaxDepth)
	}
	return node, state
}

func (o *outliner) refuse(at text.Segment, format string, limit int) {
	o.refusal = &Problem{o.lineAt(at.Start) + 1, fmt.Sprintf(format, limit)}
}

// depthOf returns the level of a list or quote that opens in parent.
func depthOf(parent ast.Node) int {
	depth := 0
	for ; parent != nil; parent = parent.Parent() {
		if parent.Kind() != ast.KindList {
			depth++
		}
	}
	return depth
}

// lineAt returns the line that holds an offset. One that was left out shares its start with the next, and is passed over.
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
		o.cast(span, Quoted)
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
		b.Lead, b.Column = Span{start, start + len(lead)}, o.column(lead[0].Start)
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
		// To CommonMark, a rule or an empty bullet right under the text underlines it.
		if first.HeadingKind == ast.HeadingKindSetext {
			return first.Source()
		}
	}
	return nil
}

func (o *outliner) code(node *ast.CodeBlock, span Span) {
	if node.CodeBlockKind != ast.CodeBlockKindFenced {
		o.cast(span, Literal)
		return
	}
	o.cast(span, Fenced)
	o.Fences = append(o.Fences, span)
	if held := node.Value.Segments(); len(held) > 0 && held[len(held)-1].Stop == len(o.source) {
		o.doubt(span.Start, "this code fence is never closed, so nothing below it counts")
	}
}

func (o *outliner) html(node *ast.HTMLBlock, span Span) {
	if node.HTMLBlockKind != ast.HTMLBlockKind2 {
		o.cast(span, Literal)
		o.dropComments(span)
		return
	}
	// A comment that opens inside a bullet hides what follows up to its "-->", as it does in a browser,
	// although CommonMark ends the block with the bullet.
	for span.End = span.Start + 1; !strings.Contains(o.Lines[span.End-1].Text, "-->"); span.End++ {
		if span.End == len(o.Lines) {
			o.doubt(span.Start, "this comment is never closed, so nothing below it counts")
			o.cast(span, Hidden)
			return
		}
	}
	_, after, _ := strings.Cut(o.Lines[span.End-1].Text, "-->")
	o.cast(span, Hidden)
	if after = strings.TrimSpace(withoutComments(after)); after != "" {
		o.Lines[span.End-1] = Line{Text: after, Role: Literal, bracket: -1}
		o.noticeOpenComment(span.End - 1)
	}
}

func (o *outliner) dropComments(span Span) {
	lines := o.Lines[span.Start:span.End]
	if !slices.ContainsFunc(lines, func(l Line) bool { return strings.Contains(l.Text, "<!--") }) {
		return
	}
	texts := make([]string, len(lines))
	for i, line := range lines {
		texts[i] = line.Text
	}
	for i, kept := range strings.Split(withoutComments(strings.Join(texts, "\n")), "\n") {
		lines[i].Text = kept
		o.noticeOpenComment(span.Start + i)
	}
}

// noticeOpenComment doubts a comment that was left in a line because it does not end within its block.
func (o *outliner) noticeOpenComment(line int) {
	before, _, found := strings.Cut(o.Lines[line].Text, "<!--")
	if found && !InCode(before) && !strings.HasSuffix(before, "'") && !strings.HasSuffix(before, `"`) {
		o.doubt(line, "this comment hides nothing; start it on a line of its own, after a blank one")
	}
}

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

package markdown

import (
	"fmt"
	"slices"
	"sort"
	"strings"

	"github.com/yuin/goldmark/v2/ast"
	"github.com/yuin/goldmark/v2/parser"
	"github.com/yuin/goldmark/v2/text"
	"github.com/yuin/goldmark/v2/util"
)

// An outliner turns goldmark's tree of blocks into a Document's lines, bullets and headings.
type outliner struct {
	*Document
	starts  []int // the offset of each line in the text that goldmark reads
	tooDeep int   // the line, from 1, that passed MaxDepth
}

func (d *Document) outline() error {
	o := &outliner{Document: d, starts: make([]int, len(d.Lines))}
	var source []byte
	for i, line := range d.Lines {
		o.starts[i] = len(source)
		source = append(append(source, line.Text...), '\n')
	}
	root := o.blockParser().Parse(source)
	if o.tooDeep > 0 {
		return &Problem{o.tooDeep, fmt.Sprintf("nested more than %d levels deep; flatten the list", MaxDepth)}
	}
	o.walk(root, len(d.Lines), -1)
	o.closeSections()
	return nil
}

// blockParser is CommonMark without its inline half, which no caller needs.
func (o *outliner) blockParser() parser.Parser {
	var blocks []util.PrioritizedValue[parser.BlockParser]
	for priority, block := range []parser.BlockParser{
		parser.NewSetextHeadingParser(),
		parser.NewThematicBreakParser(),
		depthLimit{parser.NewListParser(), o},
		parser.NewListItemParser(),
		parser.NewCodeBlockParser(),
		parser.NewATXHeadingParser(),
		parser.NewFencedCodeBlockParser(),
		depthLimit{parser.NewBlockquoteParser(), o},
		parser.NewHTMLBlockParser(),
		parser.NewParagraphParser(),
	} {
		blocks = append(blocks, util.Prioritized(block, priority))
	}
	return parser.New(parser.WithDefaultParsers(false), parser.WithBlockParsers(blocks...))
}

// depthLimit stops a container from opening past MaxDepth, before the depth can cost time or stack.
type depthLimit struct {
	parser.BlockParser
	outliner *outliner
}

func (l depthLimit) Open(parent ast.Node, reader text.Reader, pc parser.Context) (ast.Node, parser.State) {
	if l.outliner.tooDeep > 0 {
		return nil, parser.NoChildren
	}
	line, _ := reader.Position()
	node, state := l.BlockParser.Open(parent, reader, pc)
	depth := 0
	for above := parent; node != nil && above != nil; above = above.Parent() {
		if above.Kind() != ast.KindList {
			depth++
		}
	}
	if depth > MaxDepth {
		l.outliner.tooDeep = line + 1
	}
	return node, state
}

func (o *outliner) lineAt(offset int) int { return max(sort.SearchInts(o.starts, offset+1)-1, 0) }

func (o *outliner) firstLine(node ast.Node) int {
	// The position of an underlined heading is that of its underline.
	if segments := node.(ast.BlockNode).Source(); len(segments) > 0 {
		return o.lineAt(segments[0].Start)
	}
	return o.lineAt(node.Pos())
}

// walk outlines the children of container, which ends before line end and lies in the given bullet.
func (o *outliner) walk(container ast.Node, end, bullet int) {
	for node := range container.Children() {
		span := Span{o.firstLine(node), end}
		if next := node.NextSibling(); next != nil {
			span.End = o.firstLine(next)
		}
		span.End = max(span.End, span.Start+1)
		for span.End > span.Start+1 && strings.TrimSpace(o.Lines[span.End-1].Text) == "" {
			span.End--
		}
		if node.Kind() == ast.KindList || o.Lines[span.Start].Role != Hidden {
			o.block(node, span, bullet)
		}
	}
}

func (o *outliner) block(node ast.Node, span Span, bullet int) {
	switch node := node.(type) {
	case *ast.List:
		o.walk(node, span.End, bullet)
	case *ast.ListItem:
		o.bullet(node, span, bullet)
	case *ast.Blockquote:
		o.cast(span, Quoted)
	case *ast.Paragraph:
		o.dropComments(span)
	case *ast.Heading:
		if segments := node.Source(); bullet < 0 && len(segments) > 0 {
			line, segment := o.Lines[span.Start].Text, segments[0]
			title := line[segment.Start-o.starts[span.Start] : min(segment.Stop-o.starts[span.Start], len(line))]
			o.Headings = append(o.Headings, Heading{span, span.End, node.Level, strings.TrimSpace(withoutComments(title))})
		}
	case *ast.CodeBlock:
		o.code(node, span)
	case *ast.HTMLBlock:
		o.html(node, span)
	}
}

func (o *outliner) bullet(item *ast.ListItem, span Span, parent int) {
	b := Bullet{Span: span, Parent: parent}
	if lead, ok := item.FirstChild().(*ast.Paragraph); ok && len(lead.Source()) > 0 {
		start := o.firstLine(lead)
		b.Lead, b.Column = Span{start, start + len(lead.Source())}, lead.Source()[0].Start-o.starts[start]
	}
	o.Bullets = append(o.Bullets, b)
	o.walk(item, span.End, len(o.Bullets)-1)
}

func (o *outliner) code(node *ast.CodeBlock, span Span) {
	if node.CodeBlockKind != ast.CodeBlockKindFenced {
		o.cast(span, Literal)
		return
	}
	o.cast(span, Fenced)
	o.Fences = append(o.Fences, span)
	if held := node.Value.Segments(); len(held) > 0 && o.lineAt(held[len(held)-1].Start) == len(o.Lines)-1 {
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

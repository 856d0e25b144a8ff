package markdown

import (
	"fmt"

	"github.com/yuin/goldmark/v2/ast"
	"github.com/yuin/goldmark/v2/parser"
	"github.com/yuin/goldmark/v2/text"
	"github.com/yuin/goldmark/v2/util"
)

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
		blocks = append(blocks, util.Prioritized[parser.BlockParser](limitedParser{block, o}, priority))
	}
	return parser.New(parser.WithDefaultParsers(false), parser.WithBlockParsers(blocks...))
}

// limitedParser stops blocks from opening past MaxDepth or maxBlocks, before they can cost time, memory or stack.
type limitedParser struct {
	parser.BlockParser
	outliner *outliner
}

func (l limitedParser) Open(parent ast.Node, reader text.Reader, pc parser.Context) (ast.Node, parser.State) {
	o := l.outliner
	// Past a limit nothing opens, except the next item of an open list, which goldmark relies on.
	if o.overLimit != nil && parent.Kind() != ast.KindList {
		return nil, parser.NoChildren
	}

	_, position := reader.Position()
	node, state := l.BlockParser.Open(parent, reader, pc)
	if node == nil || o.overLimit != nil {
		return node, state
	}

	o.blocks++
	nests := node.Kind() == ast.KindList || node.Kind() == ast.KindBlockquote
	switch {
	case o.blocks > maxBlocks:
		o.exceed(position,
			"the file has more than %d lists, bullets, paragraphs and other blocks; move some of it elsewhere",
			maxBlocks)
	case nests && depthOf(parent) > MaxDepth:
		o.exceed(position, "nested more than %d levels deep; flatten the list", MaxDepth)
	}
	return node, state
}

func (o *outliner) exceed(at text.Segment, format string, limit int) {
	o.overLimit = &Problem{o.lineAt(at.Start) + 1, fmt.Sprintf(format, limit)}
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

package markdown

import (
	"slices"
	"strings"

	"leopold/internal/lazy"

	"github.com/yuin/goldmark/v2/ast"
)

// html outlines a block of HTML. CommonMark's kind 2 is a comment.
func (o *outliner) html(node *ast.HTMLBlock, span Span) {
	if node.HTMLBlockKind != ast.HTMLBlockKind2 {
		o.setRole(span, Literal)
		o.dropComments(span)
		return
	}

	// A comment that opens inside a bullet hides what follows up to its "-->", as it does in a browser,
	// although CommonMark ends the block with the bullet.
	for span.End = span.Start + 1; !strings.Contains(o.Lines[span.End-1].Text, "-->"); span.End++ {
		if span.End == len(o.Lines) {
			o.warn(span.Start, "this comment is never closed, so nothing below it counts")
			o.setRole(span, Hidden)
			return
		}
	}

	_, after, _ := strings.Cut(o.Lines[span.End-1].Text, "-->")
	o.setRole(span, Hidden)
	after = strings.TrimSpace(withoutComments(after))
	if after != "" {
		o.Lines[span.End-1] = Line{Text: after, Role: Literal, bracket: -1}
		o.warnOfOpenComment(span.End - 1)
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
		o.warnOfOpenComment(span.Start + i)
	}
}

// warnOfOpenComment warns of a comment that was left in a line because it does not end within its block.
func (o *outliner) warnOfOpenComment(line int) {
	before, _, found := strings.Cut(o.Lines[line].Text, "<!--")
	if found && !InCode(before) && !strings.HasSuffix(before, "'") && !strings.HasSuffix(before, `"`) {
		o.warn(line, "this comment hides nothing; start it on a line of its own, after a blank one")
	}
}

// commentPattern matches a comment, and what only looks like one: a code span, or a quoted "<!--".
var commentPattern = lazy.Regexp("(?s)`[^`]*`|[\"']<!--|[ \t]*<!--.*?-->")

// withoutComments removes HTML comments, and keeps the number of lines.
// One in backticks, or just inside a quotation mark, is a sample and stays.
func withoutComments(s string) string {
	last := strings.LastIndex(s, "-->")
	if last < 0 {
		return s
	}

	// Search no further than the last "-->", or the backtick after it that may close a code span around it.
	end := last + len("-->")
	end += strings.IndexByte(s[end:], '`') + 1
	return commentPattern().ReplaceAllStringFunc(s[:end], func(match string) string {
		if !strings.HasSuffix(match, "-->") {
			return match
		}
		return strings.Repeat("\n", strings.Count(match, "\n"))
	}) + s[end:]
}

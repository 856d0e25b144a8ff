package plan

import (
	"cmp"
	"strings"

	"leopold/internal/lazy"
	"leopold/internal/markdown"
	"leopold/internal/text"
)

// An itemReader sorts the lines of one item into text and markers.
type itemReader struct {
	*draft
	item   *Item
	indent int             // of the item's own box; it is removed from each line of the text
	text   strings.Builder // what a worker reads
	prose  strings.Builder // the same without code fences, for a command
	fence  string          // what its first code fence holds
	inline string          // the command on a @tool marker line
}

func (r *itemReader) read(lines []int) {
	var words phrase
	for _, line := range lines {
		words = words.add(r.identityText(line))
	}
	r.item.digest = words.digest()

	r.readFirst(lines[0])
	for _, line := range lines[1:] {
		r.readLine(line)
	}

	r.item.Text = strings.TrimSpace(r.text.String())
	first, _, _ := strings.Cut(r.item.Text, "\n")
	if strings.HasPrefix(r.text.String(), "\n") && looksLikeBox(first) {
		// A box with no words of its own is known by its first step.
		_, first, _ = strings.Cut(first, "]")
	}
	r.item.Title = strings.TrimSpace(first)

	switch {
	case r.item.Kind == Tool:
		r.readCommand()
	case r.item.Text == "" && r.item.Kind == Work:
		r.report(Error, r.item.Line, "item %d has no text; say what is to be done", r.item.Number)
	case r.item.Text == "":
		r.item.Title = cmp.Or(r.item.Label, string(r.item.Kind))
		r.item.Text = r.item.Title
	}
}

// readFirst reads the line of the item's box, or its Task heading.
func (r *itemReader) readFirst(line int) {
	info := r.lines[line]
	title := r.readOpening(line, false)
	r.prose.WriteString(title)
	r.indent = info.column

	if info.section != none {
		heading := r.sections[info.section].Text
		if title == r.content(line) {
			title = heading
		} else {
			title = "Task " + taskHeading().FindStringSubmatch(heading)[1] + ": " + title
		}
	}
	r.text.WriteString(title)
}

func (r *itemReader) readLine(line int) {
	source := r.doc.Lines[line]
	info := r.lines[line]
	kept := markdown.Outdent(source.Text, r.indent)
	word, rest := cutMarker(r.content(line))

	switch {
	case source.Role == markdown.Hidden:
		return
	case source.Role == markdown.Fenced:
		if fence, opens := r.doc.FenceAt(line); opens && r.fence == "" {
			r.fence = r.doc.Code(fence)
		}
	case info.opens:
		mark := string(r.source[r.boxes[info.box].offset])
		kept = markdown.Outdent(source.Text[:info.column], r.indent) + "[" + mark + "] " + r.readOpening(line, true)
	case isKindMarker(word) && source.Role == markdown.Literal && !info.skipped:
		// It may be a decorator in a code sample, and a wrong guess would hand prose to the shell.
		r.report(Error, line+1, "@%s is indented as code; put it right under its box, or put code in a fence", word)
	case word != "" && source.IsContent() && !info.skipped:
		kept = r.readMarker(line+1, word, rest)
		if kept == "" {
			return
		}
		r.warnOfStrayMarker(line+1, kept)
	default:
		if source.Role == markdown.Prose && !info.skipped {
			r.warnOfStrayMarker(line+1, r.content(line))
		}
		r.prose.WriteString("\n" + kept)
	}

	r.text.WriteString("\n" + strings.TrimRight(kept, " \t"))
}

// proseBelow matches a new paragraph, a bullet or a sentence, which the shell would take for arguments.
var proseBelow = lazy.Regexp(`\n[ \t]*(?:\n|[-*+]\s|\p{Lu}\p{Ll}+\s)`)

// readCommand finds a Tool item's command: in backticks, or else in a fence, or else all of its text.
func (r *itemReader) readCommand() {
	item := r.item
	prose := cmp.Or(r.inline, r.prose.String())
	_, span, _, _ := markdown.CutCode(prose)
	item.Command = cmp.Or(span, r.fence, markdown.Unwrap(prose))

	prose = strings.TrimSpace(prose)
	if prose == "" {
		item.Title = text.Line(item.Command, 200)
	}

	switch {
	case item.Command == "":
		r.report(Error, item.Line, "item %d is a @tool with no command; write it in backticks", item.Number)
	case len(item.boxes) > 1 && r.taskLevel == 0 && !item.Done:
		r.report(Error, item.Line, "%s is a @tool, which cannot have steps; make them items of their own", item)
	case span == "" && r.fence == "" && proseBelow().MatchString(prose) && !item.Done:
		r.report(Error, item.Line, "it is not clear where the command of %s ends; put it in backticks", item)
	}
}

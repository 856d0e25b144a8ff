package report

import (
	"bufio"
	"fmt"
	"strings"

	"leopold/internal/text"
)

// A page writes Markdown. Text from a person, repository or model goes through prose, code or block first.
type page struct{ *bufio.Writer }

// part writes a heading or a paragraph.
func (p page) part(format string, values ...any) { fmt.Fprintf(p, "\n"+format+"\n", values...) }

// maxListed is how many entries are printed of a list that may be long.
const maxListed = 20

// list writes the entries under a title, if there are any.
// Past limit it only counts them, and names rest as the command that shows them all.
func (p page) list(title string, entries []string, limit int, rest string) {
	if len(entries) == 0 {
		return
	}
	if title != "" {
		p.part("%s", title)
	}

	fmt.Fprintln(p)
	for _, entry := range entries[:min(len(entries), limit)] {
		fmt.Fprintln(p, "-", strings.ReplaceAll(strings.ReplaceAll(entry, "\n", "\n  "), "\n  \n", "\n\n"))
	}
	if len(entries) > limit {
		fmt.Fprintf(p, "- and %d more: see `%s`\n", len(entries)-limit, rest)
	}
}

func oneLine(s string) string { return strings.Join(strings.Fields(text.Safe(s)), " ") }

// prose returns s as one line in which nothing can open a tag, link, image or block. Simple code spans stay.
// Emphasis is harmless and is left alone, so that names with underscores read as they are.
func prose(s string) string {
	s = oneLine(s)

	// The even pieces are outside code spans. If the backticks do not pair up simply, all of it is escaped.
	pieces := strings.Split(s, "`")
	if len(pieces)%2 == 0 || strings.Contains(s, "``") {
		pieces = []string{s}
	}
	for i := 0; i < len(pieces); i += 2 {
		pieces[i] = escape(pieces[i])
	}
	s = strings.Join(pieces, "`")

	// Escape an opening that would start a list or another block.
	rest := strings.TrimLeft(s, "0123456789")
	if rest != s && (strings.HasPrefix(rest, ". ") || strings.HasPrefix(rest, ") ")) {
		return s[:len(s)-len(rest)] + `\` + rest
	}
	if s != "" && strings.ContainsRune("#>-+*_~=[|", rune(s[0])) {
		return `\` + s
	}
	return s
}

// paragraphs is prose for each line of s.
func paragraphs(s string) string {
	var lines []string
	for line := range strings.Lines(s) {
		if escaped := prose(line); escaped != "" {
			lines = append(lines, escaped)
		}
	}
	return strings.Join(lines, "\n\n")
}

// escape puts a backslash before each character that could open a code span, a tag or a link.
func escape(s string) string {
	if !strings.ContainsAny(s, "\\`<]") {
		return s
	}

	var b strings.Builder
	for i := range len(s) {
		opensTag := s[i] == '<' && i+1 < len(s) && s[i+1] != ' '
		opensLink := s[i] == '(' && i > 0 && s[i-1] == ']'
		if s[i] == '\\' || s[i] == '`' || opensTag || opensLink {
			b.WriteByte('\\')
		}
		b.WriteByte(s[i])
	}
	return b.String()
}

// code returns s as a code span of one line.
func code(s string) string { return span(text.Line(text.Safe(s), 300)) }

// span is code for a line that is safe already, and must stay whole.
func span(s string) string {
	if !strings.Contains(s, "`") {
		return "`" + s + "`"
	}
	return fence(s, 1) + " " + s + " " + fence(s, 1)
}

// block returns s as a fenced block.
func block(s string) string {
	s = strings.TrimSpace(text.Clip(text.Safe(s), 2000))
	return fence(s, 3) + "text\n" + s + "\n" + fence(s, 3)
}

// fence returns a run of backticks that is longer than any in s.
func fence(s string, shortest int) string {
	run := 0
	for _, c := range []byte(s) {
		if c == '`' {
			run++
		} else {
			run = 0
		}
		shortest = max(shortest, run+1)
	}
	return strings.Repeat("`", shortest)
}

// codeList lists the first few names as code spans, and says how many more of total there are.
func codeList(names []string, total int) string {
	const most = 12
	var shown []string
	for _, name := range names[:min(len(names), most)] {
		shown = append(shown, code(name))
	}
	if total > len(shown) {
		return fmt.Sprintf("%s and %d more", strings.Join(shown, ", "), total-len(shown))
	}
	return strings.Join(shown, ", ")
}

// subEntry is an entry of a nested list, or nothing if there is nothing to say.
func subEntry(label, body string) string {
	if body == "" {
		return ""
	}
	return "\n- " + label + ": " + prose(body)
}

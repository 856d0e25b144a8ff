package brief

import (
	"strings"

	"leopold/internal/lazy"
)

// listJoint matches what may stand before the first entry in backticks of a bullet, or between two.
var listJoint = lazy.Regexp(`^[\s*_,;/+&]*(?:(?:and|or|also)[\s*_,]*)*$`)

// An entryReader takes what one bullet of a list says.
type entryReader func(line int, content string)

// readList reads a key that may come any number of times. What it lists is its value, or else the bullets under it.
func (g *guardrailsReader) readList(line int, value string, read entryReader) {
	g.listing[line] = true
	if strings.TrimSpace(value) != "" || g.continues(line+1) {
		g.readEntry(line, value, read)
		return
	}

	indent := len(bulletPattern().FindStringSubmatch(g.doc.Lines[line].Text)[1])
	for next := line + 1; next < len(g.doc.Lines); next++ {
		if g.doc.Lines[next].Blank() || g.continues(next) {
			continue
		}
		match := bulletPattern().FindStringSubmatch(g.doc.Lines[next].Text)
		if match == nil || len(match[1]) <= indent {
			return
		}
		g.readEntry(next, match[2], read)
	}
}

// readEntry reads a bullet with the lines that carry it on.
func (g *guardrailsReader) readEntry(line int, content string, read entryReader) {
	g.listing[line] = true
	for next := line + 1; g.continues(next); next++ {
		g.listing[next] = true
		content += "\n" + g.doc.Lines[next].Text
	}

	if !isNone(withoutRemark(content)) && g.reserveRoom(line, content) {
		read(line, content)
	}
}

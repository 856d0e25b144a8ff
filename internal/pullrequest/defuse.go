package pullrequest

import (
	"strings"

	"leopold/internal/lazy"
	"leopold/internal/text"
)

// zeroWidthSpace shows as nothing, and ends a mention or a reference.
const zeroWidthSpace = "&#8203;"

var (
	// entity could spell either sign.
	entity = lazy.Regexp(`&(#?\w+;)`)
	// mention and reference have the sign as their first group.
	mention   = lazy.Regexp(`((?:^|[^A-Za-z0-9])@)([A-Za-z0-9])`)
	reference = lazy.Regexp(`(?i)(#|\bGH-)(\d)`)
)

// defuse keeps the report's Markdown from notifying people, and from closing or linking issues, when GitHub shows it.
// Code spans do none of that, and stay as they are. The report has no fences here, and no span of more than a line.
func defuse(markdown string) string {
	var out strings.Builder
	for line := range strings.Lines(markdown) {
		for line != "" {
			start, end := firstSpan(line)
			out.WriteString(defuseProse(line[:start]) + line[start:end])
			line = line[end:]
		}
	}
	return out.String()
}

func defuseProse(s string) string {
	s = entity().ReplaceAllString(text.ClosingNothing(s), "&amp;$1")
	s = reference().ReplaceAllString(s, "$1\x00$2")
	s = mention().ReplaceAllString(s, "$1\x00$2")
	// The entity has a # and a digit of its own, so it goes in last.
	return strings.ReplaceAll(s, "\x00", zeroWidthSpace)
}

// firstSpan returns where a line's first code span starts and ends. Without one, both are the end of the line.
func firstSpan(line string) (start, end int) {
	for i := 0; i < len(line); i++ {
		switch line[i] {
		case '\\':
			i++
		case '`':
			opening := backticksAt(line, i)
			for j := i + opening; j < len(line); j += max(backticksAt(line, j), 1) {
				if backticksAt(line, j) == opening {
					return i, j + opening
				}
			}
			i += opening - 1
		}
	}
	return len(line), len(line)
}

func backticksAt(line string, i int) int { return len(line) - i - len(strings.TrimLeft(line[i:], "`")) }

package brief

import (
	"strings"
	"sync"

	"leopold/internal/markdown"
	"leopold/internal/text"
)

// A log is a Markdown file that runs add entries to and people edit: DECISIONS.md and CHARTER-amendments.md.
// Unlike the brief it has no size limit, because runs make it grow and must not come to refuse it.
// A missing log is empty.

// logs keeps lanes from losing each other's entries.
var logs sync.Mutex

// maxEntryValue is the most characters in one value of an entry. It holds the longest question or answer.
const maxEntryValue = 20_000

// logLines returns a log's lines, trimmed and without its comments. A comment that is never closed hides nothing.
func logLines(source []byte) []string {
	var lines []string
	commentStart := -1
	for line := range strings.Lines(markdown.Decode(source)) {
		line = strings.TrimSpace(line)
		if commentStart < 0 && strings.HasPrefix(line, "<!--") {
			commentStart = len(lines)
		}
		lines = append(lines, line)
		if commentStart >= 0 && strings.HasSuffix(line, "-->") {
			lines = lines[:commentStart]
			commentStart = -1
		}
	}
	return lines
}

// entryValue makes a model's words fit for a log.
// They go on one line and lose their comment marks, so that they can neither forge an entry nor hide one.
func entryValue(s string) string {
	s = strings.NewReplacer("<!--", "<!- -", "-->", "- ->").Replace(text.Safe(s))
	return text.Line(s, maxEntryValue)
}

// withEntry returns a log with an entry added at its end. An empty log gets its header first.
func withEntry(source []byte, header string, entry []string) []byte {
	if len(source) == 0 {
		source = []byte(header)
	}
	return markdown.Extend(source, append([]string{""}, entry...))
}
